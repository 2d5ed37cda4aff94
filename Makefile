VERSION := $(shell cat .python-version)
CONDA ?= $(firstword $(shell for name in micromamba mamba conda; do command -v $$name || true; done))
IS_SUPPORTED = -c 'import sys; sys.exit(sys.version.split(".")[:2] != "$(VERSION)".split("."))'
BIN = .venv/bin
INSTALL ?= $(BIN)/pip install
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
		"gensim=4.4.0=py$(subst .,,$(VERSION))*"
	dirname "$$(find "$$PWD/.venv/gensim" -type d -path '*/site-packages/gensim')" \
		> "$$($(BIN)/python $(SITE_PACKAGES))/gensim.pth"

# The XL-Lexeme authors' package, for the parity test and the benchmarks.
peers: .peers/installed

# With the first Python of the right version: the one named as PYTHON=..., one on the PATH, uv's, or a new one from conda-forge.
.venv/created: .python-version
	@for python in $(PYTHON) python$(VERSION) python3 python "$$(uv python find $(VERSION) 2>/dev/null)" .python/bin/python; do \
		if "$$python" $(IS_SUPPORTED) 2>/dev/null; then exec "$$python" -m venv --clear .venv; fi; \
	done; \
	if [ -z "$(CONDA)" ]; then \
		echo "This needs Python $(VERSION), the newest that Dagster runs on. Install it from python.org, with uv (uv python install $(VERSION)), or install micromamba; then run this again."; \
		exit 1; \
	fi; \
	echo "No Python $(VERSION) was found, so one is taken from conda-forge into .python/."; \
	$(CONDA) create --quiet --yes --prefix "$$PWD/.python" --override-channels -c conda-forge "python=$(VERSION)" && \
	.python/bin/python -m venv --clear .venv
	touch $@

.venv/installed: .venv/created pyproject.toml constraints.txt
	$(INSTALL) --quiet -c constraints.txt -e .
	$(if $(CONDA),-$(MAKE) gensim)
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --quiet -c constraints.txt -e ".[dev]"
	touch $@

# It borrows PyTorch and the other large libraries from .venv.
.peers/installed: benchmarks/peers/requirements.txt .venv/installed
	$(BIN)/python -m venv --clear .peers
	.peers/bin/pip install --quiet --no-deps -r $<
	$(BIN)/python $(SITE_PACKAGES) > "$$(.peers/bin/python $(SITE_PACKAGES))/borrowed.pth"
	touch $@
