"""The permutation test: the whole procedure, splitting included, on shuffled labels."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dcltool.engine.ledger import Ledger
from dcltool.engine.notes import Notes
from dcltool.engine.samples import Samples, subject_labels
from dcltool.engine.splits import Fold, NoSplit, Scheme
from dcltool.engine.validation import Outcome, Procedure
from dcltool.errors import DclError

# The most shuffles that run together, and the most row numbers in all their folds.
_TOGETHER, _MOST_ROWS = 32, 10_000_000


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


def _shuffle(scheme: Scheme, samples: Samples, index: int) -> tuple[Samples, list[Fold]]:
    """A test cohort is shuffled on its own."""
    rng = np.random.default_rng(np.random.SeedSequence(scheme.seed, spawn_key=[index]))
    cohorts = [rows for rows in np.split(np.arange(len(samples.X)), [scheme.n_train]) if rows.size]
    # The true labels could be split, so they are compared with shuffles that can be.
    for _ in range(1000):
        y = np.concatenate([shuffled(samples.labels[r], samples.subjects[r], rng) for r in cohorts])
        with suppress(NoSplit):
            return (null := replace(samples, y=y)), scheme.split(null)
    raise DclError("Shuffled labels almost never fit these folds. Use --cv kfold.")


def _null_statistics(
    procedure: Procedure,
    samples: Samples,
    evaluators: list[Any],
    blind: list[str],
    indices: list[int],
) -> list[dict[str, float]]:
    """Each shuffle is split afresh. Where two give the same fold, they share its `blind` steps."""
    shuffles = [_shuffle(procedure.scheme, samples, index) for index in indices]
    alike, outcomes = defaultdict(list), [dict[int, Outcome]() for _ in shuffles]
    for (null, folds), own in zip(shuffles, outcomes, strict=True):
        for place, fold in enumerate(folds):
            alike[fold.repeat, fold.number, fold.train.tobytes()].append((null, fold, own, place))
    for members in alike.values():
        memo: dict[str, Any] | None = {} if blind and len(members) > 1 else None
        for null, fold, own, place in members:
            own[place] = replace(procedure.run_fold(null, fold, memo), used=np.empty(0))
            memo = memo and {slot: memo[slot] for slot in blind if slot in memo}
    pooled = (
        procedure.pool(null, [own[place] for place in sorted(own)])
        for (null, _), own in zip(shuffles, outcomes, strict=True)
    )
    return [{k: v for each in evaluators for k, v in each.statistics(h).items()} for h in pooled]


def null_distribution(
    procedure: Procedure,
    samples: Samples,
    evaluators: list[Any],
    permutations: int,
    ledger: Ledger,
    jobs: int,
) -> list[dict[str, float]]:
    """The evaluators' statistics under each shuffle that is the ledger's to do."""
    # The folds of kfold are stratified by the labels, so no two shuffles have one in common.
    blind = [] if procedure.scheme.name == "kfold" else procedure.model.blind_slots(samples.X)
    task = partial(_null_statistics, procedure, samples, evaluators, blind)
    rows = len(procedure.scheme.split(samples)) * len(samples.X) if blind else _MOST_ROWS
    together = min(_TOGETHER, _MOST_ROWS // rows)
    # What methods say of shuffled labels is no caution about the real ones.
    return ledger.run("permutation", task, range(permutations), jobs, Notes(quiet=True), together)


def p_value(observed: float, null: list[float]) -> float:
    """The share of shuffles that score as well, counting the true labels as one of them.

    >>> p_value(0.9, [0.4, 0.5, 0.9])
    0.5
    """
    return (1 + sum(value >= observed - 1e-12 for value in null)) / (1 + len(null))
