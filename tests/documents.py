"""Small files of each format of document, made on the spot."""

import io
import json
import zipfile
import zlib

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"

ENCRYPTED_DOCX = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(500) + "EncryptedPackage".encode("utf-16-le")


def pdf(pages, bookmarks=(), encrypted=False):
    """A page is its lines, large after "# ", or its content stream. A bookmark is (title, page)."""
    first_mark = 5 + 2 * len(pages)
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    marks = f"/First {first_mark} 0 R /Last {first_mark + len(bookmarks) - 1} 0 R" if bookmarks else ""
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /Outlines 4 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< /Type /Outlines {marks} >>",
    ]
    for number, page in enumerate(pages):
        stream = zlib.compress(page if isinstance(page, bytes) else _drawn(page)).decode("latin-1")
        objects += [
            f"<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> "
            f"/Contents {6 + 2 * number} 0 R >>",
            f"<< /Filter /FlateDecode /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    for number, (title, page) in enumerate(bookmarks, first_mark):
        following = f"/Next {number + 1} 0 R" * (number + 1 < first_mark + len(bookmarks))
        objects.append(f"<< /Title ({title}) /Parent 4 0 R /Dest [{3 + 2 * page} 0 R /Fit] {following} >>")
    pieces, offsets = ["%PDF-1.4\n%\0\0\0\xff\n"], [0]
    for number, text in enumerate(objects, 1):
        offsets.append(offsets[-1] + len(pieces[-1]))
        pieces.append(f"{number} 0 obj\n{text}\nendobj\n")
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets[1:])
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ({'o' * 32}) /U ({'u' * 32}) >> /ID [(a) (a)]"
    return (
        f"{''.join(pieces)}xref\n0 {len(offsets)}\n0000000000 65535 f \n{table}trailer\n"
        f"<< /Size {len(offsets)} /Root 1 0 R {lock * encrypted} >>\n"
        f"startxref\n{offsets[-1] + len(pieces[-1])}\n%%EOF\n"
    ).encode("latin-1")


def _drawn(lines):
    return "".join(
        f"BT /F {18 if line.startswith('# ') else 10} Tf 72 {750 - 14 * n} Td "
        f"({line.removeprefix('# ')}) Tj ET\n"
        for n, line in enumerate(lines)
    ).encode()


def paragraph(text, style=""):
    styled = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' * bool(style)
    return f"<w:p>{styled}<w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(*blocks):
    """Each is XML. The styles "1" and "2" are headings, with the ids that a Russian Word gives them."""
    styles = "".join(f'<w:style w:styleId="{n}"><w:name w:val="heading {n}"/></w:style>' for n in (1, 2))
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">'
        f'<Override PartName="/word/document.xml" ContentType="{_WORD_TYPE}.document.main+xml"/>'
        f'<Override PartName="/word/styles.xml" ContentType="{_WORD_TYPE}.styles+xml"/></Types>',
        "_rels/.rels": _relation("officeDocument", "word/document.xml"),
        "word/_rels/document.xml.rels": _relation("styles", "styles.xml"),
        "word/styles.xml": f'<w:styles xmlns:w="{_WORD}">{styles}</w:styles>',
        "word/document.xml": f'<w:document xmlns:w="{_WORD}"><w:body>{"".join(blocks)}</w:body></w:document>',
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in parts.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _relation(kind, target):
    own = f'<Relationship Id="r" Type="{_RELATION}/{kind}" Target="{target}"/>'
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{own}</Relationships>'


def notebook(*cells, indent=1, outputs=()):
    """A cell that starts with "#" is Markdown. The outputs are the last cell's."""
    made = [
        {"cell_type": "markdown" if text.startswith("#") else "code", "source": text.splitlines(True)}
        for text in cells
    ]
    made[-1]["outputs"] = list(outputs)
    return json.dumps({"cells": made, "metadata": {}, "nbformat": 4}, indent=indent, ensure_ascii=False)


def in_every_format(name, sentence):
    """By path, a document of each format that says this under the heading "Habits"."""
    api = {"openapi": "3.0.0", "paths": {"/a": {"get": {"summary": "Habits", "description": sentence}}}}
    return {
        f"{name}.mdx": f"import A from './a'\n\n# Habits\n\n<A>\n{sentence}\n</A>\n",
        f"{name}.html": f"<html><nav>Home</nav>\n<h1>Habits</h1>\n<p>{sentence}</p></html>\n",
        f"{name}.ipynb": notebook(f"# Habits\n\n{sentence}", f"def habit():\n    return {sentence!r}"),
        f"{name}.json": json.dumps(api, indent=2),
        f"{name}.yaml": f"openapi: 3.0.0\npaths:\n  /a:\n    get:\n"
        f"      summary: Habits\n      description: {sentence}\n",
        f"{name}.1": f".TH A 1\n.SH Habits\n{sentence}\n",
        f"{name}.8": f".Dd May 1, 2020\n.Dt A 8\n.Sh Habits\n{sentence}\n",
        f"{name}.pdf": pdf([["# Habits", "", sentence]]),
        f"{name}.docx": docx(paragraph("Habits", "1"), paragraph(sentence)),
    }
