BIN := .venv/bin
INSTALLED := .venv/.installed

# DGL has wheels for Python 3.11 and 3.12 only.
SUITABLE := import sys; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)))
PYTHON ?= $(shell for p in python3 python3.12 python3.11; do $$p -c '$(SUITABLE)' 2>/dev/null && echo $$p && break; done)

DEMO ?= runs/demo
DEMO_ROOMS ?= 60
DEMO_PRESET ?= small
DEMO_PRETRAIN_STEPS ?= 450
DEMO_FINETUNE_STEPS ?= 700

# A run cannot change its settings, so other settings get other folders.
PRETRAINED := $(DEMO)/$(DEMO_PRESET)-$(DEMO_ROOMS)-rooms/pretrained-$(DEMO_PRETRAIN_STEPS)
FINETUNED := $(DEMO)/$(DEMO_PRESET)-$(DEMO_ROOMS)-rooms/finetuned-$(DEMO_PRETRAIN_STEPS)-$(DEMO_FINETUNE_STEPS)

.PHONY: help install subgraphs demo test test-install lint bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-13s %s\n", $$1, $$2}' Makefile

install: $(INSTALLED) ## Create .venv with both packages and the checks

$(INSTALLED): constraints.txt requirements-dev.txt $(wildcard packages/*/pyproject.toml)
	@test -n "$(PYTHON)" || { echo "ToLL needs Python 3.11 or 3.12. Install one, or name it: make PYTHON=/path/to/python"; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -r requirements-dev.txt
	@touch $@

subgraphs: $(INSTALLED) ## Build shards from workspace.toml's sources, or from SCANNET=... SCANNETPP=...
	$(BIN)/toll-data build $(if $(SCANNET),"$(SCANNET)") $(if $(SCANNETPP),"$(SCANNETPP)")

demo: $(INSTALLED) ## Go from synthetic rooms to a scene graph and a report, in runs/demo
	$(BIN)/toll-data synth $(DEMO)/rooms --rooms $(DEMO_ROOMS)
	$(BIN)/toll-data build $(DEMO)/rooms --out $(DEMO)/data
	$(BIN)/toll-data build-3dssg $(DEMO)/rooms/3rscan --out $(DEMO)/data/3dssg
	$(BIN)/toll-data inspect $(DEMO)/data --html $(DEMO)/subgraphs.html
	$(BIN)/toll-model pretrain --shards $(DEMO)/data --preset $(DEMO_PRESET) --steps $(DEMO_PRETRAIN_STEPS) --out $(PRETRAINED)
	$(BIN)/toll-model recover $(PRETRAINED) --shards $(DEMO)/data --html $(DEMO)/recovered-layouts.html
	$(BIN)/toll-model finetune --shards $(DEMO)/data/3dssg --pretrained $(PRETRAINED) --steps $(DEMO_FINETUNE_STEPS) --out $(FINETUNED)
	$(BIN)/toll-model cluster $(PRETRAINED) --shards $(DEMO)/data/3dssg --html $(DEMO)/clusters.html
	$(BIN)/toll-model predict $(FINETUNED) $(DEMO)/rooms/3rscan/$$(tail -n 1 $(DEMO)/rooms/3rscan/3DSSG_subset/validation_scans.txt) \
		--out $(DEMO)/graph.json --html $(DEMO)/scene-graph.html
	$(BIN)/toll-model evaluate $(FINETUNED) --shards $(DEMO)/data/3dssg
	@$(BIN)/toll-model report $(PRETRAINED) $(FINETUNED) --html $(DEMO)/report.html \
		$(foreach page,scene-graph subgraphs recovered-layouts clusters,--link $(DEMO)/$(page).html)

test: $(INSTALLED) ## Run the tests
	$(BIN)/pytest -q --numprocesses 2

test-install: $(INSTALLED) ## Install into a clean environment and run it there: FROM=wheels or FROM=git
	$(BIN)/python tests/install/check.py $(or $(FROM),wheels)

bench: $(INSTALLED) ## Measure speed; ARGS=--help lists the choices
	$(BIN)/python -m tests.benchmarks $(ARGS)

lint: $(INSTALLED) ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
