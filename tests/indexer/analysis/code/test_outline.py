import pytest

from indexer.analysis.code import parsing
from indexer.analysis.code.outline import outline
from indexer.analysis.model import Outline


def names(path: str, source: str) -> list[str]:
    return [definition.name for definition in outline(path, source.encode()).definitions]


@pytest.mark.parametrize(("path", "text"), [("notes.txt", b"def f(): pass"), ("empty.c", b"")])
def test_nothing_to_parse_gives_an_empty_outline(path: str, text: bytes) -> None:
    assert outline(path, text) == Outline([], [], [], [])


def test_definitions_around_a_syntax_error_are_found() -> None:
    assert names("a.py", "def before(): pass\n\n) ?? 1\n\ndef after(): pass\n") == ["before", "after"]


def test_a_header_is_parsed_as_cpp_only_if_its_code_is() -> None:
    assert names("a.h", "class Box {\n public:\n  int size() { return 1; }\n};\n") == ["Box", "Box.size"]
    c = "/*\nclass Box {\n*/\nstruct class { int new; };\nint delete(struct class *this) { return 0; }\n"
    assert names("a.h", c) == ["class", "delete"]


def test_flow_annotations_do_not_hide_definitions() -> None:
    source = "// @flow\ntype Id = string;\nclass A {\n  find<T>(id: Id): T { return <B />; }\n}\n"
    assert names("a.js", source) == ["Id", "A", "A.find"]


def test_a_macro_between_type_and_name_is_not_the_name() -> None:
    source = "#include <a.h>\nstatus_t INIT_FUNCTION load(void)\n{\n}\nstatic BOOL ready(void) {}\n"
    assert names("a.c", source) == ["load", "ready"]


def test_macros_without_a_semicolon_do_not_swallow_what_follows() -> None:
    macros = 'build_read(readb, "b", unsigned char, "=q", :"memory")\n' * 3
    assert names("a.c", f"int first;\n{macros}static inline void *last(void)\n{{\n}}\n") == ["first", "last"]


def test_a_declaring_macro_is_a_call() -> None:
    text = b'\nstatic ATTR(mode, 0444 | BIT(2), "x", show);\nint last;\n'
    found = outline("a.c", text)
    assert found.calls == [text.index(b"ATTR"), text.index(b"BIT")]
    assert [text[start:end] for start, end, _ in found.spans] == [b'"x"']
    assert [definition.name for definition in found.definitions] == ["last"]


def test_both_branches_of_a_conditional_define() -> None:
    source = "#ifdef A\nint f(void) { return '{'; }\n#else\nint f(void) { return 0; }\n#endif\n"
    assert [definition.line for definition in outline("a.c", source.encode()).definitions] == [2, 4]


def test_a_comment_that_trails_code_or_stands_apart_documents_nothing() -> None:
    text = b"a = 1  # about a\ndef f(): pass\n# apart\n\ndef g(): pass\n"
    assert [definition.start_line for definition in outline("a.py", text).definitions] == [1, 2, 5]


@pytest.mark.parametrize("name", ["A", "AB"])
def test_a_huge_value_has_a_short_signature_of_whole_characters(name: str) -> None:
    text = f"{name} = '{'я' * 10_000}'".encode()
    [definition] = outline("a.py", text).definitions
    signature = text[definition.signature_start : definition.signature_end].decode()
    assert signature.startswith(f"{name} = 'яя")
    assert len(signature) < 200


def test_characters_across_the_parsers_pieces_keep_their_offsets() -> None:
    expected = [f"функция{'я' * (number % 7)}{number}" for number in range(1000)]
    assert names("a.py", "".join(f"def {name}(): pass\n" for name in expected)) == expected


@pytest.mark.parametrize(
    ("path", "opening", "item", "closing"),
    [
        ("a.py", "", "def f{}(): pass\n", ""),
        ("a.js", "", "/*c*/function f{}(){{g('a')}};", ""),
        ("a.c", "// c\n" * 5000 + "int ", "f{},", "*unnamed();"),
        ("a.h", "", "#define f{} 1 /* c */\n", ""),
    ],
    ids=["lines", "minified", "one declaration", "macros"],
)
def test_thousands_of_definitions_are_all_found(path: str, opening: str, item: str, closing: str) -> None:
    source = opening + "".join(item.format(number) for number in range(5000)) + closing
    assert names(path, source) == [f"f{number}" for number in range(5000)]


def test_deep_nesting_gives_the_outer_definitions_under_bounded_names() -> None:
    found = names("a.js", "function f(){" * 10_000 + "}" * 10_000)
    assert found[:3] == ["f", "f.f", "f.f.f"]
    assert max(map(len, found)) < 400


def test_deeply_nested_conditionals_are_read_once() -> None:
    source = "int first;\n" + "#if A\n(\n#else\n" * 3000 + "(\n" + "#endif\n" * 3000 + "#define LAST\n"
    assert names("a.c", source)[-1] == "LAST"


def test_a_file_that_takes_too_long_raises_and_harms_no_other(monkeypatch: pytest.MonkeyPatch) -> None:
    with monkeypatch.context() as patch:
        patch.setattr(parsing, "MAX_SECONDS", 0.05)
        with pytest.raises(TimeoutError):
            outline("a.py", b"f(1)\n" * 1_000_000)
    assert names("a.py", "def f(): pass") == ["f"]


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("a.py", "a = 1\ndef f(:\n    pass\n", 2),
        ("a.json", '{\n"a": 1\n"b": 2}', 2),
        ("a.sql", "SELECT 1;\nCREATE TABLE a (\n  b int;\n", 2),
        ("a.proto", "\nmessage A {\n", 2),
        ("a.vue", "<p>(</p>\n<script>\nlet = = 1\n</script>\n", 3),
        ("a.c", "int a;\nvoid f(void) {\n", 2),
        ("a.c", "int a __odd(1, 2);\n", None),
        ("gradlew.sh", "for arg do\n  echo\ndone\n", None),
        ("a.ts", "function f<\n  out T>(using: T) {}\n", None),
        # The grammar's scanner would crash.
        ("a.yaml", "a: 1\nb:\n" + "- " * 5000, 3),
        ("a.yaml", "".join(" " * n + "a:\n" + " " * n + "-\n" for n in range(200)), 241),
    ],
    ids=lambda value: str(value)[:12],
)
def test_the_first_line_that_is_not_parsed_is_recorded(path: str, text: str, line: int | None) -> None:
    assert outline(path, text.encode()).flaws == ([line] if line else [])
