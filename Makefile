PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test test-slow test-combinations test-package test-real lint generate benchmark

demo: $(INSTALLED)
	rm -rf build/demo
	$(BIN)/gitopsgen demo build/demo

# Many tests start a process of ours. Under PYTHONDONTWRITEBYTECODE, each would compile the package again.
test: $(INSTALLED)
	$(BIN)/python -m compileall -q gitopsgen
	$(BIN)/pytest -n auto --dist worksteal

# Stories with a forge or with whole processes, and input at the size of each limit.
test-slow: $(INSTALLED)
	$(BIN)/pytest -n auto --dist worksteal -m "slow and not real"

# Every combination of a stack's criteria.
test-combinations: $(INSTALLED)
	$(BIN)/pytest -m combinations

# Builds a wheel, and installs it and the Git URL outside the checkout.
test-package: $(INSTALLED)
	$(BIN)/pytest -m packaging

# Needs Debian or Ubuntu, root, and micromamba.
test-real: $(INSTALLED)
	.ci/install-programs
	PATH="$$PATH:/usr/sbin:$(CURDIR)/.tools/bin" $(BIN)/pytest -m real

# Prints the table of docs/reference/performance.md. It takes a few minutes, and needs an idle machine.
benchmark: $(INSTALLED)
	@$(BIN)/python -m benchmarks.run

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/gitopsgen validate
	$(BIN)/gitopsgen render --check

# Everything in the repository that follows from the code.
generate: $(INSTALLED)
	$(BIN)/python -m tools.declaration_schema > schemas/cluster.schema.json
	$(BIN)/python -m tools.fleet_schema > schemas/fleet.schema.json
	$(BIN)/python -m tools.declaration_reference > docs/reference/declaration.md
	$(BIN)/python -m gitopsgen.commands.init.workflows
	$(BIN)/python -m tests.support.example_scans
	$(BIN)/gitopsgen render

$(INSTALLED): pyproject.toml
	@echo "Installing gitopsgen and its development tools into .venv. The first time, this takes a few minutes."
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
