PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo ui test lint peers

demo: .venv/installed
	$(BIN)/lsc run demo

ui: .venv/installed
	$(BIN)/lsc ui

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The XL-Lexeme authors' package, for the parity test and the benchmarks.
peers: .peers/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

.peers/installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .peers
	.peers/bin/pip install --quiet -r $<
	touch $@
