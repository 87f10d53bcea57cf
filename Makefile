PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
PEER_PYTHON ?= python3.11
BIN := .venv/bin
IN_PARALLEL := --numprocesses 3 --dist loadfile --no-loadscope-reorder

.PHONY: run install test test-site lint bench peer lock

run: install  ## Start the application and a worker on this machine
	$(BIN)/python manage.py serve

install: .venv/installed  ## Create .venv and fetch MediaPipe's networks
	@$(BIN)/python -m compileall -q pipeline models reviewapp
	@$(BIN)/python manage.py fetch_networks

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

test: install
	$(BIN)/python -m pytest $(IN_PARALLEL)

test-site: install  ## The application's tests on PostgreSQL and Redis
	$(BIN)/python -m tests.on_servers $(IN_PARALLEL) tests/reviewapp $(ONLY)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install peer
	$(BIN)/python -m benchmarks

peer: .venv-peer/installed  ## MediaPipe itself, for the parity tests and the benchmarks

.venv-peer/installed:
	$(PEER_PYTHON) -m venv .venv-peer
	.venv-peer/bin/python -m pip install --quiet mediapipe==0.10.21
	touch $@

lock: .venv/installed  ## Pin pyproject.toml's dependencies in requirements.txt
	$(BIN)/python -m pip install --quiet uv
	sed -n '/^#/!q;p' requirements.txt > requirements.new
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version $(PYTHON_VERSION) \
		--constraint requirements.txt --no-header --no-annotate >> requirements.new
	mv requirements.new requirements.txt
