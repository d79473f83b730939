"""Imports point down the list in docs/reference/architecture.md, never up, and never in a circle."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "textcat"
STAGES = {"text", "features", "classify", "cluster", "metrics"}
LAYERS = [
    {"__init__", "__main__"},
    {"cli", "api"},
    {"report"},
    {"tasks"},
    {"evaluation"},
    {"model"},
    STAGES,
    {"io"},
    {"markup"},
    {"numeric"},
    {"data"},
    {"options"},
    {"runtime"},
    {"errors", "notices"},
]
LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts}
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")
}


def part_of(module):
    return module.split(".")[1]


def imports():
    """Every import, also those inside functions and those for the type checker."""
    for importer, path in MODULES.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((importer, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{importer} has a relative import"
                for alias in node.names:
                    whole = f"{node.module}.{alias.name}"
                    yield importer, whole if whole in MODULES else node.module


def ours():
    pairs = [pair for pair in imports() if pair[1] in MODULES]
    assert len(pairs) > 500
    return pairs


def test_every_part_has_a_layer():
    assert set(map(part_of, MODULES)) == set(LEVELS)


def test_nothing_imports_from_above():
    assert [(a, b) for a, b in ours() if LEVELS[part_of(a)] > LEVELS[part_of(b)]] == []


def test_no_module_imports_itself_through_others():
    graph = TopologicalSorter()
    for importer, imported in ours():
        graph.add(importer, imported)
    assert len(list(graph.static_order())) > 100


def test_the_stages_do_not_know_each_other():
    assert [(a, b) for a, b in ours() if len({part_of(a), part_of(b)} & STAGES) == 2] == []


def test_libraries_stay_in_their_place():
    users = {}
    for importer, imported in imports():
        users.setdefault(imported.split(".")[0], set()).add(part_of(importer))
    assert users["click"] == {"cli"}
    assert users["numba"] == {"runtime"}
    assert not users["numpy"] & {"cli", "options"}
    assert users["sklearn"] == {"api"}  # in the methods that only scikit-learn calls
    assert "torch" not in users
