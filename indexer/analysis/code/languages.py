"""The languages that have symbols. To add one, give it an entry here and a file in `queries/`."""

import re
from typing import NamedTuple


class Language(NamedTuple):
    name: str
    grammar: str  # module:function, from the grammar's wheel; empty if `reader` does all
    queries: str  # files in queries/; where two patterns define one name, the earlier wins
    extensions: str
    file_names: str = ""
    # module:function in this package. It notes what the grammar cannot, and returns the text to be parsed.
    reader: str = ""
    interpreters: str = ""  # as a script's first line names them, without a version
    preprocessed: bool = False  # whether `c/` reads it


CPP = Language(
    "cpp",
    "tree_sitter_cpp:language",
    "cpp c",
    ".cc .cpp .cxx .c++ .C .hh .hpp .hxx .h++ .H .inl .ipp .tcc .tpp .cu .cuh .ino",
    preprocessed=True,
)
JAVASCRIPT = Language(
    "javascript",
    "tree_sitter_javascript:language",
    "javascript ecmascript jsx",
    ".js .jsx .mjs .cjs",
    interpreters="node nodejs zx",
)
TSX = Language(
    "tsx",
    "tree_sitter_typescript:language_tsx",
    "typescript ecmascript jsx",
    ".tsx",
    reader="mending:typescript",
)
TYPESCRIPT = Language(
    "typescript",
    "tree_sitter_typescript:language_typescript",
    "typescript ecmascript",
    ".ts .mts .cts",
    reader="mending:typescript",
    interpreters="deno bun tsx ts-node",
)
CSHARP = Language("csharp", "tree_sitter_c_sharp:language", "csharp", ".cs .csx", reader="mending:csharp")
RUST = Language("rust", "tree_sitter_rust:language", "rust", ".rs", reader="rust_macros:unwrap")
LANGUAGES = (
    # A .h file is listed as C; its text decides whether it is parsed as C++.
    Language("c", "tree_sitter_c:language", "c", ".c .h", preprocessed=True),
    CPP,
    CSHARP,
    Language("go", "tree_sitter_go:language", "go", ".go", reader="mending:go"),
    Language("java", "tree_sitter_java:language", "java", ".java"),
    JAVASCRIPT,
    Language(
        "kotlin",
        "tree_sitter_kotlin:language",
        "kotlin",
        ".kt .kts",
        reader="mending:kotlin",
        interpreters="kotlin",
    ),
    Language("php", "tree_sitter_php:language_php", "php", ".php .phtml", interpreters="php"),
    Language(
        "python",
        "tree_sitter_python:language",
        "python",
        ".py .pyi .pyw",
        "SConstruct SConscript",
        reader="mending:python",
        interpreters="python pypy uv",
    ),
    Language(
        "ruby",
        "tree_sitter_ruby:language",
        "ruby",
        ".rb .rake .gemspec .ru",
        "Rakefile Gemfile Guardfile Podfile Vagrantfile",
        interpreters="ruby jruby",
    ),
    RUST,
    Language(
        "shell",
        "tree_sitter_bash:language",
        "shell",
        ".sh .bash .ksh .zsh",
        ".bashrc .bash_profile .bash_aliases .profile .zshrc PKGBUILD",
        reader="mending:shell",
        interpreters="sh bash dash ash ksh zsh",
    ),
    TSX,
    TYPESCRIPT,
    Language("dart", "tree_sitter_dart:language", "dart", ".dart", interpreters="dart"),
    Language("elixir", "tree_sitter_elixir:language", "elixir", ".ex .exs", interpreters="elixir"),
    Language("lua", "tree_sitter_lua:language", "lua", ".lua", interpreters="lua luajit"),
    Language(
        "scala", "tree_sitter_scala:language", "scala", ".scala .sc .sbt", interpreters="scala scala-cli"
    ),
    Language(
        "swift", "tree_sitter_swift:language", "swift", ".swift", reader="mending:swift", interpreters="swift"
    ),
    Language("terraform", "tree_sitter_hcl:language", "terraform", ".tf .tofu .hcl"),
    *(
        Language(name, TYPESCRIPT.grammar, TYPESCRIPT.queries, f".{name}", reader=f"components:{name}")
        for name in ("astro", "svelte", "vue")
    ),
    Language("python", "tree_sitter_python:language", "python", ".ipynb", reader="notebooks:read"),
    Language("graphql", "", "", ".graphql .graphqls .gql", reader="schemas.graphql:read"),
    Language("prisma", "", "", ".prisma", reader="schemas.prisma:read"),
    Language("protobuf", "", "", ".proto", reader="schemas.protobuf:read"),
    Language("sql", "", "", ".sql .ddl .pgsql .psql", reader="schemas.sql:read"),
)
SETTINGS = (
    Language(
        "json", "tree_sitter_json:language", "json", ".json .jsonc", ".babelrc .eslintrc", "mending:json"
    ),
    Language("toml", "tree_sitter_toml:language", "toml", ".toml", "Pipfile"),
    Language("yaml", "tree_sitter_yaml:language", "yaml", ".yaml .yml", reader="mending:yaml"),
)
"""They have outlines of their keys, but are not source: nothing in them is ranked or refers to code."""

