"""The types of -t and -T, under the names that ripgrep knows them by."""

from collections.abc import Sequence

import click

Types = dict[str, list[str]]

# Each is the files with that extension.
_PLAIN = """
    aidl awk cabal csproj cshtml csv d dart dhall edn elm erb fish gleam go haml hbs hurl jl jsonl lean less
    log lua mojo nix pdf po pod purs qml rdoc robot rst svg swift tcl textile thrift twig txt vala vb
    vue wgsl zig
"""
# Names, then extensions, then whole names after a semicolon.
_OTHERS = """
    ada: adb ads
    asciidoc: adoc asc asciidoc
    asm: S asm s
    avro: avdl avpr avsc
    bat batch: bat
    bazel: BUILD bazel bazelrc bzl; BUILD MODULE.bazel WORKSPACE WORKSPACE.bazel WORKSPACE.bzlmod
    c: [chH] [chH].in cats
    clojure: clj cljc cljs cljx
    cmake: cmake; CMakeLists.txt
    cmd: bat cmd
    coffeescript: coffee
    config: cfg conf config ini
    container: ; *Containerfile* *Dockerfile*
    cpp: [ChH] [ChH].in [ch]pp [ch]pp.in [ch]xx [ch]xx.in cc cc.in hh hh.in inl
    crystal: cr ecr; Projectfile shard.yml
    cs csharp: cs
    css: css scss
    cuda: cu cuh
    cython: pxd pxi pyx
    devicetree: dts dtsi dtso
    diff: diff patch
    docker: ; *Dockerfile*
    dockercompose: ; docker-compose.*.yml docker-compose.yml
    dts: dts dtsi
    elisp: el
    elixir: eex ex exs heex leex livemd
    erlang: erl hrl
    fortran: F F77 F90 F95 f f77 f90 f95 pfo
    fsharp: fs fsi fsx
    gdscript: gd
    gn: gn gni
    gradle: gradle gradle.kts; gradle-wrapper.* gradle.properties gradlew gradlew.bat
    graphql: graphql graphqls
    groovy: gradle groovy
    h: h hh hpp
    haskell: c2hs cpphs hs hsc lhs
    hs: hs lhs
    html: ejs htm html
    java: java jsp jspx properties
    jinja: j2 jinja jinja2
    js: cjs js jsx mjs vue
    json: json sarif; composer.lock
    julia: jl
    jupyter: ipynb jpynb
    kconfig: ; Kconfig Kconfig.*
    kotlin: kt kts
    lisp: el jl lisp lsp sc scm
    llvm: ll
    lock: lock; package-lock.json
    m4: ac m4
    make: mak mk; Makefile.* [Gg][Nn][Uu]makefile{,.am,.in} [Mm]akefile{,.am,.in}
    man: [0-9][cEFMmpSx] [0-9lnpx]
    markdown md: markdown md mdown mdwn mdx mkd mkdn
    matlab: m
    meson: ; meson.build meson.options meson_options.txt
    minified: min.css min.html min.js
    msbuild: csproj fsproj proj props sln slnf targets vcxproj
    nim: nim nimble nimf nims
    objc: h m
    objcpp: h mm
    ocaml: ml mli mll mly
    org: org org_archive
    pascal: dpr inc lpr pas pp
    perl: PL perl pl plh plx pm t
    php: php php3 php4 php5 php7 php8 pht phtml
    proto protobuf: proto
    ps: cdxml ps1 ps1xml psd1 psm1
    py python: py pyi
    r: R Rmd Rnw r rmd rnw
    racket: rkt
    readme: ; *README README*
    ruby: gemspec rake rb rbw; .irbrc Gemfile Rakefile config.ru
    rust: rs
    sass: sass scss
    scala: sbt scala
    sh: bash bashrc csh cshrc env ksh kshrc sh tcsh zsh; .bash_{login,logout,profile} .profile .zsh{env,rc}
    solidity: sol
    sql: psql sql
    stylus: styl
    svelte: svelte svelte.ts
    tex: bib cls dtx ins ltx sty tex
    tf: terraform.lock.hcl terraformrc tf tf.json tfrc tfvars tfvars.json; terraform.rc
    toml: toml; Cargo.lock
    ts typescript: cts mts ts tsx
    typst: typ
    verilog: sv svh v vh
    vhdl: vhd vhdl
    vim vimscript: vim; {,.,_}{,g}vimrc
    xml: dtd rng sch xhtml xjb xml xml.dist xsd xsl xslt
    yacc: y
    yaml: yaml yml
    zsh: zsh; {,.}z{login,logout,profile,shenv,shrc}
"""


def types_after(steps: Sequence[tuple[str, str]]) -> Types:
    """Each type's globs, after the steps that are --type-add or --type-clear."""
    types = {name: [f"*.{name}"] for name in _PLAIN.split()}
    for row in _OTHERS.strip().splitlines():
        names, _, rest = row.partition(":")
        extensions, _, whole = rest.partition(";")
        types |= dict.fromkeys(names.split(), [f"*.{each}" for each in extensions.split()] + whole.split())
    for flag, value in steps:
        if flag == "--type-clear":
            types.pop(value, None)
        elif flag == "--type-add":
            name, _, glob = value.partition(":")
            if not (name.isalnum() and glob) or name == "all":
                raise click.UsageError(f"--type-add takes NAME:GLOB, such as 'web:*.html', not {value!r}.")
            included = glob.removeprefix("include:").split(",") if glob.startswith("include:") else []
            added = [each for other in included for each in _globs_of(types, other)] or [glob]
            types[name] = types.get(name, []) + added
    return types


def name_globs(steps: Sequence[tuple[str, str]]) -> list[str]:
    """The globs for a file's name that -t and -T come to. The last that matches decides."""
    types = types_after(steps) if steps else {}
    signs = {"--type": "", "--type-not": "!"}
    return [signs[flag] + glob for flag, name in steps if flag in signs for glob in _globs_of(types, name)]


def _globs_of(types: Types, name: str) -> list[str]:
    if name == "all":
        return [glob for globs in types.values() for glob in globs]
    if name in types:
        return types[name]
    holders = [other for other, globs in types.items() if f"*.{name}" in globs]
    remedy = f"Write -t {min(holders, key=len)}, or" if holders else "See --type-list, or write"
    raise click.UsageError(f"There is no file type {name!r}. {remedy} -g '*.{name}'.")
