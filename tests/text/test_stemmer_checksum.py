"""A file notices a stemmer that gives other forms than the one that made it."""

import pickle
from dataclasses import replace

import pytest

import textcat
from textcat.data.recipe import Recipe
from textcat.errors import InputError
from textcat.options.text import TextOptions
from textcat.text import terms

TEXTS, LABELS = ["baking bread", "baking cakes", "sailing ships", "sailing boats"], ["a", "a", "b", "b"]


@pytest.fixture
def upgrade(monkeypatch):
    """Install a release of each library that passes every form through `change`."""

    def install(change):
        for name in "_snowball", "_lemmatizer":
            make = getattr(terms, name)
            monkeypatch.setattr(
                terms,
                name,
                lambda language, make=make: lambda words: list(map(change, make(language)(words))),
            )
        terms.stemmer_checksum.cache_clear()

    yield install
    terms.stemmer_checksum.cache_clear()


@pytest.mark.parametrize(("stemmer", "library"), [("snowball", "PyStemmer"), ("lemma", "simplemma")])
def test_a_model_passes_the_same_forms_and_refuses_others(stemmer, library, upgrade):
    sent = pickle.dumps(textcat.train(TEXTS, LABELS, stemmer=stemmer))  # as to a Dask worker
    upgrade(str)
    assert pickle.loads(sent).predict(["baking"]) == ["a"]
    upgrade(lambda form: "bak" if form.startswith("bak") else form)
    with pytest.raises(InputError, match=f"{library} gives other forms of English words"):
        pickle.loads(sent).predict(["baking"])


def test_preprocessed_input_must_come_from_the_same_forms():
    text = TextOptions("english", other_languages="none", stemmer_checksum="1")
    ours = Recipe.from_state(Recipe("textbook", text).state(), "model")
    ours.check_input(Recipe("textbook", text), "terms", "model")
    with pytest.raises(InputError, match="terms and model were made by releases of the stemmer"):
        ours.check_input(Recipe("textbook", replace(text, stemmer_checksum="2")), "terms", "model")


def test_the_probe_words_are_those_that_saved_files_were_checked_by(monkeypatch):
    monkeypatch.setattr(terms, "make_stemmer", lambda *_: list)
    assert terms.stemmer_checksum.__wrapped__("snowball", "english") == "94a6e333"
