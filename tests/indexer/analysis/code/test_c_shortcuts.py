"""What is read without the parser is what the parser would have read."""

import random

import pytest

from indexer.analysis.code.c import bodies, reading
from indexer.analysis.code.chunks import analyse_code
from indexer.analysis.code.outline import outline
from indexer.analysis.code.packing import pack_outline
from indexer.analysis.code.symbols import symbols_of

ITEMS = [
    "/* Doc. */\nstatic inline unsigned long *fN(const struct s *p,\n\tint (*each)(int))\n{\n"
    '\tif (g(p)) { return p->ops->read ("}(", sizeof(int)); }\n\treturn (*each)(h(1));\n}',
    "int\nfN(void) {}",
    "int fN(void)\n{\n\treturn g\n\t\t(1) +\n#ifdef X\n\t\t(2);\n#endif\n}",
    "void fN(void)\n{\n\tsize_t (*local)(int) = pick();\n\tenum { INNER_N = BIT(1) };\n}",
    "void fN(void) { struct localN { int a; } v; typedef int tN; }",
    "void fN(void) { struct { int a; } v = { make() }; }",
    "static const struct ops vN[SIZE(2)] = {\n\t{ .read = wrap(r) },\n};",
    "static char *const vN = NAME(1);",
    "int aN, bN;",
    "unsigned vN;",
    "extern int vN;",
    "struct s *pN(int a);",
    "struct sN;",
    "// Doc.\nstruct sN {\n\tint (*read)(void);\n\tunion { int a; };\n};",
    "struct sN { struct innerN { int a; } b; enum kN { KN } k; };",
    "struct sN { int a; } vN;",
    "typedef struct { int a; } tN;",
    "enum eN {\n\tAN, /* a */\n\t/* b */\n\tBN = MAX(1, 2) ,\n#ifdef X\n\tCN\n#endif\n};",
    "enum { AN = 1 << 2 };",
    "enum e fN(void) { return g(); }",
    "EXPORT(vN);",
    "void fN(void) { a /* c */ (1); ( *b )(2); (*c(1)->d[i + 1].e)(3); x = y * (*g)(4); h \\\n\t(5); }",
    "void fN(void) { extern int *local(int); p = (size_t (*)(int)) q; }",
    "void fN(void) { if (a) (*CLASS (parent)->finalize) (object); }",
    "struct sN { void declared(int a); };",
    "int функцияN(void) { return вызов(); }",
    '#define MN 1 /* one */\n/* Two. */\n#  define KN(a) pick(a, "b")\n#define LN \\\n\t3',
]


@pytest.mark.parametrize("seed", range(4))
def test_bodies_and_plain_items_give_the_parsers_outline(monkeypatch, seed):
    items = random.Random(seed).sample(ITEMS * 2, 2 * len(ITEMS))
    numbered = (item.replace("NAME", "name").replace("N", str(n)) for n, item in enumerate(items))
    text = "\n\n".join(numbered).encode()
    quick = outline("a.c", text)
    monkeypatch.setattr(reading, "bodies_in", lambda _: bodies.bodies_in(b""))
    monkeypatch.setattr(reading, "read_items", lambda code, _: (code, [], []))
    assert quick == outline("a.c", text)
    assert len(quick.definitions) > len(items)
    assert not quick.flaws


@pytest.mark.parametrize(
    "tail", ["", " ", " ;", " /* c */", " // é", ' "/*"', " é" * 90, " 1" * 90, "(a) f(a)"]
)
def test_a_macro_of_one_line_is_stored_as_any_definition(tail):
    text = f"int a;\n/* Doc. */\n  #define NAME{tail}\nint z;\n".encode()
    found, stored = outline("a.h", text), analyse_code("a.h", text, parse=True)
    assert (stored.structure, stored.symbols) == (pack_outline(found, text), symbols_of(found, text))
    _, macro, _ = found.definitions
    assert macro[:5] == ("NAME", "macro", 3, 2, 3)
    signature = text[macro.signature_start : macro.signature_end].decode()
    assert f"#define NAME{tail}".startswith(signature)
    assert signature.startswith("#define NAME")
    assert not signature.endswith((" ", ";", "*/", "// é"))


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("int old(a, b, c) int a; int b; int c; { return 1; }", ["old"]),
        ("TRACE(name, assign(a = 1; int b = 2; ));\nint last;", ["last"]),
        ('register long current asm("r1");', ["current"]),
        ('SEC("xdp")\nint f(void) { return 1; }\nchar license[] SEC("license") = "MIT";', ["f", "license"]),
        ('extern "C" {\nint f(void) { return 1; }\n}', ["f"]),
    ],
)
def test_forms_that_only_look_plain_go_to_the_parser(source, names):
    assert [each.name for each in outline("a.h", source.encode()).definitions] == names


def test_methods_in_a_header_that_is_read_as_c_are_not_lost_silently():
    assert outline("a.h", b"struct box {\n int size() {\n a();\n b();\n }\n int m() const {}\n};\n").flaws


def test_what_the_parser_cannot_read_is_not_joined_to_items_far_below():
    text = b"static char a[2] __attribute__((aligned(32)));\nvoid f(void) {}\nstatic LIST_HEAD(b);\n"
    assert {each.name: each.start_line for each in outline("a.c", text).definitions}["b"] == 3


def test_comments_between_two_odd_declarations_make_no_flaw():
    text = b"extern API(int) a(void) nothrow;\n/*\n\n\n*/ extern API(int) b(void) nothrow;\n"
    assert not outline("a.h", text).flaws


def test_what_the_parser_misreads_does_not_own_the_plain_items_after_it():
    text = b"""
MOCK_IMPL(EVP_PKEY *,
get_key,(key_t *env, int private))
{
}

MOCK_IMPL(key_t *,
new_key,(void))
{
}

void plain(key_t *env) { g(); }

MOCK_IMPL(int,
generate,(key_t *env, int bits))
{
}

int last(void) { g(); }
"""
    assert {"plain", "last"} <= {each.name for each in outline("a.c", text).definitions}
