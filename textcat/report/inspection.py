"""What `inspect` found, as text for a terminal."""

from textcat.data.recipe import Recipe
from textcat.model.models import ClusterModel
from textcat.options.spec import spell
from textcat.report.tables import draw_table, printable
from textcat.tasks.inspect import Facts

_SIZES = ("documents", "unlabelled", "words", "distinct_words", "columns", "values", "threshold")


def render(facts: Facts, opened: object) -> str:
    sizes = [(key.replace("_", " "), facts[key]) for key in _SIZES if facts.get(key)]
    lines = [
        facts["kind"].capitalize(),
        *(f"  {name:<16}{value:,.{3 * (type(value) is float)}f}" for name, value in sizes),
    ]
    if language := facts.get("language"):
        lines.append(f"  {'language':<16}{language}")
    if facts["recipe"]:
        settings = Recipe.from_state(facts["recipe"], "").settings()
        chosen = [
            spell(o, v)
            for o, v in settings.items()
            if v != o.default or o.name in ("tf", "idf", "norm", "classifier")
        ]
        lines += ["", "Recipe", "  " + printable(" ".join(chosen))]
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


def _term_table(heading: str, terms: dict[str, list[str]]) -> list[str]:
    rows = [(name, ", ".join(each)) for name, each in terms.items()]
    return ["", *draw_table([heading, "top terms"], rows, widest=200)] if rows else []
