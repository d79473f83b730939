"""What `train` holds out, to calibrate and to tune, has no near-copy among what it learns from."""

import csv
from pathlib import Path

import textcat

RETWEETS = Path(__file__).parent.parent / "cases" / "retweet-near-duplicates.csv"


def test_near_copies_with_meaningless_labels_give_no_confidence():
    texts, labels = zip(*list(csv.reader(RETWEETS.read_text().splitlines()))[1:], strict=True)
    model = textcat.train(texts[:120], labels[:120])
    scores = [max(each.values()) for each in model.scores(texts[120:])]
    assert sum(scores) / len(scores) < 0.6
