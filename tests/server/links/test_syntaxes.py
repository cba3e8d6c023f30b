"""Each link of a case is on a line of its own, which ends with where it leads or with what is wrong."""

import json
import re

from tests.support import write

PNG = b"\x89PNG\r\n\x1a\n\0\0\0"
EXPECTED = re.compile(r"=> (.+?)(?: -->)?$")

MARKDOWN = {
    "docs/page.md": """---
title: "[no](link.md)"
related: "[[guide]]" # => docs/guide.md
---
# Page
[a](guide.md "Title") => docs/guide.md
[a](<two words.md>) => docs/two words.md
[a](two%20words.md?plain=1#top) => docs/two words.md
[a](%D0%B9%D0%BE%D0%B4.md#%D0%B4%D0%BE%D0%B7%D0%B0) => docs/и\u0306од.md
[a](guide\\.md#c--rust) => docs/guide.md
[a](guide.md#c-rust) => docs/guide.md
[a](guide.md#twice-1) => docs/guide.md
[a](guide.md#twice-2) => no anchor
[a](guide.md#own) => docs/guide.md
[a](guide.md#replaced) => no anchor
[a](guide.md#the-run_all-call-of-x) => docs/guide.md
[a](guide.md#underlined) => docs/guide.md
[a](guide.md#old-name) => docs/guide.md
[a](guide.md#comment) => no anchor
[a](Guide.md) => no file
[a](guide) => docs/guide.md
[a](guide.html#own) => docs/guide.md
[a](/docs/guide#own) => docs/guide.md
[a](api/) => docs/api/README.md
[a](../src) => src/
[a](../src/app.py#L3) => src/app.py
[a](../../issues) => elsewhere
[a](#page) => docs/page.md
[a](#nowhere) => no anchor
[a](/welcome) => docs/api/README.md
![a](../logo.png) => logo.png
![a](logo.png) => no file
[text][Label] => docs/guide.md
[label] => docs/guide.md
[`code` and [brackets]](gone(1).md) => no file
<img alt="a > b" src="../logo.png"> => logo.png
See https://example.org/a_(b). => elsewhere
<mailto:a@example.org> => elsewhere
[a]({{site.url}}/x) => elsewhere
`[a](span.md)` \\[a](escaped.md) <!-- [a](comment.md) --> a[0][1] x[[1]] [[TOC]]

    [a](indented.md)

- item

    [a](guide.md) => docs/guide.md
    ```
    [a](fenced.md)
    ```
> ~~~
> [a](quoted.md)

!!! note

    [a](gone.md) => no file

[label]: guide.md#own
""",
    "docs/guide.md": '# C++ & Rust\n## Twice\n## Twice\n## Replaced {#own}\n<a name="old-name"></a>\n\n'
    "## The `run_all` _call_ of [x](#own) ##\nUnderlined\n---\n```\n# comment\n```\n",
    "docs/two words.md": "",
    "docs/и\u0306од.md": "# Доза\n",
    "docs/api/README.md": "---\nslug: /welcome\n---\n",
    "src/app.py": "",
    "logo.png": PNG,
}
WIKI = {
    "ru/Заметки/page.md": """# Начало
[[план]] => ru/Заметки/План.md
[[Архив/План|текст]] => ru/Архив/План.md
| [[План#Что дальше\\|текст]] | => ru/Заметки/План.md
[[План#Цели#Что дальше?]] => ru/Заметки/План.md
[[План#Итоги]] => no anchor
![[План#^abc-1]] => ru/Заметки/План.md
[[План#^abc-2]] => no anchor
[[#Начало]] => ru/Заметки/page.md
![[схема.png|100]] => ru/Файлы/схема.png
[[../Архив/План]] => ru/Архив/План.md
[[v1.2]] => ru/Архив/v1.2.md
[[Other vault]] => no file
[a](схема.png) => ru/Файлы/схема.png
[a](План.md#Что%20дальше) => ru/Заметки/План.md
`[[code]]`
""",
    "ru/.obsidian/app.json": "{}",
    "ru/Заметки/План.md": "# Цели\n## Что дальше?\nАбзац ^abc-1\n",
    "ru/Архив/План.md": "",
    "ru/Архив/v1.2.md": "",
    "ru/Файлы/схема.png": PNG,
    "en/Other vault.md": "",
}
HTML = {
    "site/page.html": """<link rel=stylesheet href=style.css> => site/style.css
<A HREF='other/#a&amp;b'>x</A> => site/other/index.html
<a href="/other/index.html#named"> => site/other/index.html
<a href="other/#heading"> => no anchor
<img srcset="gone.png 2x"> => no file
<script src="gone.js"> => no file
document.write('<a href="script.html">')</script>
<!-- <a href="comment.html"> --><a href="javascript:go()"><img src="data:image/png;base64,AAAA">
""",
    "site/style.css": "",
    "site/other/index.html": '<h1 id="a&amp;b">Heading</h1><a name=named></a>',
    "app/templates/base.html": '<a href="/admin/">',
}
SPHINX = {
    "docs/topics/page.rst": """Own title
=========

:doc:`install` => docs/topics/install.rst
:doc:`the start </index>` => docs/index.rst
:doc:`gone` => no file
:ref:`Set-Up` => docs/topics/install.rst
:ref:`over two => docs/topics/install.rst
lines <set-up>`
:ref:`First steps` => docs/topics/install.rst
:ref:`gone` => no local label
:ref:`python:tut` => elsewhere
:py:ref:`set-up` => docs/topics/install.rst
:ref:`genindex` => elsewhere
:download:`it <../conf.py>` => docs/conf.py
`text <install.html#first-steps>`_ => docs/topics/install.rst
`text <install.html#last-steps>`__ => no anchor
`Own title`_, known_ and `in the epilogue`_ are defined, and ``:doc:`literal``` is no link.
unknown_ => no label

::

    :doc:`literal`

.. code-block:: rst

    :ref:`literal`

.. A comment,
   :doc:`gone`

.. method:: extend(list_)

.. note::

    :doc:`gone` => no file

.. _known:
""",
    "docs/topics/install.rst": ".. _set-up:\n\nFirst steps\n===========\n",
    "docs/index.rst": "",
    "docs/conf.py": 'extensions = ["sphinx.ext.autosectionlabel"]\nrst_epilog = ".. _in the epilogue: /"\n'
    'intersphinx_mapping = {"python": ("https://docs.example.org", None)}\n',
}
MKDOCS = {
    "text/guide/page.md": """[a](other.md#c-rust) => text/guide/other.md
[a](other.md#c--rust) => no anchor
[a](other.md#c-rust_1) => text/guide/other.md
[a](other.md#shop.Cart) => text/guide/other.md
[a](../other/) => text/guide/other.md
[a](/manual/guide/other/) => text/guide/other.md
<img src="../../logo.png"> => text/logo.png
![a](../../logo.png) => no file
""",
    "mkdocs.yml": "site_url: https://example.org/manual/\ndocs_dir: text\n",
    "text/guide/other.md": "# C++ & Rust\n# C++ & Rust\n::: shop.cart\n",
    "text/logo.png": PNG,
}
DOCUSAURUS = {
    "web/blog/page.mdx": """import Part from './_part.mdx' => web/blog/_part.mdx

<Tabs>
        [a](/cli/add#c--rust) => web/docs/01-cli/02-adding.md
</Tabs>
[a](/cli/add#c-rust) => no anchor
[a](/add) => no file
[a](/1.0/old) => web/versioned_docs/version-1.0/old.md
[a](/start) => web/docs/intro.md
[a](/intro) => no file
[a](/blog/2024/05/06/news) => web/blog/2024-05-06-news.md
[a](#imported) => web/blog/page.mdx
<Link to="/team">a</Link> => web/src/pages/team.tsx
![a](/img/logo.png) => web/static/img/logo.png
{/* [a](comment.md) */}
""",
    "web/docusaurus.config.js": "export default {presets: [['classic', {docs: {routeBasePath: '/'}}]]}",
    "web/versions.json": '["2.0", "1.0"]',
    "web/blog/_part.mdx": "## Imported\n",
    "web/blog/2024-05-06-news.md": "",
    "web/docs/01-cli/02-adding.md": "---\nid: add\n---\n# C++ & Rust\n",
    "web/docs/intro.md": "---\nslug: /start\n---\n",
    "web/versioned_docs/version-1.0/old.md": "",
    "web/src/pages/team.tsx": "",
    "web/static/img/logo.png": PNG,
}
STARLIGHT = {
    "src/content/docs/ru/page.mdx": """[a](/ru/guides/start/) => src/content/docs/guides/Start.md
[a](../other/) => src/content/docs/ru/other.md
[a](/de/guides/start/) => no file
""",
    "astro.config.mjs": "starlight({locales: {root: {label: 'English'}, ru: {label: 'Русский'}}})",
    "src/content/docs/guides/Start.md": "",
    "src/content/docs/ru/other.md": "",
}
LIBRARY = {
    "corpus/page.md": """[a](/articles/b.php#part) => corpus/b.md
[a](https://example.org/articles/b.php) => corpus/b.md
[a](b.php#other) => no anchor
[a](https://example.com/articles/b.php) => elsewhere
""",
    "corpus/b.md": "# Part\n",
    "corpus/manifest.json": json.dumps(
        [
            {
                "id": n,
                "title": n,
                "file": f"{n}.md",
                "public": True,
                "url": f"https://example.org/articles/{n}.php",
            }
            for n in ("page", "b")
        ]
    ),
}
CASES = {name.lower(): case for name, case in globals().items() if isinstance(case, dict) and name.isupper()}


