"""Cross-validation inside one training fold: to choose parameters, and for honest scores."""

import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from dcltool.classifiers.linear import Logistic
from dcltool.engine.samples import Samples
from dcltool.engine.splits import NoSplit, subject_folds
from dcltool.errors import DclError

if TYPE_CHECKING:
    from dcltool.engine.model import Model

FOLDS = 5


def inner_splits(model: "Model", train: Samples, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each inner fold, the rows of `train` that it fits on and those that it scores."""
    splits = []
    for fold in subject_folds(train.labels, train.subjects, FOLDS, seed):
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
            "three subjects in every class. Leave them out."
        ) from error
    fits = ((model.fit(train.take(fitting), seed)[0], rows) for fitting, rows in splits)
    scores = np.vstack([fitted.predict(**train.take(rows).inputs)[1] for fitted, rows in fits])
    return np.concatenate([rows for _, rows in splits]), scores


def best_variant(variants: list["Model"], train: Samples, seed: int) -> "Model":
    """The one with the highest pooled BSR, and the first listed of equals.

    Every step is refitted in every inner fold. A recipe with no classifier is judged by `logistic`.
    """
    y = train.labels
    try:
        splits = inner_splits(variants[0], train, seed)
    except NoSplit:
        warnings.warn(
            "A training fold has too few subjects to tune on, so it took the first candidates.",
            stacklevel=2,
        )
        return variants[0]
    right = np.zeros((len(variants), len(y)), dtype=bool)
    for fitting, rows in splits:
        inner, held = train.take(fitting), train.take(rows)
        memo: dict[str, Any] = {}
        for hits, variant in zip(right, variants, strict=True):
            judged = (
                replace(variant, classifier=Logistic()) if variant.classifier is None else variant
            )
            hits[rows] = judged.fit(inner, seed, memo)[0].predict(**held.inputs)[0] == held.y
    bsr = np.mean([right[:, y == c].mean(axis=1) for c in np.unique(y)], axis=0)
    return variants[int(bsr.round(12).argmax())]
