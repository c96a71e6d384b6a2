PYTHON ?= python3.15
BIN := .venv/bin

.PHONY: setup demo test

setup: .venv/.installed
	-$(BIN)/python -m ivcds.scoring.wordnet

# uv installs the same packages as pip, several times as fast.
.venv/.installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade uv
	$(BIN)/uv pip install --quiet --system-certs --compile-bytecode --python $(BIN)/python --editable '.[dev,rl]'
	touch $@

demo: setup
	$(BIN)/ivcds train experiment=demo

test: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest
