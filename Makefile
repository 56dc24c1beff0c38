PYTHON ?= python3
SEEDS ?= 2000
VENV := .tools/python$(shell $(PYTHON) -c 'import sys; print("%d.%d" % sys.version_info[:2])')
LINT := .tools/lint
# Tests scan and signal processes, so where Linux allows it they get a pid namespace of their own.
UNSHARE := unshare --pid --fork --kill-child --mount-proc
ISOLATED := $(shell for user in '' --map-current-user; do \
	$(UNSHARE) $$user true 2>/dev/null && echo $(UNSHARE) $$user && break; done)
# The shell stays as pid 1 of the namespace, to reap orphans.
APART := $(ISOLATED) sh -c '"$$@"; exit $$?' sh

.PHONY: test test-bazel soak gates bench lint demo screenshot

test: $(VENV)/ready
	PATH="$$PATH:$(CURDIR)/$(LINT)/bin:$(CURDIR)/$(VENV)/bin" $(APART) $(VENV)/bin/python -m pytest -q -rs -n auto $(ARGS)

test-bazel:
	BAZEL="$(BAZEL)" $(MAKE) test ARGS="-m bazel"

soak:
	SWEEPKIT_SOAK=$(SEEDS) $(MAKE) test ARGS="-m exhaustive"

gates: $(VENV)/ready
	$(APART) $(VENV)/bin/python tests/gates.py

bench:
	$(APART) sh benchmarks/all.sh $(PYTHON) "$(BAZEL)" "$(ONLY)"

demo:
	@$(APART) $(PYTHON) demo/demo.py $(if $(ISOLATED),--isolated)

screenshot: $(VENV)/ready
	$(APART) $(PYTHON) demo/demo.py $(CURDIR)/$(VENV)/bin/python $(CURDIR)/demo/screenshot.py $(CURDIR)/docs/sweep.png

lint: $(LINT)/ready
	$(LINT)/bin/ruff check .
	$(LINT)/bin/ruff format --check .
	$(LINT)/bin/mypy

$(VENV)/ready: requirements-test.txt
	$(PYTHON) tests/make_venv.py $(VENV) $<
	touch $@

$(LINT)/ready: requirements-lint.txt
	$(PYTHON) tests/make_venv.py $(LINT) $<
	touch $@
