BIN := .venv/bin
INSTALLED := .venv/.installed

# DGL has wheels for Python 3.11 and 3.12 only.
SUITABLE := import sys; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)))
PYTHON ?= $(shell for p in python3 python3.12 python3.11; do $$p -c '$(SUITABLE)' 2>/dev/null && echo $$p && break; done)

.PHONY: help install subgraphs demo test lint

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "  make %-10s %s\n", $$1, $$2}' Makefile

install: $(INSTALLED) ## Create .venv with both packages and the checks

$(INSTALLED): constraints.txt requirements-dev.txt $(wildcard packages/*/pyproject.toml)
	@test -n "$(PYTHON)" || { echo "ToLL needs Python 3.11 or 3.12. Install one, or name it: make PYTHON=/path/to/python"; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -r requirements-dev.txt
	@touch $@

subgraphs: $(INSTALLED) ## Build shards from workspace.toml's sources, or from SCANNET=... SCANNETPP=...
	$(BIN)/toll-data build $(if $(SCANNET),"$(SCANNET)") $(if $(SCANNETPP),"$(SCANNETPP)")

test: $(INSTALLED) ## Run the tests
	$(BIN)/pytest -q

lint: $(INSTALLED) ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