def outcomes(tools, path):
    rows = tools.pages("find_links", "links", path=path, kind="outgoing")
    return [(row["line"], row.get("problem") or row.get("resolved", "elsewhere")) for row in rows]


def expected(text):
    lines = enumerate(text.split("\n"), 1)
    return [(number, match[1]) for number, line in lines if (match := EXPECTED.search(line))]


def saved_on_windows(case, encoding):
    pages = {path: text for path, text in case.items() if isinstance(text, str)}
    return case | {path: text.replace("\n", "\r\n").encode(encoding) for path, text in pages.items()}


def test_links_lead_where_the_sites_own_build_takes_them(root, local, subtests):
    """Each case is a root of its own."""
    cases = {name: (case, case) for name, case in CASES.items()}
    cases["bom"] = MARKDOWN, saved_on_windows(MARKDOWN, "utf-8-sig")
    cases["utf-16"] = SPHINX, saved_on_windows(SPHINX, "utf-16")
    for name, (_, files) in cases.items():
        write(root / name, files)
    tools = local(*(root / name for name in cases), watch=False)
    for name, (case, _) in cases.items():
        with subtests.test(name):
            path, text = next(iter(case.items()))
            found = [(line, to.removeprefix(f"{name}/")) for line, to in outcomes(tools, f"{name}/{path}")]
            assert found == expected(text)


