"""Whole exports of other tools. Each text holds words of the topics that it is labelled with."""

from pathlib import Path

import pytest
from corpus_helpers import read

CASES = Path(__file__).parents[2] / "cases"
TOPICS = {
    "billing": {"invoice", "refund", "charge", "payment", "card", "receipt", "price", "overcharged"},
    "login": {"password", "signin", "access", "locked", "username", "reset", "account", "code"},
    "shipping": {"parcel", "late", "courier", "depot", "box", "tracking", "address", "delivery"},
}


def topics_of(text, names=TOPICS):
    return {name for name, words in zip(names, TOPICS.values(), strict=True) if words & set(text.split())}


@pytest.mark.parametrize(
    ("file", "options", "names"),
    [
        ("multi-hot-vectors.csv", {}, "012"),
        ("multi-hot-vectors.jsonl", {}, "012"),
        ("numpy-int-list-cells.csv", {}, "012"),
        ("one-column-per-label.csv", {"label_column": "billing..shipping"}, TOPICS),
        ("jira-repeated-labels.csv", {}, TOPICS),
        ("doccano-hash-joined.csv", {"label_separator": "#"}, TOPICS),
        ("label-studio-choices.csv", {}, TOPICS),
        ("label-studio-min.json", {}, TOPICS),
    ],
)
def test_each_document_has_the_labels_of_its_words(file, options, names):
    documents = read(CASES / file, **options)
    assert len(documents) == 30
    assert [set(labels) for _, labels, _ in documents] == [topics_of(text, names) for *_, text in documents]


def test_prodigys_rejected_labels_are_not_learned():
    labelled = [each for each in read(CASES / "prodigy-rejected-answers.jsonl") if each[1]]
    assert len(labelled) == 6 and all(set(labels) == topics_of(text) for _, labels, text in labelled)


def test_a_gmail_export_is_labelled_by_its_header():
    mails = read(CASES / "takeout-gmail-labels.mbox", label_column="X-Gmail-Labels")
    assert len(mails) == 12 and all(set(labels) & set(TOPICS) == topics_of(text) for _, labels, text in mails)
