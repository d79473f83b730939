"""An evaluation's figures as text for a terminal."""

from collections.abc import Iterator

from textcat.evaluation.figures import Figures
from textcat.metrics.significance import SIGNIFICANT
from textcat.notices import plural
from textcat.report.tables import Cell, clip, draw_table, printable, width
from textcat.report.wording import (
    HEADLINE,
    advice_text,
    baseline_sentence,
    compared_metrics,
    further_metrics,
    overlap_sentence,
    p_text,
    scope_sentence,
    title,
    weakest,
)

MOST_CLASSES = 30
"""With more, only the weakest are listed."""
WEAKEST = 15
WIDEST_MATRIX = 110

Lines = list[str]


def evaluation_text(figures: Figures) -> str:
    sections = _cluster_sections(figures) if figures["task"] == "clusters" else _class_sections(figures)
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _class_sections(figures: Figures) -> Iterator[Lines]:
    yield [printable(scope_sentence(figures))]
    if "comparison" in figures:
        yield _comparison(figures)
        yield [f"The best row, {printable(figures['best'])}:"]
    yield _headline(figures) + ([overlap_sentence(figures)] if "training_overlap" in figures else [])
    if "comparison" not in figures:
        yield _per_class(figures)
        yield _confusion(figures)
        yield _automation(figures)
    if "baseline" in figures:
        yield [printable(baseline_sentence(figures["baseline"]))]


def _comparison(figures: Figures) -> Lines:
    metrics = compared_metrics(figures)
    rows = [
        [
            row["name"],
            *(f"{row[name]:.3f} ± {row['std'][name]:.3f}" for name in metrics),
            f"{row['seconds']:.2f}",
            "best" if row["best"] else p_text(row["p_value"]),
            "worse" if not row["best"] and row["p_value"] < SIGNIFICANT else "",
        ]
        for row in figures["comparison"]
    ]
    header = ["options", *metrics.values(), "seconds", "p", ""]
    note = f"Mean ± standard deviation over folds. Ranked by {header[1]}; p is for the gap to the best."
    return [*draw_table(header, rows, right=range(1, len(header) - 1), widest=200), "", note]


def _headline(figures: Figures) -> Lines:
    majority = figures["majority"]
    rows: list[list[Cell]] = [
        [heading, figures[name], "{:.3f} to {:.3f}".format(*figures["intervals"][name]), majority[name]]
        for name, heading in HEADLINE.items()
    ]
    rows += [[title(name), figures[name], None, None] for name in further_metrics(figures)]
    if figures["abstained"]:
        rows.append(["coverage", figures["coverage"], None, None])
        rows.append(["accuracy where answered", figures["answered_accuracy"], None, None])
    rows.append(["calibration error", figures["ece"], None, None])
    return draw_table(["", "score", "95% interval", f"majority ({clip(majority['label'], 24)})"], rows)


def _per_class(figures: Figures) -> Lines:
    classes, scores, note = figures["per_class"], ("precision", "recall", "f1"), []
    names = list(classes)
    if len(names) > MOST_CLASSES:
        note = [f"The {WEAKEST} weakest of {len(names):,} classes; --json and -o x.csv have them all."]
        names = weakest(figures, WEAKEST)
    rows = [[name, *(classes[name][each] for each in (*scores, "support"))] for name in names]
    rows += [
        [f"{how} average", *(figures[f"{how}_{each}"] for each in scores), None] for how in ("micro", "macro")
    ]
    return note + draw_table(["class", "precision", "recall", "F1", "documents"], rows, widest=48)


def _confusion(figures: Figures) -> Lines:
    names = list(figures["per_class"])
    if figures["task"] == "classes" and (
        matrix := _matrix("truth \\ predicted", figures["confusion"], names)
    ):
        return matrix
    rows = [list(pair.values()) for pair in figures["most_confused"]]
    return (
        ["Most confused:", *draw_table(["truth", "predicted", "documents"], rows, widest=40)] if rows else []
    )


def _automation(figures: Figures) -> Lines:
    rows: list[list[Cell]] = [
        [f"{each['target']:.0%}", advice_text(each), None, None]
        if each["min_score"] is None
        else [f"{each['target']:.0%}", advice_text(each), f"{each['coverage']:.1%}", each["documents"]]
        for each in figures["automation"]
    ]
    return draw_table(["for precision", "--min-score", "covers", "documents"], rows, right=range(4))


def _cluster_sections(figures: Figures) -> Iterator[Lines]:
    yield [scope_sentence(figures)]
    titles = {"nmi": "NMI", "ari": "ARI", "purity": "purity", "entropy": "entropy"}
    yield draw_table([], [[heading, figures[name]] for name, heading in titles.items()])
    table = figures["table"]
    classes = sorted({name for row in table.values() for name in row})
    yield _matrix("cluster \\ class", table, classes) or _main_classes(figures)


def _main_classes(figures: Figures) -> Lines:
    rows = []
    for name, cluster in figures["per_cluster"].items():
        largest = sorted(figures["table"][name].items(), key=lambda pair: -pair[1])
        spelled = ", ".join(f"{clip(label, 28)} {count:,}" for label, count in largest[:2])
        rest = f", {plural(len(largest) - 2, 'other')}" if len(largest) > 2 else ""
        rows.append([name, cluster["size"], cluster["purity"], spelled + rest])
    return draw_table(["cluster", "documents", "purity", "largest classes"], rows, widest=90)


def _matrix(corner: str, table: dict[str, dict[str, int]], columns: list[str]) -> Lines:
    """Draw a table of counts, or nothing if it would not fit a terminal."""
    if len(columns) > WIDEST_MATRIX // 8:
        return []
    rows: list[list[Cell]] = [
        [name, *(row.get(column, 0) for column in columns)] for name, row in table.items()
    ]
    lines = draw_table([corner, *columns], rows, widest=24)
    return lines if width(lines[0]) <= WIDEST_MATRIX else []
