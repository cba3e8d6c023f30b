# Each target creates .venv and installs what it needs. PYTHON chooses the interpreter.

ifeq ($(OS),Windows_NT)
PYTHON ?= python
VENV_PYTHON := .venv/Scripts/python.exe
else
SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))
# The system's python3 is often older than one installed beside it.
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python3.14 python; do \
	$$name -c '$(SUPPORTED)' 2>/dev/null && echo $$name && break; done)
VENV_PYTHON := .venv/bin/python
UV ?= $(shell command -v uv)
endif
# uv is several times faster than pip. `make UV=` leaves it out.
ifeq ($(UV),)
INSTALL := $(VENV_PYTHON) -m pip install --quiet --disable-pip-version-check --editable
else
INSTALL := "$(UV)" pip install --quiet --python $(VENV_PYTHON) --compile-bytecode --editable
endif
TOUCH := $(VENV_PYTHON) -c "import pathlib, sys; [pathlib.Path(name).touch() for name in sys.argv[1:]]"

.PHONY: demo test lint install

demo: .venv/has-runtime
	$(VENV_PYTHON) scripts/demo.py

# Tests start many processes, which must not each compile the source where bytecode is not cached.
test: .venv/has-test
	@$(VENV_PYTHON) -m compileall -q kartoteka indexer server
	$(VENV_PYTHON) -m pytest --quiet --numprocesses auto --maxprocesses 8 --dist worksteal $(ARGS)

lint: .venv/has-dev
	$(VENV_PYTHON) -m ruff check .
	$(VENV_PYTHON) -m ruff format --check .
	$(VENV_PYTHON) -m mypy
	$(dir $(VENV_PYTHON))lint-imports --no-cache

install: .venv/has-runtime

# A marker is written last, so a step that was interrupted runs again.
.venv/has-pip:
	$(if $(PYTHON),,$(error No Python from 3.11 to 3.14 was found. Install one, or run make PYTHON=/path/to/python))
	$(PYTHON) -m venv .venv
	@$(TOUCH) $@

.venv/has-runtime: pyproject.toml | .venv/has-pip
	$(INSTALL) .
	@$(TOUCH) $@

.venv/has-test: pyproject.toml | .venv/has-pip
	$(INSTALL) ".[test]"
	@$(TOUCH) .venv/has-runtime $@

.venv/has-dev: pyproject.toml | .venv/has-pip
	$(INSTALL) ".[dev]"
	@$(TOUCH) .venv/has-runtime .venv/has-test $@
