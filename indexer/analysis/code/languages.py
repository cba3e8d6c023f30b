"""The languages that have symbols. To add one, give it an entry here and a file in `queries/`."""

import re
from typing import NamedTuple


class Language(NamedTuple):
    name: str
    grammar: str  # module:function, from the grammar's wheel
    queries: str  # files in queries/; where two patterns define one name, the earlier wins
    extensions: str
    file_names: str = ""
    preprocessed: bool = False  # by C's preprocessor


CPP = Language(
    "cpp",
    "tree_sitter_cpp:language",
    "cpp c",
    ".cc .cpp .cxx .c++ .C .hh .hpp .hxx .h++ .H .inl .ipp .tcc .tpp .cu .cuh .ino",
    preprocessed=True,
)
JAVASCRIPT = Language(
    "javascript", "tree_sitter_javascript:language", "javascript ecmascript jsx", ".js .jsx .mjs .cjs"
)
TSX = Language("tsx", "tree_sitter_typescript:language_tsx", "typescript ecmascript jsx", ".tsx")
LANGUAGES = (
    # A .h file is listed as C; its text decides whether it is parsed as C++.
    Language("c", "tree_sitter_c:language", "c", ".c .h", preprocessed=True),
    CPP,
    Language("csharp", "tree_sitter_c_sharp:language", "csharp", ".cs .csx"),
    Language("go", "tree_sitter_go:language", "go", ".go"),
    Language("java", "tree_sitter_java:language", "java", ".java"),
    JAVASCRIPT,
    Language("kotlin", "tree_sitter_kotlin:language", "kotlin", ".kt .kts"),
    Language("php", "tree_sitter_php:language_php", "php", ".php .phtml"),
    Language("python", "tree_sitter_python:language", "python", ".py .pyi .pyw", "SConstruct SConscript"),
    Language(
        "ruby",
        "tree_sitter_ruby:language",
        "ruby",
        ".rb .rake .gemspec .ru",
        "Rakefile Gemfile Guardfile Podfile Vagrantfile",
    ),
    Language("rust", "tree_sitter_rust:language", "rust", ".rs"),
    Language(
        "shell",
        "tree_sitter_bash:language",
        "shell",
        ".sh .bash .ksh .zsh",
        ".bashrc .bash_profile .bash_aliases .profile .zshrc PKGBUILD",
    ),
    TSX,
    Language(
        "typescript", "tree_sitter_typescript:language_typescript", "typescript ecmascript", ".ts .mts .cts"
    ),
)

_BY_EXTENSION = {extension: language for language in LANGUAGES for extension in language.extensions.split()}
_BY_FILE_NAME = {name: language for language in LANGUAGES for name in language.file_names.split()}

# Source without a grammar is ranked in windows of lines. Data, settings and lock files are not source.
_PLAIN_NAMES = (
    ".ada .adb .ads .asm .astro .awk .bat .bzl .cbl .cl .clj .cljc .cljs .cmake .cmd .cob .coffee .cr .css "
    ".d .dart .el .elm .erl .ex .exs .f .f90 .f95 .fish .fs .fsx .gd .glsl .gradle .graphql .groovy .hcl "
    ".hlsl .hrl .hs .hx .jl .less .lisp .lua .m .metal .mk .ml .mli .mm .nim .nix .odin .pas .pl .pm .proto "
    ".ps1 .psm1 .purs .pxd .pyx .r .rkt .s .sass .sc .scala .scm .scss .sol .sql .sv .svelte .swift .tcl .tf "
    ".thrift .v .vala .vb .vhd .vhdl .vim .vue .wgsl .y .zig "
    "makefile gnumakefile dockerfile jenkinsfile justfile cmakelists.txt"
)
_PLAIN_SOURCE = frozenset(_PLAIN_NAMES.split())

# Lines that tell a C++ header from a C one, which may well use `class` or `new` as a name.
_CPP_LINE = re.compile(
    rb"""\n[ \t]*+(?: (?:inline\ )?namespace\b[\w:\s]{0,200}+\{ | template\s*+< | using\ \w++[\ :]
                    | (?:enum\ )?class\s++\w++\s*+(?:[:{;]|final\b) | (?:public|protected|private):[ \t]*+\n
                    | (?:virtual|constexpr)\ \w | struct\ \w++\s*+: | [\w \t]{1,80}+(?<=\w)::\w )""",
    re.VERBOSE,
)
_FLOW_PRAGMA = re.compile(rb"(?://|\*) *@flow\b")
_PRAGMA_BYTES = 2000


def is_code(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return bool(language_of(path)) or name in _PLAIN_SOURCE or name[name.rfind(".") :] in _PLAIN_SOURCE


def language_of(path: str) -> Language | None:
    """The language of a path written with "/", by its file name alone."""
    name = path.rpartition("/")[2]
    _, dot, ending = name.rpartition(".")
    extension = dot + ending
    return _BY_FILE_NAME.get(name) or _BY_EXTENSION.get(extension) or _BY_EXTENSION.get(extension.lower())


def dialect_of(language: Language, path: str, code: bytes) -> Language:
    """Some files' text needs another grammar than their name says."""
    if path.endswith(".h") and _CPP_LINE.search(b"\n" + code):
        return CPP
    # Flow's type annotations are nearly TypeScript's.
    return TSX if language is JAVASCRIPT and _FLOW_PRAGMA.search(code, 0, _PRAGMA_BYTES) else language
