# PYTHON is the interpreter that builds .venv. In a conda environment made from environment.yml,
# pass BIN=$CONDA_PREFIX/bin to use that instead.
PYTHON ?= python3
BIN ?= .venv/bin
PROFILE ?= quick
READY := $(if $(filter .venv/bin,$(BIN)),.venv/ready)

export PATH := $(abspath $(BIN)):$(PATH)
export MLC_CACHE ?= $(CURDIR)/build/cache
ifdef MLC_DATA
override MLC_DATA := $(abspath $(MLC_DATA))
export MLC_DATA
endif

.PHONY: setup reproduce test lint unit nbval refresh results lab book browse benchmark

setup: $(READY)

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

reproduce: setup
	$(BIN)/python -m mlc reproduce --profile $(PROFILE) $(if $(PARAMETERS),--parameters '$(PARAMETERS)') $(ONLY)

test: lint unit nbval browse

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

unit: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --ignore tests/site

nbval: setup
	$(BIN)/pytest -q --nbval --nbval-current-env --nbval-sanitize-with notebooks/sanitize.cfg \
		--nbval-cell-timeout 600 notebooks/$(ONLY)*.ipynb

refresh: setup
	$(BIN)/python notebooks/refresh.py notebooks/$(ONLY)*.ipynb

# Run the full profile and store its tables, figures and verdicts with the notebooks.
results: setup
	rm -rf build/full/stored
	$(MAKE) reproduce PROFILE=full
	mkdir -p build/full/stored notebooks/results
	for name in $$(ls build/full/stored); do rm -rf notebooks/results/$$name; done
	cp -R build/full/stored/. notebooks/results

lab: setup
	$(BIN)/jupyter lab --notebook-dir . --LabApp.app_settings_dir=docs/jupyterlab notebooks/00_start_here.ipynb

book: setup
	$(BIN)/sphinx-build -q --fail-on-warning --conf-dir docs --doctree-dir build/doctrees . build/site
	cp build/site/README.html build/site/index.html

browse: book
	$(BIN)/pytest -q -rs tests/site

benchmark: setup
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[benchmark]"
	for name in $(or $(ONLY),default everyday startup cores accuracy misses scale neighbours wide dense star subspace tracking reading); do \
		$(BIN)/python benchmarks/$$name.py || exit; done
