PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo quick test lint lint-web web web-types accuracy

demo: $(VENV)/.installed
	$(BIN)/citewell ask "How long is the notice period?" --docs examples/docs

quick: $(VENV)/.installed-dev
	$(BIN)/pytest --numprocesses 2 -m "not slow"

test: $(VENV)/.installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder --ignore tests/services/test_ollama.py
	$(BIN)/pytest tests/services/test_ollama.py  # alone, since Ollama crawls on cores that it must share

# Every figure of docs/benchmarks.md on how often citewell is right, except those that need a chat model.
# With -j2 -O, two parts run at once.
ACCURACY := answers left-out calibration ablations grounding reuse tutor_notes retrieval files
CACHED = $(DATA) --cache $(OUTPUTS)
OUTPUTS ?= .benchmarks/outputs.db

accuracy: $(ACCURACY:%=accuracy-%)

accuracy-%: $(VENV)/.installed-dev
	@test -d "$(DATA)" || { echo "Name the folder of the sets, as in: make accuracy DATA=FOLDER" >&2; exit 2; }
	@mkdir -p .benchmarks
	$(BIN)/python benchmarks/$(or $(RUN_$*),$*.py $(CACHED))

RUN_left-out = fit_answers.py $(CACHED) --dry-run
RUN_tutor_notes = tutor_notes.py $(DATA)
RUN_retrieval = retrieval.py $(DATA)
RUN_files = files.py $(DATA)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

lint-web: web-types
	cd web && npm run --silent lint && npm run --silent check-export

# Builds the web app into the package.
web: web-types
	cd web && npm run --silent build

# Made anew each time and not committed, so the app is always checked against today's API.
web-types: web/node_modules $(VENV)/.installed
	mkdir -p web/generated
	$(BIN)/python web/scripts/openapi.py >web/generated/openapi.json
	$(BIN)/python web/scripts/remedies.py >web/generated/remedies.json
	cd web && npm run --silent types

web/node_modules: web/package-lock.json
	cd web && npm ci --silent
	touch $@

$(VENV)/.installed: pyproject.toml
	@echo "Installing into $(VENV). This takes a minute or two."
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --prefer-binary --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --upgrade "pip>=25.1"
	$(BIN)/pip install --quiet --prefer-binary --group dev
	@for extra in mcp ocr postgres oidc,s3,sftp,webdav; do \
		$(BIN)/pip install --quiet --prefer-binary --editable ".[$$extra]" && continue; \
		echo "The extra $$extra cannot be installed here. Its tests will skip or, in CI, fail."; \
	done
	touch $@
