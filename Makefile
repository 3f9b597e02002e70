PYTHON ?= python3
VENV := .venv
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)

.PHONY: demo test lint bench bench-registry replay replay-update replay-backport fuzz

demo: $(VENV)/.has-tool
	@sh examples/demo/run.sh

test: $(VENV)/.has-test
	$(VENV)/bin/pytest -n auto --dist loadfile $(ARGS)

lint: $(VENV)/.has-lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

bench: $(VENV)/.has-bench
	$(VENV)/bin/python benchmarks/run.py

bench-registry: $(VENV)/.has-tool
	$(VENV)/bin/python benchmarks/registry.py

replay: $(VENV)/.has-tool
	$(VENV)/bin/python benchmarks/replay.py $(ARGS)

replay-update: $(VENV)/.has-lint
	$(VENV)/bin/python benchmarks/replay_update.py $(ARGS)

replay-backport: $(VENV)/.has-tool
	$(VENV)/bin/python benchmarks/replay_backport.py $(ARGS)

SECONDS_EACH ?= 60
EXAMPLES ?= 1000
fuzz: $(VENV)/.has-fuzz $(VENV)/.has-test
	EXAMPLES=$(EXAMPLES) $(VENV)/bin/pytest -n auto --hypothesis-profile exploring tests/code/merge/test_laws.py
	for parser in pattern diff elf cache; do $(VENV)/bin/python tests/fuzz/run.py $$parser $(SECONDS_EACH) || exit; done

$(VENV)/bin/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-tool: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --editable .
	@touch $@

$(VENV)/.has-%: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --editable '.[$*]'
	@touch $@
