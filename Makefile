PYTHON ?= python3
PORT ?= 8000
DEMO_DIR ?= .demo

INSTALL = .venv/bin/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint pins

demo: .venv/installed
	.venv/bin/foldlock serve --demo --port $(PORT) --data-dir $(DEMO_DIR)

test: .venv/installed-dev
	.venv/bin/pytest --numprocesses auto --dist worksteal $(ARGS)

lint: .venv/installed-dev
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/lint-imports
	.venv/bin/mypy
	.venv/bin/python manage.py makemigrations --check --dry-run --settings tests.settings

# Needs uv. Keeps the present pins where it can; ARGS=--upgrade moves them on.
pins:
	uv pip compile --quiet --universal --all-extras --no-annotate --no-header \
		--output-file constraints.txt pyproject.toml $(ARGS)

.venv/bin/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("Foldlock needs Python 3.15 or later. Try: make PYTHON=python3.15")'
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	test -x .venv/bin/pip || .venv/bin/python -m ensurepip --default-pip

.venv/installed: pyproject.toml constraints.txt | .venv/bin/pip
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | .venv/bin/pip
	$(INSTALL) --editable '.[dev]'
	touch .venv/installed $@
