"""A small relevance check of `search_code`, on a project whose other files repeat its questions' words."""

import random

from tests.support import write

SOURCES = {
    "mail/bounces.py": 'def mute(address):\n    """Stops sending to an address that bounced twice."""\n',
    "mail/sender.py": "class Sender:\n    def send(self, message):\n        self.smtp.deliver(message)\n",
    "auth/tokens.go": "package auth\n\n// Rotate replaces a token that has expired.\nfunc Rotate() {}\n",
    "auth/hashing.go": "package auth\n\nfunc HashPassword(p string) { bcrypt(p) }\n",
    "store/pool.rs": "fn alloc_conn(pool: Pool) {}\nfn release(pool: Pool) {}\n",
    "parsers/json.rb": "def parse(body)\n  decode(body)\nend\n",
    "writers/json.rb": "def call(body)\n  encode(body)\nend\n",
    "web/throttler.js": "function wrap(next) { setTimeout(next, 100) }\n",
    "web/clock.js": "function tick(n) {\n  // A leap second would count twice.\n  return n + 1\n}\n",
    "web/peer.js": 'function a(r) { return r.get("X-Forwarded-For") }\n',
    "web/relay.js": "function b(r) { forwarded(r); forwarded(x) }\n",
    "tools/new.sh": "need 3.12\n",
    "tools/old.sh": "need 3.11\n",
    "text/narrow.py": "def a(text): return text.encode('utf-8')\n",
    "text/wide.py": "def b(text): return text.encode('utf-16')\n",
    "templates/mail/welcome.html": "{% block body %}<p>Thanks for joining, {{ user }}</p>{% endblock %}\n",
    "app/views/orders/_receipt.html.erb": "<h1>Receipt</h1><%= order.vat %>\n",
    "mail/texts.py": "class WelcomeMail:\n    template = 'mail/welcome.html'\n",
    "examples/bounces.py": 'def mute(address):\n    """Stops sending to an address that bounced twice."""\n',
    "tests/test_tokens.py": "def test_rotate_expired_token():\n    rotate(expired_token)\n",
}
QUESTIONS = {
    "where do we stop sending to addresses that bounce": "mail/bounces.py",
    "how are expired tokens rotated": "auth/tokens.go",
    "password hashing": "auth/hashing.go",
    "allocate a connection": "store/pool.rs",
    "the JSON body writer": "writers/json.rb",
    "the throttling": "web/throttler.js",
    "get user message leap": "web/clock.js",
    "X-Forwarded-For": "web/peer.js",
    "what needs 3.12": "tools/new.sh",
    "what needs 3.11": "tools/old.sh",
    "encode as utf-16": "text/wide.py",
    "encode as UTF8": "text/narrow.py",
    "the mail that thanks a user for joining": "templates/mail/welcome.html",
    "the welcome mail template": "templates/mail/welcome.html",
    "where is VAT shown on a receipt": "app/views/orders/_receipt.html.erb",
    "Sender.send": "mail/sender.py",
    "bounces": "mail/bounces.py",
    "Mail after a bounce\n\nA user's address bounced, and still gets a message.": "mail/bounces.py",
}
COMMON = [
    "get",
    "set",
    "user",
    "message",
    "value",
    "list",
    "item",
    "order",
    "update",
    "request",
    "body",
    "send",
]


def filler(rng):
    def name():
        return "_".join(rng.sample(COMMON, 2))

    return "".join(f"def {name()}({name()}):\n    return {name()}({name()})\n\n" for _ in range(5))


def test_each_question_finds_its_file_first(root, local):
    rng = random.Random(17)
    write(root, SOURCES | {f"core/part{n}.py": filler(rng) for n in range(40)})
    tools = local(root)
    first = {each: tools.data("search_code", query=each)["results"][0]["file"] for each in QUESTIONS}
    assert first == QUESTIONS
