PYTHON ?= python$(shell cat .python-version)
CONDA ?= $(firstword $(shell for name in micromamba mamba conda; do command -v $$name || true; done))
BIN = .venv/bin
SITE_PACKAGES = -c 'import sysconfig; print(sysconfig.get_path("purelib"))'

.PHONY: demo ui test lint gensim peers

demo: .venv/installed
	$(BIN)/lsc run demo

ui: .venv/installed
	$(BIN)/lsc ui

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# PyPI has no gensim that builds on this Python, but conda-forge has.
gensim: | .venv/created
	@test -n "$(CONDA)" || { echo "This needs micromamba, mamba or conda. Install one of them."; exit 1; }
	rm -rf .venv/gensim
	$(CONDA) create --quiet --yes --prefix "$$PWD/.venv/gensim" --override-channels -c conda-forge --no-deps \
		"gensim=4.4.0=py$(subst .,,$(shell cat .python-version))*"
	dirname "$$(find "$$PWD/.venv/gensim" -type d -path '*/site-packages/gensim')" \
		> "$$($(BIN)/python $(SITE_PACKAGES))/gensim.pth"

# The XL-Lexeme authors' package, for the parity test and the benchmarks.
peers: .peers/installed

.venv/created: .python-version
	@command -v $(PYTHON) >/dev/null || { echo "This needs $(PYTHON), the newest that Dagster runs on. Install it, or name it: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv --clear .venv
	touch $@

.venv/installed: .venv/created pyproject.toml constraints.txt
	$(BIN)/pip install --quiet -c constraints.txt -e .
	$(if $(CONDA),-$(MAKE) gensim)
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

# It borrows PyTorch and the other large libraries from .venv.
.peers/installed: benchmarks/peers/requirements.txt .venv/installed
	$(PYTHON) -m venv --clear .peers
	.peers/bin/pip install --quiet --no-deps -r $<
	$(BIN)/python $(SITE_PACKAGES) > "$$(.peers/bin/python $(SITE_PACKAGES))/borrowed.pth"
	touch $@
