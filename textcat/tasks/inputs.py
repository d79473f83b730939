"""Open a file of textcat's whose kind is not known beforehand."""

from textcat.data.recipe import Recipe
from textcat.errors import InputError
from textcat.io.formats.model import is_model
from textcat.io.read.reader import Documents, MatrixInput, open_input
from textcat.io.read.source import Source
from textcat.model.matrices import Like, Matrix, load_matrix
from textcat.model.models import FittedModel, Model, load_model
from textcat.options.reading import ReadOptions


def open_any(source: Source) -> Model | Matrix | Documents:
    if len(source.paths) == 1 and is_model(source.paths[0]):
        return load_model(source.paths[0])
    opened = open_input(source)
    return load_matrix(opened) if isinstance(opened, MatrixInput) else opened


def load_recipe(path: str) -> Recipe:
    opened = open_any(Source((path,), ReadOptions()))
    if opened.recipe is None:
        raise InputError(f"{path} holds no recipe; --like takes a corpus, matrix or model that textcat made")
    return opened.recipe if isinstance(opened.recipe, Recipe) else Recipe.from_state(opened.recipe, path)


def load_like(path: str) -> Like:
    opened = open_any(Source((path,), ReadOptions()))
    if isinstance(opened, FittedModel):
        return Like(path, opened.recipe.up_to("features"), opened.space)
    if isinstance(opened, Matrix) and opened.recipe is not None and opened.fitted is not None:
        return Like(path, opened.recipe, opened.fitted.space)
    raise InputError(f"{path} holds no vocabulary; --like takes a matrix or trained model that textcat made")
