PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt
# On all cores, which pip cannot do. A few packages ship files that are not meant to compile.
COMPILE := PYTHONWARNINGS=ignore $(BIN)/python -m compileall -qq -j 0 .venv/lib src || true

TESTS := -m "not exhaustive"

.PHONY: demo serve test test-all pytest lint check-course lab bench bench-server bench-staff install

demo: install
	$(BIN)/mlcourse demo

serve: .venv/installed-serve
	$(BIN)/mlcourse demo --serve --port $(PORT)

test: .venv/installed-dev
	@$(MAKE) --no-print-directory --jobs 2 lint pytest

test-all: .venv/installed-dev
	@$(MAKE) --no-print-directory .venv/installed-torch
	@$(MAKE) --no-print-directory --jobs 3 lint check-course pytest TESTS="--cold --database both"

pytest: .venv/installed-dev
	$(BIN)/pytest -q -n 3 --dist worksteal $(TESTS)

# mypy gives way, and so fills the moments in which the tests leave a core idle.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	nice -n 19 $(BIN)/mypy

check-course: install
	$(BIN)/mlcourse release --check
	$(BIN)/mlcourse values
	$(BIN)/mlcourse audit --quick --strict

lab: install
	$(BIN)/mlcourse lab

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks

bench-server: .venv/installed-bench
	$(BIN)/python -m benchmarks.server

bench-staff: .venv/installed-serve
	$(BIN)/python -m benchmarks.staff_pages

install: .venv/installed

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "This needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv --clear .venv || (rm -rf .venv; false)

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv, which takes a minute or two."
	$(INSTALL) -e .
	$(COMPILE)
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv, which takes a minute or two."
	$(INSTALL) -e '.[$*]'
	$(COMPILE)
	touch $@ .venv/installed
