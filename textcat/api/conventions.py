"""What scikit-learn asks of any estimator, without needing scikit-learn."""

import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

from textcat.api.arguments import parse_options, require_known
from textcat.errors import InputError, TextcatError, UsageError
from textcat.options.spec import SWITCH, Option, Typed


class EstimatorError(TextcatError, ValueError):
    """Bad data or parameters, for which scikit-learn's estimators raise ValueError."""


@contextmanager
def value_errors() -> Iterator[None]:
    """Raise textcat's refusals as `EstimatorError`."""
    try:
        yield
    except (InputError, UsageError) as error:
        raise EstimatorError(str(error)) from None


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator:
    """A subclass's fields are its parameters. They are stored as given, and checked by `fit`."""

    _options: ClassVar[list[Option]]
    _estimator_type: ClassVar[str | None] = None

    def __init_subclass__(cls) -> None:
        """List the options in the docstring, for `help` and for a notebook's `?`."""
        if cls.__doc__ and "_options" in vars(cls):
            lines = (f"{each.name}\n    {option_help(each)}\n" for each in cls._options)
            cls.__doc__ += "\n" + textwrap.indent("".join(lines), "    ")

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the parameters by name. None of them is an estimator, so `deep` changes nothing."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @value_errors()
    def set_params(self, **params: Any) -> Self:
        require_known(params, self.get_params())
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in self.get_params().items() if value is not None)
        return f"{type(self).__name__}({', '.join(given)})"

    def __sklearn_is_fitted__(self) -> bool:
        return any(name.endswith("_") for name in vars(self))

    def __sklearn_tags__(self) -> Any:
        """Describe the estimator to scikit-learn, which is the only caller."""
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags, TransformerTags

        classifies = self._estimator_type == "classifier"
        return Tags(
            estimator_type=self._estimator_type,
            input_tags=InputTags(two_d_array=False, string=True),
            target_tags=TargetTags(required=classifies and getattr(self, "classes", None) is None),
            classifier_tags=ClassifierTags(multi_label=True) if classifies else None,
            transformer_tags=TransformerTags(preserves_dtype=[]) if hasattr(self, "transform") else None,
        )

    def _typed(self) -> Typed:
        return parse_options({each.name: getattr(self, each.name) for each in self._options}, self._options)

    def _require_fitted(self) -> None:
        """Raise scikit-learn's NotFittedError, a ValueError too, if the program has imported it."""
        if not self.__sklearn_is_fitted__():
            error = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", EstimatorError)
            raise error(f"this {type(self).__name__} is not fitted yet; call fit first")


def option_help(declared: Option) -> str:
    """An option's help, with its choices and its default."""
    parts = [declared.help]
    if declared.kind.metavar == "|".join(declared.kind.choices) and declared.kind is not SWITCH:
        parts.append(f"One of {', '.join(declared.kind.choices)}.")
    if declared.default is not None and declared.kind is not SWITCH:
        parts.append(f"Textbook default: {declared.default!r}.")
    return " ".join(parts)
