"""Cross-validation inside one training fold: to choose parameters, and for honest scores."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from dcltool.engine.samples import Samples
from dcltool.engine.splits import NoSplit, subject_folds
from dcltool.errors import DclError
from dcltool.plugin.registry import registry

if TYPE_CHECKING:
    from dcltool.engine.model import Model

FOLDS = 5


def inner_splits(model: "Model", train: Samples, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each inner fold, the rows of `train` that it fits on and those that it scores."""
    splits = []
    for fold in subject_folds(train.strata, train.subjects, FOLDS, seed):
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


def inner_trials(model: "Model", train: Samples, seed: int) -> Iterator[tuple[Any, ...]]:
    """For each inner fold of prepared samples: its classifier, and its held-out values and rows.

    Each fold selects afresh, since features that were picked on a sample flatter it. A fold that
    selects nothing has no classifier, and is left out.
    """
    with suppress(NoSplit):
        for fold in subject_folds(train.strata, train.subjects, FOLDS, seed):
            with warnings.catch_warnings(action="ignore"):
                inner, _ = model.uncalibrated().fit_prepared(train.take(fold.train), seed, {})
            if not inner.empty:
                new = train.take(fold.test)
                values = inner.classifier_input(new.X, new.batch, new.clinical)
                yield inner.classifier, values, fold.test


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
    default = registry().build("classifier", target.model, {})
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
