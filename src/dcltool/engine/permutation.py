"""The permutation test: the whole procedure, splitting included, on shuffled labels."""

from dataclasses import replace
from typing import Any

import numpy as np

from dcltool.engine.samples import Samples, subject_labels
from dcltool.engine.splits import NoSplit
from dcltool.engine.validation import Procedure
from dcltool.errors import DclError


def shuffled(y: np.ndarray, subjects: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Swap labels between the subjects that have one, and within each subject that has several."""
    subjects = np.unique(subjects, return_inverse=True)[1]
    labels = subject_labels(y, subjects)
    single = labels >= 0
    labels[single] = rng.permutation(labels[single])
    result = labels[subjects]
    for subject in np.flatnonzero(~single):
        result[subjects == subject] = rng.permutation(y[subjects == subject])
    return result


def null_statistics(
    procedure: Procedure, samples: Samples, evaluators: list[Any], index: int
) -> dict[str, float]:
    """The evaluators' statistics under one shuffle. A test cohort is shuffled on its own."""
    scheme = procedure.scheme
    rng = np.random.default_rng(np.random.SeedSequence(scheme.seed, spawn_key=[index]))
    cohorts = [rows for rows in np.split(np.arange(len(samples.X)), [scheme.n_train]) if rows.size]
    # The true labels could be split, so they are compared with shuffles that can be.
    for _ in range(1000):
        y = np.concatenate([shuffled(samples.labels[r], samples.subjects[r], rng) for r in cohorts])
        null = replace(samples, y=y)
        try:
            folds = scheme.split(null)
        except NoSplit:
            continue
        held_out = procedure.pool(null, [procedure.run_fold(null, fold) for fold in folds])
        return {k: v for each in evaluators for k, v in each.statistics(held_out).items()}
    raise DclError("Shuffled labels almost never fit these folds. Use --cv kfold.")


def p_value(observed: float, null: list[float]) -> float:
    """The share of shuffles that score as well, counting the true labels as one of them.

    >>> p_value(0.9, [0.4, 0.5, 0.9])
    0.5
    """
    return (1 + sum(value >= observed - 1e-12 for value in null)) / (1 + len(null))
