PYTHON ?= python3
BIN := .venv/bin
ARGS ?= model=svm data=german

.PHONY: run test test-team benchmarks

run: .venv/installed
	$(BIN)/python -m src.run $(ARGS)

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

# Dask and PostgreSQL. The tests start their own servers, and need PostgreSQL's programs.
test-team: .venv/installed-team
	$(BIN)/pytest -m team tests/test_team.py

benchmarks: .venv/installed
	$(BIN)/python -m benchmarks $(NAMES)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade "pip>=25.1"
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --group dev
	touch $@

.venv/installed-team: .venv/installed-dev
	$(BIN)/pip install --quiet --editable ".[dask,postgres]"
	touch $@
