"""All that `train` does between its input and its output: check the options, tune, fit, add the rules."""

from dataclasses import replace

from textcat.data.document import DESCRIPTION_ID
from textcat.errors import InputError
from textcat.io.read.reader import Documents, MatrixInput
from textcat.model.corpus import Corpus, open_corpus
from textcat.model.dataset import Dataset, count_corpus, read_dataset
from textcat.model.fit import train
from textcat.model.models import ClassifierModel
from textcat.model.rules import require_raw, respelled, rules_in_front
from textcat.options.idle import check_classifiers
from textcat.options.presets import TRAINING_PRESET
from textcat.options.run import SeedOption, TuneOptions
from textcat.options.spec import Typed, build
from textcat.tasks.extras import NO_EXTRAS, Extras, matrix_with_extras, with_extras


def learn(
    opened: Documents | MatrixInput, typed: Typed, rules: str | None = None, extras: Extras = NO_EXTRAS
) -> ClassifierModel:
    """Train on an opened input. `rules` is the path of a rules file."""
    check_classifiers([typed])
    first = None if rules is None else rules_in_front(rules)
    if first is not None:
        require_raw(opened)
    given: Corpus | Dataset
    if isinstance(opened, MatrixInput):
        given = matrix_with_extras(read_dataset(opened, typed, TRAINING_PRESET), extras)
    else:
        given = open_corpus(with_extras(opened, extras), typed, TRAINING_PRESET)
    if build(TuneOptions, typed).tune:
        given, typed = _tuned(given, typed)
    dataset = given if isinstance(given, Dataset) else count_corpus(given, typed)
    model = train(dataset, typed, build(SeedOption, typed).seed)
    return replace(model, rules_source=respelled(first, model.classes, typed).source if first else None)


def _tuned(given: Corpus | Dataset, typed: Typed) -> tuple[Corpus | Dataset, Typed]:
    """Tune on the labelled examples. Where those are everything, their counts are used again."""
    from textcat.evaluation.tuning import tune

    budget, seed = build(TuneOptions, typed).time_budget, build(SeedOption, typed).seed
    if isinstance(given, Dataset):
        return given, tune(given.take(given.examples), typed, budget, seed)[1]
    batches = list(given.batches)
    examples = [[d for d in batch if d.labels and not d.id.startswith(DESCRIPTION_ID)] for batch in batches]
    if examples == batches:
        return tune(given._replace(batches=batches), typed, budget, seed)
    if not any(examples):
        raise InputError(f"--tune needs labels, and {given.name} has none; leave it out")
    words_alone = {name: value for name, value in typed.items() if not name.startswith("encoder")}
    winner = tune(given._replace(batches=list(filter(None, examples))), words_alone, budget, seed)[1]
    return given._replace(batches=batches), {**typed, **winner}
