PYTHON ?= python3.15
BIN := .venv/bin
DEMO := outputs/demo/$(shell date +%Y-%m-%d_%H-%M-%S)

.PHONY: setup demo test

setup: .venv/.installed
	-$(BIN)/python -m ivcds.scoring.wordnet

# uv installs the same packages as pip, several times as fast.
.venv/.installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade uv
	$(BIN)/uv pip install --quiet --system-certs --compile-bytecode --python $(BIN)/python --editable '.[dev,rl,sweeps]'
	touch $@

demo: setup
	$(BIN)/ivcds train experiment=demo hydra.run.dir=$(DEMO)/train
	$(BIN)/ivcds simulate run=$(DEMO)/train data=sample dialogues=100 assistant.faults=0.2 hydra.run.dir=$(DEMO)/simulate

test: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile
