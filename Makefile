PYTHON_VERSION := $(shell tr -d '[:space:]' < .python-version)
BIN := .venv/bin
VENV := .venv/python-$(PYTHON_VERSION)
HAS_VERSION := -c 'import sys; sys.exit("%d.%d" % sys.version_info[:2] != "$(PYTHON_VERSION)")'

# The interpreters to try, in order. PYTHON=PATH names one.
PYTHONS = $(if $(PYTHON),"$(PYTHON)",python$(PYTHON_VERSION) python3 python \
	"$$(uv python find $(PYTHON_VERSION) 2>/dev/null)")

.PHONY: demo test lint priors

demo: .venv/installed
	$(BIN)/crowdlens demo -o demo

test: .venv/installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist loadfile $(PYTEST_ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The prerequisite of both installs. It rebuilds a .venv that has another Python version.
$(VENV):
	@$(BIN)/python $(HAS_VERSION) 2>/dev/null && exit 0; \
	for python in $(PYTHONS); do \
		if "$$python" $(HAS_VERSION) 2>/dev/null; then \
			base=$$("$$python" -c 'import os, sys; print(os.path.realpath(sys.executable))'); \
			exec "$$base" -m venv --clear .venv; \
		fi; \
	done; \
	echo "Install Python $(PYTHON_VERSION) from python.org, or pass its path: make PYTHON=PATH" >&2; \
	exit 1
	@touch $@

.venv/installed: pyproject.toml $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@ .venv/installed

# Refit the presets' priors. DATA holds the real files; see CONTRIBUTING.md.
DATA ?= ../shared/data
CALIBRATE = $(BIN)/crowdlens votes calibrate -o src/crowdlens/votes/presets/fitted/$(1).toml \
	--rules $(1) $(DATA)/votes/$(2)

priors: .venv/installed
	$(call CALIBRATE,dwts,2026_MCM_Problem_C_Data.csv) --evidence $(DATA)/votes/dwts_announced.csv
	$(call CALIBRATE,strictly,strictly_21.csv)
	$(call CALIBRATE,x-factor,x_factor_5_9.csv)
	$(call CALIBRATE,eurovision,eurovision_2016_2018.csv)
