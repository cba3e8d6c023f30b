"""The handbook of a made-up parcel service, and questions on it, model-written and model-labelled."""

import random

PAGES = {
    "refunds": """# Refunds

A refund is paid to the card that was charged, within five working days.

## Partial refunds

If only one item of an order is returned, its price is refunded and the delivery fee is kept.""",
    "login": """# Signing in

Sign in with your email address and password. After five failed attempts the account is locked for an hour.

## Resetting a password

Choose Reset on the login screen. The link in the message is valid for thirty minutes.

## Two-factor authentication

Scan the QR code with an authenticator to set up a second factor for login.""",
    "tracking": """# Tracking a parcel

Every parcel has a tracking number. The map shows the courier and the estimated time of delivery.""",
    "damage": """# Damaged goods

Photograph the box and its contents, and file a claim within two days. Insurance covers its value.""",
    "customs": """# International shipping

A parcel that crosses a border needs a customs declaration. The recipient pays import duty and VAT.""",
    "prohibited": """# Prohibited items

Couriers do not accept explosives, flammable liquids, live animals or loose lithium batteries.""",
    "webhooks": """# Webhooks

Register a URL, and each status change is posted to it as JSON.

## Retries

A webhook that gets no 2xx response is retried with exponential backoff for a day.

## Signatures

Verify the X-Parcel-Signature header, an HMAC of the body, before you trust an event.""",
    "rate-limits": """# Rate limits

An API key may make 600 requests a minute. Further requests get status 429 and a Retry-After header.""",
    "invoices": """# Invoices

An invoice is issued on the first of each month. Download it as PDF from the billing page.""",
    "closing": """# Closing an account

An owner can delete the account. Personal data is erased after thirty days, and cannot be restored.""",
    "roles": """# Team members

Invite a colleague by email, and choose a role: viewer, dispatcher or owner. Only an owner sees billing.""",
    "labels": """# Printing labels

Labels are 10 by 15 cm. Thermal printers take ZPL; choose PDF for an office printer.""",
    "sdk-2": "# Client library\n\nVersion 2.4 of the client library needs Python 3.9 and has plain calls.",
    "sdk-4": "# Client library\n\nVersion 4.2 of the client library needs Python 3.12 and has async calls.",
    "cafe": "# Pick-up points\n\nA café or a kiosk keeps a parcel for a week. Bring an ID to collect it.",
    "CHANGELOG": "# Changelog\n\n## 1.2\n\nRefunds, webhooks, labels and invoices were added.",
    "ru/vozvrat": "# Возврат денег\n\nДеньги возвращаются на карту в течение пяти рабочих дней.",
    "ru/vhod": """# Вход в кабинет

Чтобы настроить вход, укажите почту и пароль. После пяти ошибок учётная запись блокируется.""",
    "ru/upakovka": "# Упаковка\n\nХрупкие вещи заверните в плёнку и положите в жёсткую коробку.",
}

IN_ITS_WORDS = {
    "how long until a refund is paid": "refunds",
    "is the delivery fee refunded when I return one item": "refunds",
    "reset my password": "login",
    "account locked after failed attempts": "login",
    "where is the courier with my parcel": "tracking",
    "file an insurance claim": "damage",
    "who pays import duty": "customs",
    "can I ship lithium batteries": "prohibited",
    "are failed webhooks retried": "webhooks",
    "X-Parcel-Signature": "webhooks",
    "what does status 429 mean": "rate-limits",
    "download an invoce": "invoices",
    "when is personal data erased": "closing",
    "what can a dispatcher do": "roles",
    "ZPL for a thermal printer": "labels",
    "which Python does client library 4.2 need": "sdk-4",
    "which Python does client library 2.4 need": "sdk-2",
    "collect from a cafe": "cafe",
    "what changed in 1.2": "CHANGELOG",
    "когда вернут деньги на карту": "ru/vozvrat",
    "настройка входа": "ru/vhod",
    "как упаковать хрупкую вещь": "ru/upakovka",
}

PARAPHRASES = {
    "how do I get my money back": "refunds",
    "I forgot my credentials": "login",
    "where is my package right now": "tracking",
    "my order arrived broken": "damage",
    "sending things abroad": "customs",
    "may I mail fireworks or petrol": "prohibited",
    "get a callback on my server when something happens": "webhooks",
    "am I being throttled for calling too often": "rate-limits",
    "where is my monthly bill": "invoices",
    "remove my profile for good": "closing",
    "add a coworker with fewer permissions": "roles",
}

FOREIGN = [
    "Как настроить вход через LDAP?",
    "как настроить вход через ldap",
    "How do I set up login with SAML?",
    "set up login with kerberos",
    "Can webhooks be sent to Kafka?",
    "pay an invoice in bitcoin",
    "who won the football championship",
    "how do volcanoes form",
    "what is the boiling point of ethanol",
    "какая столица у Австралии",
]


def filler(seed, pages):
    """Pages of the handbook's own words in no order, which every ranking must put below the real ones."""
    draw, words = random.Random(seed), sorted({word for page in PAGES.values() for word in page.split()})
    words = [word for word in words if word.isalpha() and word.isascii()]
    return {
        f"misc-{number}": f"# Note {number}\n\n"
        + ". ".join(" ".join(draw.sample(words, 8)) for _ in range(3))
        for number in range(pages)
    }
