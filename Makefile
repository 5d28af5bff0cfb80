PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# On Linux each test process, and the benchmarks, get a screen of their own. Elsewhere the tests
# would fight over the one keyboard, so they take turns.
ifeq ($(shell uname),Linux)
SCREEN := xvfb-run -a -s "-screen 0 1920x1080x24" env QT_QPA_PLATFORM=xcb
PYTEST := QT_QPA_PLATFORM=xcb $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal
else
PYTEST := $(BIN)/pytest
endif

.PHONY: run setup test lint bench platforms bytecode

run: setup
	$(BIN)/cppn-explorer

setup: .venv/run.stamp bytecode
	@sh scripts/system_packages.sh run

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint bytecode
	@sh scripts/system_packages.sh test
	$(PYTEST)

# One part alone: make bench ONLY=shapes
bench: .venv/dev.stamp bytecode
	@sh scripts/system_packages.sh test
	$(SCREEN) $(BIN)/python -m tests.benchmarks $(ONLY)

# As pip does for a wheel. Where Python is told to write none, each process would take 0.5 s longer.
bytecode: | $(BIN)/pip
	@$(BIN)/python -m compileall -q engine explorer resources widgets

# Asks the package index whether every platform has wheels of everything.
platforms: | $(BIN)/pip
	$(BIN)/pip install --quiet uv
	$(BIN)/python scripts/check_platforms.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' || \
		{ echo "CPPN Explorer needs Python 3.14: make PYTHON=/path/to/python3.14"; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || sh scripts/system_packages.sh venv
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/dev.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	@touch $@ .venv/run.stamp
