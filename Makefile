PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# Other people's data, for the benchmark: a folder that holds the collection `mazurkas` and more.
COLLECTIONS ?= ../shared/data

.PHONY: run setup test test-all test-oldest lint bench lock

run: $(READY)
	$(BIN)/snakemake

setup: $(READY)

test: $(READY)
	$(BIN)/pytest -n logical --dist worksteal -m "not slow"

test-all: test
	$(BIN)/pytest -n logical --dist worksteal -m slow

# Checks the lower bounds in pyproject.toml.
test-oldest: $(READY)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/oldest
	$(BIN)/uv pip install --quiet --python .venv/oldest/bin/python --resolution lowest-direct \
		-e ".[audio]" "pytest>=8" "hypothesis>=6.100"
	NUMBA_CACHE_DIR=$(CURDIR)/.venv/oldest/numba .venv/oldest/bin/pytest \
		tests/cli tests/pipeline/test_engine.py tests/reading/test_reported.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow

bench: $(READY)
	$(BIN)/python -m benchmarks.speed $(COLLECTIONS) $(PARTS)

lock: $(READY)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate pyproject.toml --output-file requirements.lock

$(READY): pyproject.toml requirements.lock
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.lock uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode \
		-c requirements.lock -e ".[audio,dev]"
	$(BIN)/python -m compileall -q src
	touch $@
