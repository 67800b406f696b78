PYTHON ?= python3
PORT ?= 8001
BIN = .venv/bin
PYTEST = $(BIN)/pytest --numprocesses auto --dist loadfile
PYODIDE = pyodide@$(shell $(PYTHON) -c "import json; print(json.load(open('datasette_evals/publish/runtime.json'))['version'])")

.PHONY: demo test test-slow lint docs runtime benchmark

demo: .venv/installed
	$(BIN)/python -m examples.demo demo
	@echo "Open http://127.0.0.1:$(PORT)/ (Ctrl-C stops the server)"
	$(BIN)/datasette demo/results.db demo/samples.db -m demo/metadata.yaml --template-dir templates --port $(PORT)

# tests/slow.py says which tests are slow. Tests that TESTS names all run, slow or not.
test: .venv/with-test
	$(PYTEST) $(or $(TESTS),-m 'not slow')

test-slow: .venv/with-test
	$(PYTEST) -m slow

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rewrites the tables that the docs take from the code.
docs: .venv/with-test
	$(BIN)/cog -r -I . docs/*.md

# The copy of Pyodide from which the static site's tests and benchmark answer the CDN's URLs.
runtime:
	npm install --silent --no-save --prefix .tools $(PYODIDE)

# Each side has an environment of its own, as a user's would be.
benchmark: runtime
	$(PYTHON) -m venv .benchmark/ours
	.benchmark/ours/bin/pip install --quiet '.[parquet]' playwright
	$(PYTHON) -m venv .benchmark/peer
	.benchmark/peer/bin/pip install --quiet deepeval==4.3.1 sqlite-utils datasette
	.benchmark/ours/bin/python -m benchmarks --peer-python .benchmark/peer/bin/python \
		--runtime .tools/node_modules/pyodide $(OPTIONS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/with-%: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
