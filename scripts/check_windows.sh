#!/usr/bin/env bash
# Runs `kartoteka verify` and the tests on Windows Python under Wine, on x64 Linux.
#
#     scripts/check_windows.sh WORK_FOLDER [PYTEST_ARGUMENT...]
#
# The work folder keeps the set-up between runs. With arguments for pytest, only pytest runs.
set -euo pipefail

python_version=3.13

fail() {
    echo "check_windows: $1" >&2
    exit 2
}

need() {
    command -v "$1" >/dev/null || fail "$1 is missing. $2"
}

# Windows Python cannot use a Unix terminal or file as a standard stream, so all three are pipes.
windows() {
    : | wine "$@" 2>&1 | cat
}

install_python() {
    rm -rf "$work/python" "$work/venv" "$work/installed"
    micromamba create --quiet --yes --prefix "$work/python" --platform win-64 --channel conda-forge \
        "python=$python_version"

    # Wine 8 lacks what these two call: WMI's queries, and CopyFile2.
    rm "$work/python/DLLs/_wmi.pyd"
    echo "import _winapi; del _winapi.CopyFile2" >"$work/python/Lib/sitecustomize.py"

    # It also lacks this library, from which every extension written in Rust takes its random numbers.
    windows wineboot --init
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$work/bcryptprimitives.def"
    x86_64-w64-mingw32-gcc -shared -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" \
        "$work/bcryptprimitives.def"

    windows "$work/python/python.exe" -m venv "Z:$work/venv"
    cp "$work"/python/{ucrtbase,vcruntime140}.dll "$work/venv/Scripts"
    touch "$work/has-python-$python_version"
}

# Wheels are fetched from outside, so that nothing under Wine needs the network. Windows pip installs them.
install_project() {
    printf 'hatchling\neditables\n' |
        .venv/bin/uv pip compile --quiet pyproject.toml - --extra test --only-binary :all: \
            --python-platform x86_64-pc-windows-msvc --python-version "$python_version" >"$work/requirements.txt"
    .venv/bin/python -m pip download --quiet --no-deps --only-binary :all: --platform win_amd64 \
        --python-version "$python_version" --requirement "$work/requirements.txt" --dest "$work/wheels"
    local install=("$python" -m pip install --quiet --disable-pip-version-check --no-index --no-deps)
    windows "${install[@]}" --find-links "Z:$work/wheels" --requirement "Z:$work/requirements.txt"
    windows "${install[@]}" --no-build-isolation --editable .
    echo "$wanted" >"$work/installed"
}

verify() {
    rm -rf "$work/verify"
    mkdir -p "$work/verify/project"
    cp -R corpus kartoteka "$work/verify/project"
    WIN_PD_OVERRIDE_LOCAL_APPDATA="Z:$work/verify/data" windows "$work/venv/Scripts/kartoteka.exe" verify \
        --role editor --toolsets all --root "Z:$work/verify/project"
}

[[ $# -gt 0 && $1 != -* ]] || fail "usage: $0 WORK_FOLDER [PYTEST_ARGUMENT...]"
need wine "On Debian, install wine and wine64."
need x86_64-w64-mingw32-gcc "On Debian, install gcc-mingw-w64-x86-64-win32."
need micromamba "It fetches conda-forge's Windows build of Python."
mkdir -p "$1"
work=$(realpath "$1")
shift
cd "$(dirname "$0")/.."

python=$work/venv/Scripts/python.exe
# Nothing may open a dialog: neither Mono's and Gecko's installers nor the debugger of a crashed worker.
export WINEPREFIX=$work/prefix WINEDEBUG=-all WINEDLLOVERRIDES="mscoree=;mshtml=;winedbg.exe=;ucrtbase=n,b"
unset PYTHONDONTWRITEBYTECODE

[[ -x .venv/bin/uv ]] || make .venv/has-dev
[[ -e $work/has-python-$python_version ]] || install_python
wanted="$PWD $(cksum <pyproject.toml)"
[[ -e $work/installed && $(<"$work/installed") == "$wanted" ]] || install_project

# Each `stat` would ask the mount manager for its volume's number, which makes the tests three times slower.
WINEDLLOVERRIDES+=";mountmgr.sys="
wineserver --wait

[[ $# -gt 0 ]] || verify
windows "$python" -m pytest --quiet -ra "$@"
