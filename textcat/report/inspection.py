"""What `inspect` found and what `vectorize` made, as text for a terminal."""

from textcat.data.recipe import Recipe
from textcat.errors import UsageError
from textcat.features.space import Fitted
from textcat.model.models import ClusterModel
from textcat.options.spec import spell
from textcat.report.card import held_out_lines, training_lines
from textcat.report.tables import Layout, draw_table, printable
from textcat.tasks.inspect import Facts

_SIZES = (
    "documents",
    "unlabelled",
    "no_label_fits",
    "words",
    "distinct_words",
    "columns",
    "values",
    "threshold",
    "encoder_share",
)
_MOST_DOCUMENTS, _MOST_TERMS = 40, 200


def render(facts: Facts, opened: object) -> str:
    sizes = [(key.replace("_", " "), facts[key]) for key in _SIZES if facts.get(key)]
    lines = [
        facts["kind"].capitalize(),
        *(f"  {name:<16}{value:,.{3 * (type(value) is float)}f}" for name, value in sizes),
    ]
    if language := facts.get("language"):
        lines.append(f"  {'language':<16}{language}")
    if encoder := facts.get("encoder"):
        lines += [
            f"  {'encoder' if key == 'name' else key:<16}{printable(value)}"
            for key, value in encoder.items()
            if value
        ]
    if facts["recipe"]:
        settings = Recipe.from_state(facts["recipe"], "").settings()
        chosen = [
            spell(o, v)
            for o, v in settings.items()
            if v != o.default or o.name in ("tf", "idf", "norm", "classifier")
        ]
        lines += ["", "Recipe", "  " + printable(" ".join(chosen))]
    if card := facts.get("card"):
        figures = held_out_lines(card, multilabel=facts["multilabel"], rules=bool(facts["rules"]))
        lines += ["", "Card", *(f"  {line}" for line in training_lines(card) + figures)]
    if facts.get("rules"):
        lines += ["", "Rules", *(f"  {printable(line)}" for line in facts["rules"].splitlines())]
    if isinstance(opened, ClusterModel):
        from textcat.report.clusters import render_summary

        lines += ["", render_summary(opened.scorer.summary)]
    elif facts["kind"] == "model":
        lines += _term_table("class", facts["top_terms"])
    else:
        if facts["class_sizes"]:
            lines += ["", *draw_table(["class", "documents"], list(facts["class_sizes"].items()))]
        lines += ["", "Top terms", "  " + printable(", ".join(facts["top_terms"]))]
    return "\n".join(lines + _term_table("dimension", facts.get("dimensions", {})))


def render_weights(fitted: Fitted, screen: int) -> str:
    """Draw documents by terms, in as many blocks as a terminal of `screen` columns needs."""
    space, counts = fitted.space, fitted.counts
    weights = space.rows(counts).to_csr() if len(counts) <= _MOST_DOCUMENTS else None
    held = set(counts.matrix.indices.tolist() if weights and space.options.keeps_bag else ())
    columns = sorted(held.union(weights.indices.tolist())) if weights else []
    if weights is None or len(columns) > _MOST_TERMS:
        raise UsageError(
            f"a terminal shows at most {_MOST_DOCUMENTS} documents by {_MOST_TERMS} terms; "
            "give -o FILE.npz for the matrix or -o FILE.tsv for a table, or use a pipe"
        )
    dense = weights.to_dense()[:, columns].tolist()
    rows = [
        [id, *(f"{weight:.3f}" if weight else "0" for weight in row)]
        for id, row in zip(counts.ids, dense, strict=True)
    ]
    layout = Layout(right=range(1, len(columns) + 1), widest=max(10, screen // 3))
    lines = layout.pad([["id", *map(space.column_name, columns)], *rows])
    blocks: list[list[int]] = []
    room = 0
    for n in range(1, len(columns) + 1):
        if layout.widths[n] + 2 > room:
            blocks.append([0])
            room = screen - layout.widths[0]
        blocks[-1].append(n)
        room -= layout.widths[n] + 2
    return "\n\n".join("\n".join("  ".join(line[n] for n in block) for line in lines) for block in blocks)


def _term_table(heading: str, terms: dict[str, list[str]]) -> list[str]:
    rows = [(name, ", ".join(each)) for name, each in terms.items()]
    return ["", *draw_table([heading, "top terms"], rows, widest=200)] if rows else []
