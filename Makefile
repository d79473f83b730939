# Each target makes its own environment in $(VENV). `make PYTHON=python3.14 test` picks the interpreter.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-floors test-bounds lint bench bench-encoders reference clean

demo: $(VENV)/.run
	@rm -rf demo && mkdir demo
	$(BIN)/textcat split sample_corpus --train demo/train --test demo/test -v
	$(BIN)/textcat preprocess demo/train -o demo/clean -v
	$(BIN)/textcat vectorize demo/clean -o demo/train.npz -v
	$(BIN)/textcat train demo/train.npz -o demo/model.joblib
	$(BIN)/textcat predict demo/model.joblib demo/test --explain -o demo/predictions.tsv -v
	head -n 4 demo/predictions.tsv
	$(BIN)/textcat evaluate demo/predictions.tsv
	$(BIN)/textcat cluster sample_corpus --save-model demo/clusters.joblib -o demo/clusters.tsv -q
	$(BIN)/textcat inspect demo/clusters.joblib
	$(BIN)/textcat evaluate demo/clusters.tsv

test: $(VENV)/.dev
	$(BIN)/pytest -q -n auto --dist loadfile

# The kernels, our file formats and the text stage, on the lowest versions that pyproject.toml allows.
test-floors: $(VENV)/.floors
	$(VENV)/floors/bin/pytest -q -n auto --dist loadfile tests/runtime/test_kernels.py tests/io/formats tests/text

# The packages that have kernels, with every index checked.
test-bounds: $(VENV)/.dev
	TEXTCAT_CHECK_BOUNDS=1 $(BIN)/pytest -q -n auto --dist loadfile \
		$(addprefix tests/,data numeric text features classify cluster)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# BENCH passes further options, as in BENCH="--only imdb --repeat 3". Without it, the encoders' cases follow.
bench: $(VENV)/.bench
	$(if $(DATA),,$(error give the folder of corpora: make bench DATA=DIR))
	$(BIN)/python -m benchmarks --data "$(DATA)" $(BENCH)
	$(if $(BENCH),,$(MAKE) bench-encoders)

bench-encoders: $(VENV)/.bench $(VENV)/.peers
	$(if $(DATA),,$(error give the folder of corpora: make bench-encoders DATA=DIR))
	$(BIN)/python -m benchmarks.encoders --data "$(DATA)" --peers $(VENV)/peers/bin/python $(BENCH)

reference: $(VENV)/.dev
	$(BIN)/python docs/make_reference.py > docs/reference/commands.md
	$(BIN)/python docs/make_signatures.py
	$(BIN)/python docs/examples.py

clean:
	rm -rf $(VENV) build demo dist *.egg-info

$(VENV)/.run: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/.dev: $(VENV)/.run
	$(BIN)/python -m pip install -q -e ".[dev]"
	touch $@

$(VENV)/.floors: pyproject.toml .ci/floors.py
	$(PYTHON) -m venv $(VENV)/floors
	$(PYTHON) .ci/floors.py > $(VENV)/floors/constraints.txt
	$(VENV)/floors/bin/python -m pip install -q -c $(VENV)/floors/constraints.txt -e ".[dev]"
	touch $@

$(VENV)/.bench: $(VENV)/.run benchmarks/requirements.txt
	$(BIN)/python -m pip install -q -e ".[encoder]" -r benchmarks/requirements.txt
	@# These are system packages. Where they cannot be installed, the benchmark skips their cases and says so.
	-[ "$$(id -u)" != 0 ] || { apt-get update -qq && apt-get install -y -qq fasttext fortunes fortunes-de fortunes-ru; }
	touch $@

$(VENV)/.peers: benchmarks/requirements-encoders.txt
	$(PYTHON) -m venv $(VENV)/peers
	$(VENV)/peers/bin/python -m pip install -q -r $<
	touch $@
