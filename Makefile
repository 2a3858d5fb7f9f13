PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

# Without its bytecode, torch takes ten seconds to import in every process.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-long lint format constraints

demo: $(INSTALLED)
	$(BIN)/hedgerow demo $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest $(ARGS)

test-long: $(INSTALLED)
	$(BIN)/pytest -m long $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# Pins what the tests run with. Add ARGS=--upgrade to move to the newest releases.
constraints: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--quiet --no-header --no-annotate --output-file constraints.txt $(ARGS)

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --python $(BIN)/python --constraints constraints.txt --editable '.[dev]'
	touch $@

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
