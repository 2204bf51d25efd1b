PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALL := "$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable
export PATH := $(BIN):$(PATH)

.PHONY: demo test validate notebook reproduce lint docs site-check export refresh bench install-check

demo: .venv/.run
	@"$(BIN)/gainbook" demo

test: .venv/.dev
	OPENBLAS_NUM_THREADS=1 "$(BIN)/pytest" --numprocesses auto --maxprocesses 8

validate: .venv/.dev
	OPENBLAS_NUM_THREADS=1 "$(BIN)/pytest" validation --numprocesses auto --maxprocesses 8 -rP

notebook: .venv/.dev
	$(INSTALL) ".[dev]" jupyterlab
	"$(BIN)/jupyter-lab" nbs/index.ipynb

reproduce: .venv/.dev
	"$(BIN)/python" tools/reproduce.py reproduced

lint: .venv/.dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy" --strict

# Without this guard nbdev would try to install Quarto as root.
docs: .venv/.dev
	@command -v quarto >/dev/null || { echo "make docs needs Quarto on PATH: see quarto.org"; exit 1; }
	rm -rf _proc
	"$(BIN)/nbdev_docs"
	"$(BIN)/python" tools/finish_site.py _docs

site-check: .venv/.dev
	OPENBLAS_NUM_THREADS=1 "$(BIN)/pytest" browser --numprocesses auto --maxprocesses 8

export: .venv/.dev
	"$(BIN)/nbdev_export"
	"$(BIN)/python" tools/reference.py

refresh: .venv/.dev
	"$(BIN)/python" tools/nb.py run
	"$(BIN)/python" tools/reference.py

bench: .venv/.dev
	"$(BIN)/python" benchmarks/run.py $(BENCH)

install-check:
	PYTHON="$(PYTHON)" bash tools/install-check.sh

.venv/.run: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/.dev: .venv/.run
	$(INSTALL) ".[dev]"
	touch $@
