"""`search_code` with a whole bug report, a route or a message."""

import json

from tests.support import run, write

PAYING = """def charge(card, order):
    check(card)
    if card.is_old:
        raise Refusal("Order %s cannot be settled "
                      "while its ledger is frozen" % order.number)
    return order.sum * card.rate


def check(card):
    return card.digits[0]
"""
SHOP = {
    "shop/paying.py": PAYING,
    "shop/basket.py": "class Basket:\n    def total(self):\n        return sum(self.rows)\n",
    "shop/gifts.py": "from shop.basket import Basket\n\nclass Hamper(Basket):\n    pass\n",
    "shop/stats.py": "class Tally:\n    def total(self):\n        return 0\n",
    "shop/front.py": "from shop.inner import squeeze\n\ndef wrap_gift(box):\n    return squeeze(box)\n",
    "shop/inner.py": "def inflate(x):\n    return x\n\ndef squeeze(x):\n    return x\n",
    "shop/limits.py": "def weigh(parcel):\n    return parcel.mass > options.TOP_TARE_GRAMS\n",
    "shop/tare.py": "def tare(top, grams):\n    return top - grams\n",
    "shop/checkout.py": 'def show_page(checkout):\n    """Shows the checkout page."""\n',
    "tests/test_checkout.py": "def test_checkout_page_breaks(): pass\n",
}
TITLE = "The checkout page breaks\n\nIt did work for all of us last week.\n"


def found(tools, query, **options):
    results = tools.data("search_code", query=query, **options)["results"]
    return [(each["file"], each["symbol"]) for each in results]


def python_trace(*frames):
    lines = (f'  File "{path}", line {line}, in {name}\n    step()\n' for path, line, name in frames)
    return f"Traceback (most recent call last):\n{''.join(lines)}IndexError: 0\n"


TRACE = python_trace(
    ("/srv/app/shop/paying.py", 2, "charge"),
    ("/srv/app/shop/paying.py", 10, "check"),
    ("/usr/lib/python3.12/site-packages/other/stats.py", 2, "count"),
)


def test_each_kind_of_clue_leads_past_the_words_of_the_title(root, local):
    write(root, SHOP)
    tools = local(root)
    assert found(tools, TITLE)[0] == ("shop/checkout.py", "show_page")
    for clue, expected in {
        TRACE: ("shop/paying.py", "check"),
        python_trace(("C:\\old\\shop\\paying.py", 700, "check")): ("shop/paying.py", "check"),
        "See https://forge.example/o/r/blob/v1/shop/inner.py#L5": ("shop/inner.py", "squeeze"),
        "RefusalError: Order A-17 cannot be settled while its ledger is frozen": ("shop/paying.py", "charge"),
        "```\n    return order.sum * card.rate\n```": ("shop/paying.py", "charge"),
    }.items():
        assert expected in found(tools, f"It is gone\n\n{clue}")[:1], clue
        assert expected in found(tools, TITLE + clue)[:3], clue


def test_names_are_resolved_and_followed(root, local):
    write(root, SHOP)
    tools = local(root)
    inherited = found(tools, "Wrong sum\n\nI think that it comes from Hamper.total somehow.")
    assert inherited.index(("shop/basket.py", "Basket.total")) < inherited.index(
        ("shop/stats.py", "Tally.total")
    )
    called = found(tools, "wrap_gift() crushes things\n\nIt should not.")
    assert called[0] == ("shop/front.py", "wrap_gift")
    assert ("shop/inner.py", "squeeze") in called
    assert found(tools, "Too tight\n\nIt is all in shop.limits, as far as I see.")[0][0] == "shop/limits.py"
    setting = tools.data("search_code", query="Ignored\n\nWe have set TOP_TARE_GRAMS and all is as before.")
    pieces = tools.data("search_code", query="Ignored\n\nWe have set TARE_TOP_GRAMS and all is as before.")
    used, unused = ({each["file"]: each["score"] for each in own["results"]} for own in (setting, pieces))
    assert used["shop/limits.py"] > unused["shop/limits.py"]


def test_the_title_outweighs_the_body_and_tests_stay_behind(root, local):
    write(root, SHOP)
    tools = local(root)
    assert found(tools, "The basket is wrong\n\nSeen on the checkout")[0][0] == "shop/basket.py"
    assert found(tools, "The checkout is wrong\n\nSeen on the basket")[0][0] == "shop/checkout.py"
    assert found(tools, "The checkout page breaks in tests\n\nAll tests fail.")[0][0] == "shop/checkout.py"


