PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
RUNNABLE := $(VENV)/.runnable
INSTALLED := $(VENV)/.installed

.PHONY: run demo install tool test test-models e2e lint format wheel docs snapshots

run: $(RUNNABLE)
	@$(BIN)/mind

demo: $(RUNNABLE)
	@$(BIN)/mind demo

install: $(INSTALLED)

# Puts `mind` on the path, by `uv tool install` or else `pipx install`.
tool: | $(BIN)/pip
	@$(BIN)/python .make/install.py tool

test: $(INSTALLED)
	$(BIN)/pytest -n auto

# Redraws the console's snapshots, after a change that is meant to show.
snapshots: $(INSTALLED)
	$(BIN)/pytest tests/screens/test_snapshots.py --snapshot-update

# Downloads the embedding and NLI models.
test-models: $(INSTALLED)
	$(BIN)/pytest -m model

# Needs npm: installs Claude Code, Codex and Gemini CLI into .e2e/ and runs them against a mock model.
e2e: $(INSTALLED)
	$(BIN)/python -m tests.e2e.real_clients
	$(BIN)/pytest -m e2e

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED)
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

wheel: $(INSTALLED)
	rm -rf build dist
	$(BIN)/python -m build --wheel

docs: $(INSTALLED)
	$(BIN)/python docs/commands.py
	$(BIN)/python docs/keys.py
	$(BIN)/python docs/screenshots.py

$(RUNNABLE): pyproject.toml constraints.txt | $(BIN)/pip
	@$(BIN)/python .make/install.py run
	@touch $@

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	@$(BIN)/python .make/install.py dev
	@touch $(RUNNABLE) $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Mind needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
