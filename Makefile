PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test benchmarks

demo: .venv/base
	$(BIN)/fleetsim bench meuth --controllers nearest,earliest,matching,rebalance --out results/demo --overwrite

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist loadfile

benchmarks: .venv/dev
	$(BIN)/python benchmarks/run.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/base
