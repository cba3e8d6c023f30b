"""What each format reads as, and where its passages are cited."""

import gzip
import json
import sys

import pytest

from indexer.analysis import limits
from indexer.analysis.analyse import analyse
from indexer.analysis.documents.conversion import pdf as pdf_converter
from indexer.analysis.documents.refusals import refusal_in
from indexer.analysis.documents.rendition import rendition_in
from indexer.text.formats import format_of
from tests.documents import ENCRYPTED_DOCX, docx, notebook, paragraph, pdf


def analysed(path, content):
    return analyse("docs", path, content if isinstance(content, bytes) else content.encode())


def text_of(path, content):
    return rendition_in(analysed(path, content).structure).text().decode()


def places(path, content):
    return [(each.label.split("\n")[-1], each.line, each.end_line) for each in analysed(path, content).chunks]


@pytest.mark.parametrize(
    ("path", "head", "expected"),
    [
        ("site/a.html", "<!doctype html><h1>A</h1>", "html"),
        ("docs/a.html", "<h1>Tags</h1><pre>{% if %}</pre><script>x = {{}}</script>", "html"),
        ("docs/templates/a.html", '<meta name="generator" content="Docutils"><h1>A</h1>', "html"),
        ("shop/templates/cart.html", "<h1>Cart</h1>", None),
        ("shop/cart.html", "{% extends 'base.html' %}", None),
        ("src/cart.component.html", "<h1>Cart</h1>", None),
        ("index.html", '<body><div id="root"></div>', None),
        ("api.yml", "# Ours\nopenapi: '3.1.0'\n", "openapi"),
        ("package.json", '{"dependencies": {"swagger": "2.0.1"}}', None),
        ("api/kustomization.yaml", "components:\n- ../a\n", None),
        ("v2.json", '{"swagger":"2.0"}', "openapi"),
        ("spec3.json", '{\n  "components": {', "openapi"),
        ("package.json", '{"dependencies": {"swagger": "^2.0"}}', None),
        ("tool.1", '.\\" A comment\n.TH TOOL 1\n', "man"),
        ("tool.8.in", ".Dd May 1\n", "man"),
        ("server.log.1", "started\n", None),
        ("man/man1/ls.1.gz", "", "man"),
        ("logs/syslog.1.gz", "", None),
        ("Plan.DOCX", "", "docx"),
        ("~$Plan.docx", "", None),
    ],
)
def test_a_format_is_told_by_the_name_and_the_start(path, head, expected):
    assert format_of(path, head.encode()) == expected


def test_mdx_keeps_the_words_of_its_components_and_its_code_samples():
    page = """import Tabs from '@theme/Tabs'
export const meta = {a: 1}

# Install {/* old */}

<Tabs items={[{a: '>'}]}
  className="wide dark">
<Tab label="On Linux">Run `<apt>` <b>now</b>.</Tab>
</Tabs>

```jsx
import A from 'a'
<A b="c" />
```
"""
    lines = list(filter(None, text_of("a.mdx", page).split("\n")))
    assert lines == [
        "# Install",
        "On Linux Run `<apt>` now.",
        "```jsx",
        "import A from 'a'",
        '<A b="c" />',
        "```",
    ]
    assert places("a.mdx", page) == [("Install", 4, 14)]


@pytest.mark.parametrize(
    "image",
    [
        f"![logo](data:image/png;base64,{'QUJD' * 10_000})",
        '<img src="data:image/png;base64,' + "\n".join(["QUJD" * 19] * 500) + '">',
        "![logo](data:image/svg+xml;utf8,<svg a='b c'>" + "<QUJD d='1 2'/>" * 3000 + "</svg>)",
    ],
    ids=["base64", "wrapped", "svg"],
)
def test_a_data_image_leaves_both_sentences_and_no_payload(image):
    page = f"# A\n\nBefore it. {image} After it.\n"
    text = text_of("a.md", page)
    assert "Before it." in text and "After it." in text and "QUJD" not in text
    assert places("a.md", page) == [("A", 1, page.count("\n"))]


def test_html_loses_the_site_around_it_and_is_cited_by_its_lines_on_disk():
    page = """<html><head><title>Site</title><script>var menu</script></head><body>
<header><a href="/">Logo</a></header><div class="sidebar"><a href="a">Pricing</a></div>
<h1>Ports<a class="headerlink" href="#p">¶</a></h1>
<div id="menu-options"><p>The <code>menu</code> key
 opens &lt;it&gt;.</div>
<h2>Table</h2>
<ol><li>One<ul><li>Inner</ul><li>Two</ol>
<table><tr><th>Key<th>Use<tr><td>a|b<td>c</table>
<pre><span>if a:</span>
    b</pre>
<footer>All rights reserved</footer>"""
    assert text_of("a.html", page) == (
        "# Ports\n\nThe `menu` key opens <it>.\n\n## Table\n\n1. One\n   - Inner\n2. Two\n\n"
        "| Key | Use |\n|---|---|\n| a\\|b | c |\n\n```\nif a:\n    b\n```\n"
    )
    assert places("a.html", page) == [("Ports", 3, 5), ("Table", 6, 10)]


def test_html_with_marked_content_is_read_there_alone():
    page = "<p>We use cookies.<main><h1>A</h1><aside>Take care.</aside><nav>Next</nav></main>"
    assert text_of("a.html", page) == "# A\n\nTake care.\n"


@pytest.mark.parametrize(
    ("page", "ending"),
    [
        ('<h2><button aria-expanded="false">Pay?</button></h2><p hidden="until-found">Yes', "## Pay?\n\nYes"),
        ("<h2>Pay<button>Copy</button></h2>", "## Pay"),
        ("<main><article><h1>A</h1></article><h2>Fields</h2>Name</main>", "## Fields\n\nName"),
        ("<p>One</p></body></html><p>Two", "One\n\nTwo"),
        ("<div>Unclosed" * 600 + "<p>Last", "Last"),
        ('<ol start="5"><li>10<sup>6</sup> on the 2<sup>nd</sup></ol>', "5. 10^6 on the 2nd"),
    ],
    ids=range(6),
)
def test_html_loses_nothing_that_a_browser_shows(page, ending):
    assert text_of("a.html", page).endswith(ending + "\n")


def test_mdx_keeps_quoted_code_and_the_names_of_fields():
    quoted = "> ```jsx\n> <Button>Go</Button>\n> ```\n\n"
    field = '<ParamField path="user_id" type="string">Whose.</ParamField>'
    assert text_of("a.mdx", quoted + field) == quoted + "user_id string Whose.\n"


def test_an_exponent_in_a_word_file_stays_apart():
    raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>'
    assert text_of("a.docx", docx(f"<w:p><w:r><w:t>10</w:t></w:r>{raised}</w:p>")) == "10^6\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_pdf_is_read_under_a_cap_on_memory(monkeypatch):
    monkeypatch.setattr(pdf_converter, "rows_of", lambda _: bytes(2 * limits.PDF_MEMORY))
    with pytest.raises(MemoryError):
        analysed("a.pdf", pdf([["a"]]))
    assert bytes(2 * limits.PDF_MEMORY)


@pytest.mark.parametrize("indent", [1, None])
def test_a_notebook_is_ranked_by_cell_with_the_start_of_its_output(indent):
    outputs = [{"text": ["row\n"] * 99}, {"data": {"image/png": "QUJD", "text/plain": "<Figure 1>"}}]
    book = notebook("# Lab\n## Units", "a = 1", "print(a)", indent=indent, outputs=outputs)
    assert [label for label, *_ in places("a.ipynb", book)] == [
        "Cell 1",
        *(f"Units (cell {n})" for n in (1, 2, 3)),
    ]
    assert text_of("a.ipynb", book).endswith("```output\n" + "row\n" * 20 + "…\n```\n")


API = """openapi: 3.0.0
info: {title: Shop, version: 1.10}
paths:
  /carts/{id}:
    parameters: [{$ref: '#/components/parameters/Id'}]
    put:
      summary: Replace a cart
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Cart'}}}}
      responses:
        409: {description: It is paid}
components:
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}
  schemas:
    Cart:
      properties:
        parent: {$ref: '#/components/schemas/Cart'}
        state: {enum: [open, paid], description: Where it is}
"""


def test_an_operation_has_its_references_resolved_and_its_own_lines():
    assert (
        "## PUT /carts/{id} — Replace a cart\n\nParameters:\n- `id` (path, string, required)\n\n"
        "Request body (application/json, Cart)\n- `parent` (Cart)\n"
        "- `state` (one of open | paid): Where it is\n\n"
        "Responses:\n- 409: It is paid\n"
    ) in text_of("api.yaml", API)
    assert places("api.yaml", API) == [
        ("Overview", 2, 2),
        ("PUT /carts/{id} — Replace a cart", 6, 10),
        ("Schema Cart", 15, 18),
    ]


def test_schemas_in_a_file_of_their_own_are_read():
    parts = "components:\n  schemas:\n    Pet:\n      description: Furry.\n"
    assert text_of("api/parts.yaml", parts) == "## Schema Pet\n\nFurry.\n"


def test_json_that_yaml_would_refuse_is_read():
    api = json.dumps({"swagger": "2.0", "paths": {"/a": {"get": {"summary": "Go 🚀"}}}}, indent="\t")
    assert places("api.json", api)[-1] == ("GET /a — Go 🚀", 5, 7)
    assert places("api.json", "/* ours */ " + api.replace("}", "},", 1)) == places("api.json", api)


MAN = r""".de XX
hidden
..
.TH TOOL 1
.SH OPTIONS
.TP
.BR \-q ", " \-\-quiet
Say \fInothing\fP \(em ever. \" a comment
.nf
tool  \-q
.fi
"""
MDOC = """.Dd May 1, 2020
.Dt TOOL 1
.Sh OPTIONS
.Nm tool
.Op Fl o Ar file
.Bl -tag
.It Fl q
See
.Xr ls 1 ,
.Dq twice .
.El
"""


def test_manual_pages_read_as_a_terminal_shows_them():
    expected = "## OPTIONS\n\n- -q, --quiet: Say nothing — ever.\n\n```\ntool  -q\n```\n"
    assert text_of("tool.1", MAN) == text_of("man1/tool.1.gz", gzip.compress(MAN.encode())) == expected
    assert text_of("tool.1", MDOC) == "## OPTIONS\n\ntool [-o file]\n\n- -q: See ls(1), “twice”.\n"
    assert places("tool.1", MAN) == [("OPTIONS", 5, 10)]


def test_a_pdf_has_the_headings_of_its_bookmarks_or_else_of_its_large_type():
    pages = [["# Pumps", "A pump lifts water to the roof."], ["It needs oil.", "2.1 Valves", "They leak."]]
    assert text_of("a.pdf", pdf(pages)).startswith("# Pumps\n\nA pump lifts")
    labels = [each.label for each in analysed("a.pdf", pdf(pages, [("Pumps", 1), ("Valves", 2)])).chunks]
    assert labels == ["Pumps\nPage 1", "Pumps\nPage 2", "Valves\nPage 2"]


def test_a_running_head_is_kept_once():
    pages = [[f"Pump manual {n}", "", "", *[f"Step {n} is done."] * 5] for n in range(1, 5)]
    text = text_of("a.pdf", pdf(pages))
    assert (text.count("Pump manual"), text.count("is done")) == (1, 20)


def test_a_word_file_reads_with_its_changes_accepted():
    changed = "<w:p><w:del><w:r><w:t>old</w:t></w:r></w:del><w:ins><w:r><w:t>новый</w:t></w:r></w:ins></w:p>"
    table = f"<w:tbl><w:tr><w:tc>{paragraph('a')}</w:tc><w:tc>{paragraph('b')}</w:tc></w:tr></w:tbl>"
    control = f"<w:sdt><w:sdtContent>{paragraph('Срок', '2')}</w:sdtContent></w:sdt>"
    text = text_of("a.docx", docx(paragraph("Отпуск", "1"), changed, control, table))
    assert text == "# Отпуск\n\nновый\n\n## Срок\n\n| a | b |\n|---|---|\n"


REFUSED = {
    "locked.pdf": (pdf([["a"]], encrypted=True), "encrypted"),
    "drawn.pdf": (pdf([b"0 0 9 9 re f"]), "scanned"),
    "cut.pdf": (pdf([["a"]])[:60], "damaged"),
    "pointer.pdf": (b"version https://git-lfs.github.com/spec/v1\n", "not_downloaded"),
    "locked.docx": (ENCRYPTED_DOCX, "encrypted"),
    "cut.docx": (docx(paragraph("a"))[:-40], "damaged"),
    "conflict.ipynb": ("<<<<<<< HEAD\n{}", "damaged"),
    "list.ipynb": ("[1]", "damaged"),
    "api.yaml": ("openapi: 3.0.0\npaths: [", "damaged"),
    "deep.yaml": ("openapi: 3.0.0\npaths: " + "[" * 1000, "damaged"),
}


@pytest.mark.parametrize("path", REFUSED)
def test_a_file_that_cannot_be_read_has_its_cause(path):
    content, cause = REFUSED[path]
    analysis = analysed(path, content)
    assert (analysis.chunks, refusal_in(analysis.structure)) == ([], cause)


FIELDS = {f"p{n}": {} for n in range(30)}
BOMBS = {
    "pages.pdf": pdf([["a"]] * 6),
    "stream.pdf": pdf([b" " * 50_000]),
    "zip.docx": docx(" " * 50_000),
    "tags.docx": docx("<w:p/>" * 200),
    "tags.html": "<p>" * 200,
    "man1/a.1.gz": gzip.compress(b".TH A 1\n" + b"a" * 50_000),
    "aliases.yaml": f"openapi: 3.0.0\nx: &x {{properties: {FIELDS}}}\ndefinitions:\n a:\n  allOf:\n"
    + "  - *x\n" * 30,
}


@pytest.mark.parametrize("path", BOMBS)
def test_a_file_that_unpacks_past_a_limit_is_refused(path, monkeypatch):
    low = {
        "MOST_PAGES": 5,
        "MOST_TAGS": 100,
        "UNPACKED_BYTES": 9000,
        "PARSED_BYTES": 9000,
        "PARSED_LINES": 500,
    }
    for name, value in low.items():
        monkeypatch.setattr(limits, name, value)
    assert refusal_in(analysed(path, BOMBS[path]).structure) == "over_limits"
