"""The class-balanced log-loss, and the choice among candidate models by it."""

from collections.abc import Callable

import numpy as np

from dcltool.engine.splits import NoSplit, subject_folds
from dcltool.engine.tuning import FOLDS


def class_weights(y: np.ndarray) -> np.ndarray:
    """Weights that sum to 1, with the same total for each class."""
    sizes = np.bincount(y)
    return 1 / (len(sizes) * sizes[y])


def log_probabilities(logits: np.ndarray) -> np.ndarray:
    """Classes × samples. A single row of logits is the second class's against the first."""
    if len(logits) == 1:
        return -np.logaddexp(0, np.concatenate([logits, -logits]))
    return logits - np.logaddexp.reduce(logits)


def best_candidate(
    logits: Callable[[np.ndarray, np.ndarray], list[np.ndarray]],
    y: np.ndarray,
    subjects: np.ndarray,
    seed: int,
    default: int,
) -> int:
    """The position of the first with the lowest held-out loss, or `default` if nothing splits.

    `logits(train, test)` fits every candidate on the first rows, and applies it to the second.
    """
    try:
        folds = subject_folds(y, subjects, FOLDS, seed)
    except NoSplit:
        return default
    weights = class_weights(y)

    def loss(found: np.ndarray, rows: np.ndarray) -> float:
        return -log_probabilities(found)[y[rows], np.arange(len(rows))] @ weights[rows]

    losses = [[loss(each, f.test) for each in logits(f.train, f.test)] for f in folds]
    return int(np.sum(losses, axis=0).round(10).argmin())
