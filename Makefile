# `make bench` scores the built-in cascade on the starter set, and `make test` runs the project's tests.
# Each sets up .venv first. Choose another model or more options with: make bench MODEL=mymodel ARGS='--limit=1'

PYTHON ?= python3
MODEL ?= cascade
BIN := .venv/bin

.PHONY: bench test test-slow lint

bench: .venv/.installed-bench
	$(BIN)/spokenbench download models --model=$(MODEL) --datasets=uro/basic $(ARGS)
	$(BIN)/pytest bench/ --model=$(MODEL) --datasets=uro/basic -n 8 $(ARGS)

# Many tests wait for a download, a time limit or a process, so a third worker keeps two cores busy.
# The workers' models share those cores, so their threads must not spin while they wait.
PYTEST := OMP_WAIT_POLICY=PASSIVE OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 3 --dist=worksteal --timeout=600

test: .venv/.installed .venv-pipecat/.installed
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: .venv/.installed
	$(PYTEST) -m slow $(ARGS)

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.installed-bench: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[cascade]' $(PIP_ARGS)
	touch $@

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]' $(PIP_ARGS)
	touch $@ .venv/.installed-bench

# A real phone agent for the tests of `twilio:`. Pipecat needs older libraries than ours, so it lives apart.
.venv-pipecat/.installed: tests/support/pipecat-requirements.txt
	$(PYTHON) -m venv .venv-pipecat
	.venv-pipecat/bin/python -m pip install --quiet --no-compile --no-deps --requirement $<
	touch $@
