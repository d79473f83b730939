"""A check for drift as text for a terminal, as a sheet to label, and as a page."""

from textcat.evaluation.figures import Figures
from textcat.notices import plural
from textcat.report.evaluation_tables import Sheet
from textcat.report.tables import Cell, draw_table, printable, start_of
from textcat.tasks.drift import FEWEST_JUDGED, Drift

TITLES = {"familiar": "familiar", "estimated_accuracy": "estimated accuracy"}
MOST_CLASSES, MOST_ON_PAGE = 10, 500
EXAMPLES = 3


def drift_text(drift: Drift) -> str:
    figures = drift.figures
    sections = [[printable(verdict(figures))]]
    if figures["documents"]:
        sections += [_headline(figures), *_topics(drift), _shares(figures)]
    return "\n\n".join("\n".join(lines) for lines in sections) + "\n"


def drift_sheet(drift: Drift) -> Sheet:
    """List the new topics' documents with an empty column of labels, for `train` once it is filled."""
    pairs = zip(drift.topics, drift.figures["new_topics"], strict=True)
    return Sheet(
        ["id", "new_topic", "label", *(["text"] if drift.texts else [])],
        [
            [id, number, "", *drift.texts[row : row + 1]]
            for number, (topic, figures) in enumerate(pairs, 1)
            for row, id in zip(topic.rows.tolist(), figures["ids"], strict=True)
        ],
    )


def drift_page(drift: Drift) -> bytes:
    from textcat.report.page import render

    figures = drift.figures
    return render(
        "drift.html",
        drift=drift,
        figures=figures,
        verdict=verdict(figures),
        titles=TITLES,
        examples=EXAMPLES,
        classes=_most_changed(figures, MOST_ON_PAGE),
        widest=max(max(each.values()) for each in figures["class_shares"].values()) or 1,
    )


def verdict(figures: Figures) -> str:
    documents, topics = plural(figures["documents"], "document"), figures["new_topics"]
    if figures["too_small"]:
        return f"A batch of {documents} is too small to judge; that takes {FEWEST_JUDGED}."
    if not topics:
        return f"No new topic in {documents}."
    return (
        f"{plural(len(topics), 'new topic')}, with {sum(each['size'] for each in topics):,} of {documents}."
    )


def _headline(figures: Figures) -> list[str]:
    rows: list[list[Cell]] = [
        [title, "unknown", None, None]
        if figures[name] is None
        else [
            title,
            figures[name],
            "{:.3f} to {:.3f}".format(*figures["intervals"][name]),
            figures["in_training"][name],
        ]
        for name, title in TITLES.items()
    ]
    return draw_table(["", "now", "95% interval", "in training"], rows)


def _topics(drift: Drift) -> list[list[str]]:
    sections = []
    for number, (topic, figures) in enumerate(zip(drift.topics, drift.figures["new_topics"], strict=True), 1):
        lines = [
            f"New topic {number}, {plural(figures['size'], 'document')}: {printable(', '.join(topic.words))}"
        ]
        rows = zip(figures["ids"][:EXAMPLES], topic.rows.tolist(), strict=False)
        examples = [[id, start_of(drift.texts[row], 70) if drift.texts else ""] for id, row in rows]
        sections.append(lines + [f"  {line}" for line in draw_table([], examples, widest=72)])
    return sections


def _shares(figures: Figures) -> list[str]:
    shares, names = figures["class_shares"], _most_changed(figures, MOST_CLASSES)
    rows = [[name, f"{shares[name]['then']:.1%}", f"{shares[name]['now']:.1%}"] for name in names]
    note = [f"The {len(names)} most changed of {len(shares):,} classes; --json has them all."]
    return note * (len(names) < len(shares)) + draw_table(
        ["class", "then", "now"], rows, right=(1, 2), widest=48
    )


def _most_changed(figures: Figures, most: int) -> list[str]:
    shares = figures["class_shares"]
    return sorted(shares, key=lambda name: -abs(shares[name]["now"] - shares[name]["then"]))[:most]
