# Every target sets up .venv first. Python 3.11 to 3.14 is all that they need, but for test-rerank.
PYTHON ?= python3
VENV ?= .venv
REPO ?= .
ISSUE ?= examples/issue.md

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
AXE := 4.14.1
PINS := pyproject.toml constraints.txt

.PHONY: demo test lint test-rerank docs

# The shell expands REPO and ISSUE, so that they may hold spaces and quotes.
export REPO ISSUE
demo: $(VENV)/.product
	$(BIN)/wherefix locate --executor ray --workers 2 --repo "$$REPO" -- "$$ISSUE"

test: $(VENV)/.dev $(VENV)/axe.min.js
	$(BIN)/pytest -n 2

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Compiles llama.cpp, which takes a C++ compiler and several minutes, and downloads a small model.
test-rerank: $(VENV)/.rerank
	$(BIN)/pytest -m rerank

docs: $(VENV)/.product
	$(BIN)/python -m tests.wherefix.cli.reference

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "Python 3.11 to 3.14 is needed: set PYTHON=")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.product: $(VENV)/.created $(PINS)
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.dev: $(VENV)/.created $(PINS)
	$(INSTALL) --editable '.[dev]'
	@touch $@ $(VENV)/.product

$(VENV)/.rerank: $(VENV)/.dev
	$(INSTALL) --editable '.[dev,rerank,rerank-test]'
	@touch $@

# The pages' accessibility tests are skipped without it.
$(VENV)/axe.min.js: $(VENV)/.created
	if command -v npm >/dev/null; then cd $(VENV) && npm pack --silent axe-core@$(AXE) >/dev/null && \
		tar -xzmf axe-core-$(AXE).tgz --strip-components=1 package/axe.min.js; fi
