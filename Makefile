PYTHON ?= python3
VENV ?= .venv
DEMO := man/examples/demo
export PATH := $(abspath $(VENV))/bin:$(PATH)
# Without bytecode, every command would compile its modules anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint bench

demo: $(VENV)/has-runy
	$(VENV)/bin/runy -C $(DEMO) up --wait
	@$(VENV)/bin/runy -C $(DEMO) ps
	@echo
	@echo "Open $$($(VENV)/bin/runy -C $(DEMO) get port.web.status.url), and edit $(DEMO)/src/index.txt."
	@echo "Stop it with: $(VENV)/bin/runy -C $(DEMO) down"

test: $(VENV)/has-test
	$(VENV)/bin/pytest -n 4 $(TESTS)

lint: $(VENV)/has-lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

bench: $(VENV)/has-runy
	$(VENV)/bin/python -m tests.bench $(BENCH)

$(VENV)/has-runy: pyproject.toml $(wildcard bin/*)
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --editable .
	@touch $@

$(VENV)/has-%: $(VENV)/has-runy
	$(VENV)/bin/pip install --quiet --editable '.[$*]'
	@touch $@
