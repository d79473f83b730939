"""A model card as text for a terminal."""

from typing import Any

from textcat.notices import plural
from textcat.report.tables import clip, draw_table, printable
from textcat.report.wording import HEADLINE, advice_text

CANNOT_KNOW = (
    "Its accuracy cannot be known: too few of its labelled documents stand for the whole corpus. "
    "Label the random rows of a sheet from textcat sample."
)


def training_lines(card: dict[str, Any]) -> list[str]:
    """Say what the model was trained on."""
    pool = f" and {card['machine_labelled']:,} unlabelled" if card["machine_labelled"] else ""
    rows = [
        ["trained on", plural(card["documents"], "labelled document") + pool],
        ["fingerprint", card["fingerprint"][:16]],
        ["made by", f"textcat {card['textcat_version']}"],
    ]
    return draw_table([], rows, widest=200)


def held_out_lines(card: dict[str, Any], *, multilabel: bool, rules: bool) -> list[str]:
    """Give the estimate with its interval, the weakest classes and the --min-score."""
    if (figures := card["held_out"]) is None:
        return [CANNOT_KNOW]
    rows = [
        [title, "{:.3f} (95% interval {:.3f} to {:.3f})".format(figures[name], *figures["intervals"][name])]
        for name, title in HEADLINE.items()
        if multilabel or name != "micro_f1"
    ]
    if weakest := figures["weakest"]:
        rows.append(
            [
                "weakest (F1)",
                ", ".join(f"{clip(printable(name), 30)} {f1:.2f}" for name, f1 in weakest.items()),
            ]
        )
    advice = figures["automation"]
    if advice["min_score"] is None:
        text = (
            f"{advice['target']:.0%} precision "
            + "is " * (advice["more_documents"] is None)
            + advice_text(advice)
        )
    else:
        text = (
            f"{advice_text(advice)} for {advice['target']:.0%} precision; it covers {advice['coverage']:.0%}"
        )
    heading = f"On {plural(figures['documents'], 'held-out document')}{', without the rules' * rules}:"
    return [heading, *(f"  {line}" for line in draw_table([], [*rows, ["--min-score", text]], widest=250))]