FRAMES = {
    "src/com/a/Till.java": (
        "class Till {\n void a() {}\n void b() {\n }\n}",
        "\tat com.a.Till.a(Till.java:2)\nCaused by: x.Y\n\tat com.a.Till.b(Till.java:3)",
    ),
    "web/till.js": ("function a() {}\n\nfunction b() {\n}", "    at b (/srv/web/till.js:3:9)"),
    "api/pay.ts": ("function a() {}\n\nfunction b() {\n}", "    at b (/srv/dist/api/pay.js:1:900)"),
    "pay/till.go": ("package pay\nfunc a() {}\nfunc b() {\n}", "x/pay.b.func1()\n\t/x/pay/till.go:90 +0x1d"),
    "src/till.rs": ("fn a() {}\n\nfn b() {\n}", "thread 'main' panicked at src/till.rs:3:5:"),
    "src/cart.rs": ("fn a() {}\n\nfn b() {\n}", "  4: shop::b::{{closure}}\n     at ./src/cart.rs:90:5"),
    "web/cart.js": ("function a() {}\n\nfunction b() {\n}", "b/<@http://localhost/web/cart.js:90:9"),
    "lib/till.rb": ("def a; end\n\ndef b\nend", "/srv/lib/till.rb:90:in 'Till#b'"),
    "lib/till.ex": ("defmodule T do\n def a, do: 1\n def b, do: 2\nend", "(shop 1.0) lib/till.ex:90: T.b/0"),
    "src/Till.php": ("<?php\nfunction a() {}\nfunction b() {\n}", "#0 /srv/src/Till.php(3): a()"),
    "cs/Till.cs": (
        "class Till {\n void a() {}\n void b() {\n }\n}",
        "at P.Till.b() in C:\\cs\\Till.cs:line 90",
    ),
    "new/till.py": ("def a(): ...\n\ndef b():\n    ...", "File ~/env/new/till.py:90, in Till.b(self)"),
    "old/till.py": ("def a(): ...\n\ndef b():\n    ...", "~/env/old/till.py in b(x)\n  89\n---> 90  y"),
}


def test_a_frame_of_each_language_points_to_its_function(root, local):
    write(root, {path: text + "\n" for path, (text, _) in FRAMES.items()})
    tools = local(root)
    for path, (_, trace) in FRAMES.items():
        file, symbol = found(tools, f"It is gone\n\n{trace}")[0]
        assert (file, symbol[-1]) == (path, "b")


def test_a_dependency_with_our_file_names_is_not_us(root, local):
    code = "function a() {}\n\nfunction b() {\n}\n"
    write(root, {"index.js": code, "lib/utils.js": code, "kinds.js": "function typeError() {}\n"})
    tools = local(root)
    trace = "TypeError: it is all gone\n  at z (/x/node_modules/{0}/lib/utils.js:3:1)\n"
    trace += "  at /x/node_modules/{0}/index.js:1:1"
    assert "No frame" in tools.data("search_code", query=trace.format("other"))["hint"]
    assert found(tools, trace.format(f"{root.name}@1.2.0"))[0] == ("lib/utils.js", "b")


def test_a_report_with_no_english_word_is_told_why_it_finds_little(root, local):
    write(root, SHOP | {"ru.js": "const TEXTS = {empty: 'корзина пуста'}\n"})
    tools, report = local(root), "Корзина не считает сумму\n\nРаньше всё работало."
    assert "English" in tools.data("search_code", query=report)["hint"]
    assert "hint" not in tools.data("search_code", query=f"{report} Дело в Basket.total")


def test_the_answer_quotes_the_line_of_the_clue_and_hints_at_what_it_lacks(root, local):
    write(root, SHOP)
    tools = local(root, answers="compact")
    data = tools.data("search_code", query=TITLE + TRACE)
    assert any("card.digits[0]" in line for line in data["results"]["shop/paying.py"])
    assert "hint" not in data
    foreign = python_trace(("/x/a.py", 1, "f"), ("/x/b.py", 2, "g"))
    assert "No frame of the trace" in tools.data("search_code", query=TITLE + foreign)["hint"]
    both = f"{TRACE}Error: cannot be settled while its ledger is frozen, and cannot be settled"
    narrowed = tools.data("search_code", query=TITLE + both, file_glob="**/checkout.py")
    assert list(narrowed["results"]) == ["shop/checkout.py"]
    assert "The innermost frame in the project is shop/paying.py:10." in narrowed["hint"]


def test_a_report_is_read_to_its_end_up_to_the_limit(root, local):
    write(root, SHOP)
    tools = local(root, answers="compact")
    log = "".join(f"12:00:{n} worker{n} took job_{n} from /spool/{n}.dat\r\n" for n in range(2000))
    report = f"\ufeffIt breaks\r\n{log}"[: 49_500 - len(TRACE)] + "\n" + TRACE.replace("\n", "\r\n")
    data = tools.data("search_code", query=report)
    assert next(iter(data["results"])) == "shop/paying.py"
    assert len(json.dumps(data)) < 3000
    assert "50" in tools.error("search_code", query="x " * 25_001)["message"]
    for piece in ("a", "a.", "a/", '"', "\n", "'a ", "<", "Error: ", "at a(", "\0"):
        assert "results" in tools.data("search_code", query=("x" + piece * 50_000)[:50_000])


