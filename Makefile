PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test check format bench lock

setup: .venv/.ready

.venv/.ready: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --requirements requirements.txt --editable .
	touch $@

node_modules: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	touch $@

demo: setup
	$(BIN)/confiqure demo $(ARGS)

test: setup
	$(BIN)/pytest $(ARGS)

check: setup node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent check

format: setup node_modules
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .
	npm run --silent format

bench: setup
	$(BIN)/python -m bench $(CASES) $(ARGS)

lock:
	$(BIN)/uv pip compile --quiet --universal --all-extras --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --output-file requirements.txt