def test_a_sphinx_project_at_the_root_may_keep_its_pages_as_text(root, local):
    write(root, {"conf.py": 'project = "A"\nsource_suffix = {".txt": "restructuredtext"}\n'})
    write(root, {"index.txt": ":ref:`part`\n", "ref/a.txt": ".. _part:\n"})
    assert outcomes(local(root, watch=False), "index.txt") == [(1, "ref/a.txt")]


def test_a_notebooks_links_are_those_of_its_markdown_cells(root, local):
    cells = [
        {"cell_type": "code", "source": ["handlers[0](code.md)"], "outputs": []},
        {"cell_type": "markdown", "source": ["# Data Set\n", "[a](#Data-Set) [b](gone.md)"]},
    ]
    write(root, {"a.ipynb": (text := json.dumps({"cells": cells, "nbformat": 4}, indent=1))})
    line = text[: text.index("gone.md")].count("\n") + 1
    assert outcomes(local(root, watch=False), "a.ipynb") == [(line, "a.ipynb"), (line, "no file")]


def test_directives_name_files_and_documents(root, local):
    index = """.. toctree::
   :glob:

   Title <a>
   self
   parts/*
   gone
   https://example.org

.. image:: /logo.*
.. include:: gone.inc
.. _site: https://example.org/
   long
"""
    write(root, {"index.rst": index, "a.md": "", "parts/b.rst": "", "parts/deep/c.rst": "", "logo.png": PNG})
    assert outcomes(local(root, watch=False), "index.rst") == [
        *[(4, "a.md"), (6, "parts/b.rst"), (7, "no file"), (8, "elsewhere")],
        *[(10, "logo.png"), (11, "no file"), (12, "elsewhere")],
    ]
