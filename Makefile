PYTHON ?= python3
BIN := .venv/bin
REROLL := $(BIN)/python -P -m reroll
NAMES := $(sort $(basename $(notdir $(wildcard configs/*.yaml))))

# What a user types reaches the command through the environment, so it needs no quoting.
export REROLL_ASSIGN := $(value ASSIGN)
export REROLL_SEED := $(value SEED)
export REROLL_AUTHOR := $(value AUTHOR)
export REROLL_ROSTER := $(value ROSTER)
export REROLL_SUBMISSIONS := $(value SUBMISSIONS)
unexport ASSIGN SEED AUTHOR ROSTER SUBMISSIONS
SEEDED := $(if $(REROLL_SEED),--seed "$$REROLL_SEED")
OPTIONS = $(SEEDED) $(if $(REROLL_AUTHOR),--set "author=$$REROLL_AUTHOR") $(ARGS)

.PHONY: help report reports preview watch sweep class grade test test-all lint bench samples pins assignment user developer

help:
	@echo 'make report ASSIGN=chuck   build reports/chuck.pdf; also SEED=7|random AUTHOR="Name" ARGS="..."'
	@echo 'make reports               build them all: $(NAMES)'
	@echo 'make preview ASSIGN=chuck  show it in the browser, updated at every save'
	@echo 'make watch ASSIGN=chuck    rebuild on every save'
	@echo 'make sweep ASSIGN=chuck    check the report under 1,000 seeds'
	@echo 'make class ASSIGN=chuck ROSTER=roster.csv   build a report for each student'
	@echo 'make grade ASSIGN=chuck ROSTER=roster.csv SUBMISSIONS=all.zip   draft the marks'
	@echo 'make test                  run the quick tests'
	@echo 'make test-all              run the slow ones too'
	@echo 'make lint                  run ruff and mypy'
	@echo 'make bench                 time reroll against R Markdown and Quarto'
	@echo 'make samples               rebuild reports/samples/, the README picture and the schema'
	@echo 'make pins                  pin the dependencies afresh'

report: assignment user
	@$(REROLL) build "$$REROLL_ASSIGN" $(OPTIONS)

reports: user
	@for name in $(NAMES); do $(REROLL) build "$$name" $(OPTIONS) || exit; done

preview: assignment user
	@$(REROLL) preview "$$REROLL_ASSIGN" $(OPTIONS)

watch: assignment user
	@$(REROLL) watch "$$REROLL_ASSIGN" $(OPTIONS)

sweep: assignment user
	@$(REROLL) sweep "$$REROLL_ASSIGN" $(ARGS)

class: assignment user
	@test -n "$$REROLL_ROSTER" || { echo 'Name the roster: make class ASSIGN=chuck ROSTER=roster.csv' >&2; exit 2; }
	@$(REROLL) batch "$$REROLL_ASSIGN" --roster "$$REROLL_ROSTER" $(SEEDED) $(ARGS)

grade: assignment user
	@test -n "$$REROLL_ROSTER" && test -n "$$REROLL_SUBMISSIONS" || \
		{ echo 'Name both: make grade ASSIGN=chuck ROSTER=roster.csv SUBMISSIONS=all.zip' >&2; exit 2; }
	@$(REROLL) grade "$$REROLL_ASSIGN" "$$REROLL_SUBMISSIONS" --roster "$$REROLL_ROSTER" $(SEEDED) $(ARGS)

test: developer
	$(BIN)/python -m pytest -n auto --dist worksteal -m "not slow" $(ARGS)

test-all: developer
	$(BIN)/python -m pytest -n auto --dist worksteal $(ARGS)

lint: developer
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict --platform linux --cache-dir .mypy_cache/linux
	$(BIN)/mypy --strict --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --strict --platform darwin --cache-dir .mypy_cache/darwin

bench: developer
	@$(BIN)/python tests/benchmarks/bench.py $(ARGS)

samples: user
	@$(BIN)/python scripts/samples.py

# One version of each library for every Python, so that a seed has one answer.
PIN := uv pip compile --quiet --universal --fork-strategy fewest --python-version 3.11 --no-header --no-annotate pyproject.toml
pins:
	$(PIN) -o requirements.txt
	$(PIN) --extra cluster --group dev -c requirements.txt -o requirements-dev.txt

assignment:
	@test -f "configs/$$REROLL_ASSIGN.yaml" || test -f "$$REROLL_ASSIGN" || \
		{ echo 'Set ASSIGN to one of: $(NAMES)' >&2; exit 2; }

user:
	@$(PYTHON) scripts/set_up.py requirements.txt

developer:
	@$(PYTHON) scripts/set_up.py requirements-dev.txt
