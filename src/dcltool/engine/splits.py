"""Folds. In every one of them, all samples of a subject are on one side."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from dcltool.engine.cohorts import linked
from dcltool.engine.samples import Samples, membership, subject_labels
from dcltool.errors import DclError


class NoSplit(DclError):
    """Some training fold would lack one of the strata, such as a class."""


@dataclass(frozen=True)
class Fold:
    """`train` and `test` are row numbers. `repeat` and `number` count from 1.

    `held` is the rows that go through the model, if those are more than are scored. `seed` is
    for the model.
    """

    repeat: int
    number: int
    train: np.ndarray
    test: np.ndarray
    held: np.ndarray | None = None
    seed: int = 0


def _holding_out(held: np.ndarray, subjects: np.ndarray, repeat: int, number: int) -> Fold:
    """Test on the masked samples, and train on the subjects that have none among them."""
    train = np.flatnonzero(~np.isin(subjects, subjects[held]))
    return Fold(repeat, number, train, np.flatnonzero(held))


def _complete(folds: list[Fold], y: np.ndarray) -> bool:
    return all(len(f.test) and set(y[f.train]) == set(y) for f in folds)


def most_folds(y: np.ndarray, subjects: np.ndarray) -> int:
    """The number of subjects in the smallest stratum."""
    sizes = membership(y, subjects).sum(axis=0)
    return int(sizes[sizes > 0].min())


def subject_folds(
    y: np.ndarray, subjects: np.ndarray, folds: int, seed: int, repeat: int = 1
) -> list[Fold]:
    """One stratified partition of the subjects, with fewer folds if a stratum has too few.

    `y` holds the strata, such as the classes. Methods that split their training data use this too.

    >>> y, subjects = np.array([0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, 2, 3, 3])
    >>> len(subject_folds(y, subjects, folds=5, seed=0))
    2
    """
    y, subjects = (np.unique(values, return_inverse=True)[1] for values in (y, subjects))
    count, labels = min(folds, most_folds(y, subjects)), subject_labels(y, subjects)
    rng = np.random.default_rng([seed, repeat])
    for _ in range(100 if count > 1 else 0):
        state = int(rng.integers(2**31))
        if (labels >= 0).all():
            parts = StratifiedKFold(count, shuffle=True, random_state=state).split(labels, labels)
            masks = [np.isin(subjects, held) for _, held in parts]
        else:
            splitter = StratifiedGroupKFold(count, shuffle=True, random_state=state)
            with warnings.catch_warnings(action="ignore"):
                masks = [np.isin(subjects, subjects[i]) for _, i in splitter.split(y, y, subjects)]
        partition = [_holding_out(m, subjects, repeat, i) for i, m in enumerate(masks, start=1)]
        if _complete(partition, y):
            return partition
    raise NoSplit(
        "No split of the subjects leaves every class in every training fold. Merge the smallest "
        "classes, or use --cv loso."
    )


def matched_folds(y: np.ndarray, subjects: np.ndarray, seed: int) -> list[Fold]:
    """Leave one subject of every stratum out at a time, testing each subject once.

    Leaving out one subject shrinks its own stratum only, and tilts the model against it. Pooled
    over folds, that ranks the samples worse than chance. Here every training set has the same
    make-up. Returns no folds where all subjects span several strata, or where one would run out.
    """
    labels = subject_labels(y, subjects)
    if (labels < 0).all():
        return []
    rng = np.random.default_rng(seed)
    queues = [rng.permutation(np.flatnonzero(labels == label)) for label in np.unique(labels)]
    folds = []
    for i in range(max(map(len, queues))):
        train = ~np.isin(subjects, [queue[i % len(queue)] for queue in queues])
        test = np.isin(subjects, [queue[i] for queue in queues if i < len(queue)])
        fitted, scored, held = map(np.flatnonzero, (train, test, ~train))
        folds.append(Fold(0, i + 1, fitted, scored, held))
    return folds if _complete(folds, y) else []


def comparable(strata: np.ndarray, blocks: np.ndarray) -> bool:
    """Whether every stratum shares some block with another."""
    mixed = [set(strata[blocks == block]) for block in np.unique(blocks)]
    return set().union(*(each for each in mixed if len(each) > 1)) == set(strata)


def _enough(samples: Samples, fold: Fold) -> bool:
    """Whether an outcome other than classes can be learned from the fold's training samples."""
    target = samples.target.take(fold.train)
    lacking = target.fixed_strata or not fold.train.size
    return not (lacking or target.shortage(samples.subjects[fold.train]))


def _check_learnable(samples: Samples, fold: Fold) -> None:
    """The other cohorts must compare all strata, each with two subjects, or have outcome enough."""
    target, subjects = samples.target.take(fold.train), samples.subjects[fold.train]
    whole = _enough(samples, fold)
    if fold.train.size and target.fixed_strata:
        whole = linked(samples.cohort[fold.train], target.strata, samples.strata.max() + 1)
    if not whole or most_folds(target.strata, subjects) < 2:
        raise NoSplit(int(samples.cohort[fold.test[0]]))


@dataclass(frozen=True)
class Splitter:
    """A way to split: `kfold`, `loso`, `batch`, `cohort`, or `test`, which sets aside the cohorts
    from the code `cohort` on."""

    name: str
    seed: int
    folds: int = 1
    repeats: int = 1
    cohort: int = 0

    @property
    def dependence(self) -> float:
        """How much the variance of a score exceeds that of independent subjects.

        Each of two subjects trains the model that scores the other, so a chance likeness between
        them counts twice. With repeats, the spread between them covers that in the intervals.
        """
        return 1.0 if self.name == "test" else {1: 2.0, 2: 1.5}.get(self.repeats, 1.0)

    def split(self, samples: Samples) -> list[Fold]:
        """The folds of each repeat. Repeat 0, if any, is the matched folds."""
        if self.name == "test":
            # It takes the seed itself, so that its model is the one that `fit` saves.
            fold = _holding_out(samples.cohort >= self.cohort, samples.subjects, 1, 1)
            return [replace(fold, seed=self.seed)]
        folds = self._rotate(samples)
        draws = (np.random.default_rng([self.seed, fold.repeat, fold.number]) for fold in folds)
        return [replace(f, seed=int(d.integers(2**31))) for f, d in zip(folds, draws, strict=True)]

    def _rotate(self, samples: Samples) -> list[Fold]:
        y, subjects, stratum = samples.strata, samples.subjects, samples.target.stratum
        if self.name == "kfold":
            repeats, cells = range(1, self.repeats + 1), samples.cohort * (y.max() + 1) + y
            y = cells if most_folds(cells, subjects) >= self.folds else y
            return [
                f for r in repeats for f in subject_folds(y, subjects, self.folds, self.seed, r)
            ]
        units = {"loso": subjects, "batch": samples.batch, "cohort": samples.cohort}[self.name]
        assert units is not None
        folds = [
            _holding_out(units == unit, subjects, 1, number)
            for number, unit in enumerate(np.unique(units), start=1)
        ]
        for fold in folds:
            if self.name == "cohort":
                _check_learnable(samples, fold)
            elif not (_complete([fold], y) or _enough(samples, fold)):
                raise NoSplit(
                    f"Leaving out the batch {str(units[fold.test[0]])!r}, and its subjects' "
                    f"samples in other batches, leaves a {stratum} with nothing to train on. Each "
                    f"{stratum} needs different subjects in two or more batches; else use --cv "
                    "kfold."
                )
        matched = self.name == "loso" and samples.target.fixed_strata
        return folds + (matched_folds(y, subjects, self.seed) if matched else [])