def test_find_reads_a_report_from_stdin(root):
    write(root, SHOP)
    done = run("find", "-", input=TITLE + TRACE + "и так далее " * 500, cwd=root)
    assert "shop/paying.py" in done.stdout, done.stderr


ROUTES = {
    "src/app/api/send/route.ts": "export function GET() {}\nexport function POST() {}\n",
    "src/app/(shop)/orders/[id]/page.tsx": "export default function Page() {}\n",
    "server/api/stock.put.ts": "export default 1\n",
    "server/api/stock.get.ts": "export default 1\n",
    "src/api/send.ts": "function sendApiPost() { post(api, send) }\nfunction ping() { fetch('/api/send') }\n",
    "users.py": '@app.get("/users/<int:id>/cards")\ndef a(): pass\n'
    '@app.post("/users/<int:id>/cards")\ndef b(): pass\n',
    "cards.py": "def post_user_cards(users): pass\n",
    "mux.go": 'package m\nfunc z() {}\nfunc wire() {\n  m.HandleFunc("DELETE /feeds/{id}", drop)\n}\n',
    "links.ts": "const ORDERS = '/orders/:id'\n",
    "pages/api/ping.html": "{{ pong }}\n",
    "src/routes/api/coupons/+server.ts": "export const GET = a\nexport const POST = async () => {}\n",
    "app/routes/gifts.$id.tsx": "export function loader() {}\n",
    "feeds.py": "def delete_feeds(): pass\n",
}


def test_a_route_finds_its_handler_before_names_with_its_words(root, local):
    write(root, ROUTES)
    tools = local(root)
    for route, expected in {
        "POST /api/send": ("src/app/api/send/route.ts", "POST"),
        "what handles GET http://localhost:3000/api/send?x=1": ("src/app/api/send/route.ts", "GET"),
        "/orders/17": ("src/app/(shop)/orders/[id]/page.tsx", "Page"),
        "POST api/send": ("src/app/api/send/route.ts", "POST"),
        "https://shop.example/api/send fails": ("src/app/api/send/route.ts", "GET"),
        "GET /orders/abc": ("src/app/(shop)/orders/[id]/page.tsx", "Page"),
        "DELETE /feeds/news": ("mux.go", "wire"),
        "/api/ping": ("pages/api/ping.html", None),
        "POST /api/coupons": ("src/routes/api/coupons/+server.ts", "POST"),
        "GET /gifts/3": ("app/routes/gifts.$id.tsx", "loader"),
        "PUT /api/stock": ("server/api/stock.put.ts", None),
        "POST /users/42/cards": ("users.py", "b"),
        "GET /users/:id/cards": ("users.py", "a"),
        "DELETE /v1/feeds/9": ("mux.go", "wire"),
    }.items():
        assert found(tools, route)[0] == expected, route


def test_a_reader_gets_the_same_answer_with_and_without_private_code(root, local, tmp_path):
    rows = [{"id": "open", "file": "open.md", "title": "Open", "public": True}]
    public = SHOP | {"corpus/open.md": "# Open\n", "corpus/manifest.json": json.dumps(rows)}
    private = {f"corpus/{path}": text for path, text in (SHOP | ROUTES).items()}
    write(root, public)
    write(twin := tmp_path / "twin", public | private)
    report = (
        f"{TITLE}{TRACE}Error: cannot be settled while its ledger is frozen\nPOST /api/send cards.py "
        "Hamper.total or shop.inner and wrap_gift() with TOP_TARE_GRAMS\n    return order.sum * card.rate\n"
    )
    alone, beside, editor = local(root), local(twin), local(twin, role="editor")
    for query in (report, "POST /users/42/cards", python_trace(("corpus/shop/paying.py", 2, "charge"))):
        assert alone.call("search_code", query=query) == beside.call("search_code", query=query)
        assert any(file.startswith("corpus/") for file, _ in found(editor, query))


def test_a_report_is_answered_after_edits_as_by_a_new_index(root, local, tmp_path):
    write(root, SHOP)
    tools, report = local(root), f"{TITLE}{TRACE}We call Hamper.total and wrap_gift() in shop.inner too."
    assert ("shop/paying.py", "check") in found(tools, report)
    (root / "shop/stats.py").unlink()
    write(root, {"shop/paying.py": "\n" * 9 + "def audit(): pass\n", "lib/shop/paying.py": PAYING})
    write(root, {"shop/gifts.py": "class Hamper:\n    def total(self): pass\n"})
    assert ("lib/shop/paying.py", "check") in found(tools, report)
    fresh = local(root, index_dir=tmp_path / "fresh")
    assert tools.call("search_code", query=report) == fresh.call("search_code", query=report)
