"""What an evaluator is given."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

_DRAWS = 4000


def are_probabilities(scores: np.ndarray) -> bool:
    return bool(scores.min() >= 0 and np.allclose(scores.sum(axis=-1), 1))


def evidence(scores: np.ndarray) -> np.ndarray:
    """Probabilities as log-odds against their mean, and margins as they are."""
    if not are_probabilities(scores):
        return scores
    logs = np.log(scores.clip(1e-4))
    return logs - logs.mean(axis=1, keepdims=True)


def central(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The ends of a 95% interval, from the `draws` behind each."""
    return np.round([np.quantile(low, 0.025, axis=0), np.quantile(high, 0.975, axis=0)], 12)


@dataclass(frozen=True)
class HeldOut:
    """Every sample's held-out prediction in every repeat.

    `y`, `subjects` and `blocks` have one entry per sample; `folds` and `predicted` are repeats ×
    samples; the scores are repeats × samples × classes. A metric that compares one sample's score
    with another's must use `ranking_scores`, and compare within `blocks` only.
    `dependence` is the factor by which intervals take the variance to exceed that of independent
    subjects. `shortfall` is the share of the cohort that a fold's model was trained without, where
    the score is wanted for a model of all of it. `sizes` are those of the folds' panels, where a
    line of evidence alone decides them. Where the outcome is a class, `y` and `predicted` are
    positions in `classes`. `cohorts` has each sample's code, if there are several: a mean over
    samples must then go by `weights`.

    For other outcomes, `classes` is empty, and the first column of the scores is the prediction.
    A number's next two are the ends of its prediction interval. A risk's are the survival at each
    of the `horizons`, and the risk group from 0 to 2. Shuffled outcomes get only the first.
    """

    classes: list[str]
    positive: int | None
    y: np.ndarray
    subjects: np.ndarray
    folds: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray
    ranking_scores: np.ndarray
    blocks: np.ndarray
    ranking_basis: str
    seed: int
    dependence: float = 1.0
    shortfall: float = 0.0
    sizes: tuple[int, ...] = ()
    cohorts: np.ndarray | None = None
    horizons: tuple[float, ...] = ()

    def take(self, rows: np.ndarray) -> Self:
        """Only these samples."""
        by_repeat = ("folds", "predicted", "scores", "ranking_scores")
        parts = {name: getattr(self, name)[:, rows] for name in by_repeat}
        subjects = np.unique(self.subjects[rows], return_inverse=True)[1]
        own = {"y": self.y[rows], "subjects": subjects, "blocks": self.blocks[rows]}
        several = self.cohorts is not None and np.ptp(self.cohorts[rows]) > 0
        cohorts = np.asarray(self.cohorts)[rows] if several else None
        return replace(self, **own, **parts, cohorts=cohorts)

    def with_answers(self, predicted: np.ndarray, scores: np.ndarray) -> Self:
        """The same samples under another model. These start with repeat 0, the matched folds."""
        ranking = scores[:1] if self.ranking_basis == "matched" else scores[1:]
        predicted = predicted[1:].astype(self.predicted.dtype)
        return replace(self, predicted=predicted, scores=scores[1:], ranking_scores=ranking)

    @cached_property
    def weights(self) -> np.ndarray:
        """What each sample counts for. Within a class, every cohort counts equally, so that telling
        the cohorts apart earns nothing. A cohort of one class does not count."""
        if self.cohorts is None:
            return np.ones(len(self.y))
        if not self.classes:
            return 1 / np.bincount(self.cohorts)[self.cohorts]
        sizes = np.zeros((self.cohorts.max() + 1, self.y.max() + 1))
        np.add.at(sizes, (self.cohorts, self.y), 1)
        return (np.count_nonzero(sizes, axis=1) > 1)[self.cohorts] / sizes[self.cohorts, self.y]

    @cached_property
    def by_cohort(self) -> list[np.ndarray]:
        """The rows of each cohort. Without several, all samples are one."""
        codes = np.zeros(len(self.y)) if self.cohorts is None else self.cohorts
        return [np.flatnonzero(codes == code) for code in np.unique(codes)]

    @property
    def unsettled(self) -> float:
        """How much the `sizes` differ."""
        return float(np.log1p(self.sizes or [0]).std())

    @property
    def present(self) -> list[int]:
        """The classes that have held-out samples: all, unless a test cohort lacks some."""
        return np.unique(self.y).tolist()

    @property
    def has_probabilities(self) -> bool:
        return are_probabilities(self.scores)

    @property
    def targets(self) -> list[int]:
        """The classes to detect: the positive one or, with more than two, each in turn."""
        return self.present if self.positive is None else [self.positive]

    def interval(
        self,
        statistic: Callable[[int, np.ndarray], np.ndarray],
        repeats: int,
        sides: list[np.ndarray],
        chance: float | None = None,
        bounds: tuple[float, float] = (0, 1),
        draws: int = _DRAWS,
    ) -> list[Any]:
        """A 95% interval for a statistic that lies within `bounds`, with the subject as the unit.

        `statistic(repeat, weights)` gives a value for each row of a draws × samples array of
        weights, or a row of values. `sides` masks the groups of samples that count equally in it,
        such as the classes. `chance` is its value without a signal, if that is not one over the
        number of sides.

        This is a Bayesian bootstrap over subjects, with one imagined subject added: wholly wrong
        for the lower end and wholly right for the upper. For a plain proportion that is the
        Clopper-Pearson interval, so a perfect score on few subjects still has a wide one. Where
        there is no bound, the farthest draw stands for it.
        """
        ends = central(*self.draws(statistic, repeats, sides, chance, bounds, draws))
        return list(np.clip(ends, *bounds).tolist())

    def draws(
        self,
        statistic: Callable[[int, np.ndarray], np.ndarray],
        repeats: int,
        sides: list[np.ndarray],
        chance: float | None = None,
        bounds: tuple[float, float] = (0, 1),
        draws: int = _DRAWS,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Those behind the lower and the upper end of the `interval`."""
        rng = np.random.default_rng(self.seed)
        per_repeat = max(1, draws // repeats)
        chunk, count = max(1, 2_000_000 // len(self.y)), self.subjects.max() + 1

        def drawn(size: int) -> np.ndarray:
            weights = rng.gamma(1 / self.dependence, size=(size, count))[:, self.subjects]
            return weights if self.cohorts is None else weights * self.weights

        values = np.concatenate(
            [
                statistic(r, drawn(size))
                for r in range(repeats)
                for size in np.diff([*range(0, per_repeat, chunk), per_repeat])
            ]
        )
        # A mean of rates is as uncertain as one rate on this many subjects.
        sides = [side & (self.weights > 0) for side in sides]
        sizes = np.array([len(np.unique(self.subjects[side])) for side in sides])
        in_all = len(np.unique(self.subjects[np.any(sides, axis=0)]))
        uneven = [np.mean(np.square(w / w.mean())) for w in (self.weights[side] for side in sides)]
        effective = min(len(sides) ** 2 / np.sum(uneven / sizes), in_all)
        imagined = rng.beta(1, effective / self.dependence, size=len(values))
        imagined = imagined.reshape(-1, *[1] * (values.ndim - 1))
        real = values * (1 - imagined)
        # A subject on every side, with all its samples put in one class, still scores chance.
        spanning = (sizes.sum() / in_all - 1) / max(1, len(sides) - 1)
        low, high = np.nan_to_num(bounds, neginf=values.min(), posinf=values.max())
        level = 1 / len(sides) if chance is None else max(low, chance)
        worst = np.minimum(low + spanning * (level - low), values.mean(axis=0))
        return real + imagined * worst, real + imagined * high