HEAD_BYTES = 128
"""As much of a file's text as tells its language."""

_BY_EXTENSION = {extension: language for language in LANGUAGES for extension in language.extensions.split()}
_BY_FILE_NAME = {name: language for language in LANGUAGES for name in language.file_names.split()}
_BY_INTERPRETER = {name: language for language in LANGUAGES for name in language.interpreters.split()}
_SETTINGS = {key: each for each in SETTINGS for key in f"{each.extensions} {each.file_names}".split()}
_SHEBANG = re.compile(
    rb"#![ \t]*+(?:\S*/)?(?:env[ \t]++(?:(?:-\S*+|\w++=\S*+|npx)[ \t]++)*+)?([a-z][a-z-]*+)"
)

# Source without a grammar is ranked in windows of lines. Data, settings and lock files are not source.
_PLAIN_NAMES = (
    ".ada .adb .ads .asm .awk .bat .bzl .cbl .cl .clj .cljc .cljs .cmake .cmd .cob .coffee .cr .css .d .el "
    ".elm .erl .f .f90 .f95 .fish .fs .fsx .gd .glsl .gradle .groovy .hlsl .hrl .hs .hx .jl .less .lisp .m "
    ".metal .mk .ml .mli .mm .nim .nix .odin .pas .pl .pm .ps1 .psm1 .purs .pxd .pyx .r .rkt .s .sass .scm "
    ".scss .sol .sv .tcl .thrift .v .vala .vb .vhd .vhdl .vim .wgsl .y .zig makefile gnumakefile dockerfile "
    "jenkinsfile justfile cmakelists.txt"
)
_PLAIN_SOURCE = frozenset(_PLAIN_NAMES.split())
_TEMPLATE_NAMES = (
    ".cshtml .eex .ejs .erb .ftl .gohtml .gotmpl .haml .handlebars .hbs .heex .htm .html .j2 .jade .jbuilder "
    ".jinja .jinja2 .jsp .leex .liquid .mako .mjml .mustache .njk .pug .razor .slim .templ .tera .tmpl .tpl "
    ".twig .vm .xhtml"
)
_TEMPLATES = frozenset(_TEMPLATE_NAMES.split())
_COVERAGE_REPORT = re.compile(r"(?:^|/)(?:htmlcov|lcov-report)/")  # a copy of the source, as HTML
_TEMPLATE_FOLDER = re.compile(r"(?:^|/)templates/")

# Lines that tell a C++ header from a C one, which may well use `class` or `new` as a name.
_CPP_LINE = re.compile(
    rb"""\n[ \t]*+(?: (?:inline\ )?namespace\b[\w:\s]{0,200}+\{ | template\s*+< | using\ \w++[\ :]
                    | (?:enum\ )?class\s++\w++\s*+(?:[:{;]|final\b) | (?:public|protected|private):[ \t]*+\n
                    | (?:virtual|constexpr)\ \w | struct\ \w++\s*+: | [\w \t]{1,80}+(?<=\w)::\w )""",
    re.VERBOSE,
)
_FLOW_PRAGMA = re.compile(rb"(?://|\*) *@flow\b")
_PRAGMA_BYTES = 2000
_JSX_SCRIPT = re.compile(rb"""<script\b[^<>]{0,200}lang=["'][jt]sx""")


def is_code(path: str, head: bytes = b"") -> bool:
    name = path.rpartition("/")[2].lower()
    is_plain = name in _PLAIN_SOURCE or name[name.rfind(".") :] in _PLAIN_SOURCE
    return is_plain or bool(language_of(path) or _SHEBANG.match(head, 0, HEAD_BYTES))


def is_template(path: str) -> bool:
    """It is ranked as source without a grammar. HTML may yet be a document, which its text tells."""
    extension = path[path.rfind(".") :].lower()
    if extension in (".txt", ".xml"):
        return bool(_TEMPLATE_FOLDER.search(path))
    return extension in _TEMPLATES and not _COVERAGE_REPORT.search(path)


def language_of(path: str, head: bytes = b"") -> Language | None:
    """The language of a path written with "/": by its file name, or else by its text's `#!` line."""
    name = path.rpartition("/")[2]
    _, dot, ending = name.rpartition(".")
    extension = dot + ending
    named = _BY_FILE_NAME.get(name) or _BY_EXTENSION.get(extension) or _BY_EXTENSION.get(extension.lower())
    if named is None and (shebang := _SHEBANG.match(head, 0, HEAD_BYTES)):
        return _BY_INTERPRETER.get(shebang[1].decode())
    return named


def settings_format_of(path: str) -> Language | None:
    name = path.rpartition("/")[2]
    return _SETTINGS.get(name) or _SETTINGS.get(name[name.rfind(".") :].lower())


def dialect_of(language: Language, path: str, text: bytes, code: bytes) -> Language:
    """Some files need another grammar than their name says. `code` is what the reader left of the text."""
    if language.name == "vue" and _JSX_SCRIPT.search(text):
        return TSX
    if path.endswith(".h") and _CPP_LINE.search(b"\n" + code):
        return CPP
    # Flow's type annotations are nearly TypeScript's.
    return TSX if language is JAVASCRIPT and _FLOW_PRAGMA.search(code, 0, _PRAGMA_BYTES) else language
