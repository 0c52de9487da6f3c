"""Cross-validation inside one training fold: to choose parameters, and for honest scores."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from dcltool.engine.samples import Samples
from dcltool.engine.splits import Fold, NoSplit, most_folds, subject_folds
from dcltool.errors import DclError
from dcltool.plugin.registry import registry

if TYPE_CHECKING:
    from dcltool.engine.model import Model

FOLDS = 5


def inner_folds(train: Samples, seed: int) -> list[Fold]:
    """Only classes must all be in every fold. Other strata give way where they are too small."""
    strata = train.strata
    if not train.target.fixed_strata and most_folds(strata, train.subjects) < FOLDS:
        strata = 0 * strata
    return subject_folds(strata, train.subjects, FOLDS, seed)


def inner_splits(model: "Model", train: Samples, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each inner fold, the rows of `train` that it fits on and those that it scores."""
    splits = []
    for fold in inner_folds(train, seed):
        rows = fold.test
        if model.preprocessor.correction is not None and train.batch is not None:
            # Two splits can leave one sample of a small batch, which cannot be corrected alone.
            names, sizes = np.unique(train.batch, return_counts=True)
            rows = rows[np.isin(train.batch[rows], names[sizes > 1])]
        if rows.size:
            splits.append((fold.train, rows))
    return splits


def inner_scores(model: "Model", train: Samples, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows of `train`, and their scores from models that were fitted without them."""
    try:
        splits = inner_splits(model, train, seed)
    except NoSplit as error:
        raise DclError(
            "--specificity and --covariates cross-validate inside each training fold, which needs "
            f"three subjects in every {train.target.stratum}. Leave them out."
        ) from error
    fits = ((model.fit(train.take(fitting), seed)[0], rows) for fitting, rows in splits)
    scores = np.vstack([fitted.predict(**train.take(rows).inputs)[1] for fitted, rows in fits])
    return np.concatenate([rows for _, rows in splits]), scores


def inner_models(
    model: "Model", train: Samples, seed: int
) -> Iterator[tuple["Model", np.ndarray, np.ndarray]]:
    """For each inner fold of prepared samples: its fitted model, its rows, and the held-out ones.

    Each fold selects afresh, since features that were picked on a sample flatter it.
    """
    for fold in inner_folds(train, seed):
        with warnings.catch_warnings(action="ignore"):
            inner, _ = model.uncalibrated().fit_prepared(train.take(fold.train), seed, {})
        yield inner, fold.train, fold.test


def inner_trials(model: "Model", train: Samples, seed: int) -> Iterator[tuple[Any, ...]]:
    """Each inner fold's classifier, with its held-out values and rows, unless it is empty."""
    with suppress(NoSplit):
        for inner, _, rows in inner_models(model, train, seed):
            if not inner.empty:
                new = train.take(rows)
                yield inner.classifier, inner.classifier_input(new.X, new.batch, new.clinical), rows


def best_variant(variants: list["Model"], train: Samples, seed: int) -> "Model":
    """The best by the primary metric of its pooled predictions, and the first listed of equals.

    Every step is refitted in every inner fold. A recipe with no model is judged by the default one.
    """
    target = train.target
    try:
        splits = inner_splits(variants[0], train, seed)
    except NoSplit:
        warnings.warn(
            "A training fold has too few subjects to tune on, so it took the first candidates.",
            stacklevel=2,
        )
        return variants[0]
    default = registry().build("classifier", target.model, {}, target.kind)
    judged = [replace(v, classifier=default) if v.classifier is None else v for v in variants]
    metric, answers = target.primary, []
    judged = judged if metric.ranks else [each.uncalibrated() for each in judged]
    for fitting, rows in splits:
        inner, new, memo = train.take(fitting), train.take(rows).inputs, dict[str, Any]()
        answers.append([v.fit(inner, seed, memo)[0].predict(**new)[metric.ranks] for v in judged])
    rows = np.concatenate([rows for _, rows in splits])
    pooled = (np.concatenate(own)[None] for own in zip(*answers, strict=True))
    held_out = partial(target.take(rows).held_out, rows, seed, cohorts=train.cohort[rows])
    held = (held_out(own, ranking_scores=own) for own in pooled)
    return variants[int(np.argmax([metric.merit(metric.value(each)) for each in held]))]
