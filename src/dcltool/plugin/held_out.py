"""What an evaluator is given."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np


def are_probabilities(scores: np.ndarray) -> bool:
    return bool(scores.min() >= 0 and np.allclose(scores.sum(axis=-1), 1))


def evidence(scores: np.ndarray) -> np.ndarray:
    """Probabilities as log-odds against their mean, and margins as they are."""
    if not are_probabilities(scores):
        return scores
    logs = np.log(scores.clip(1e-4))
    return logs - logs.mean(axis=1, keepdims=True)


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
    positions in `classes`.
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

    def take(self, rows: np.ndarray) -> Self:
        """Only these samples."""
        by_repeat = ("folds", "predicted", "scores", "ranking_scores")
        parts = {name: getattr(self, name)[:, rows] for name in by_repeat}
        subjects = np.unique(self.subjects[rows], return_inverse=True)[1]
        return replace(self, y=self.y[rows], subjects=subjects, blocks=self.blocks[rows], **parts)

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
        draws: int = 4000,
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
        low, high = self._draws(statistic, repeats, sides, chance, bounds, draws)
        ends = [np.quantile(low, 0.025, axis=0), np.quantile(high, 0.975, axis=0)]
        return list(np.clip(np.round(ends, 12), *bounds).tolist())

    def drawn_rates(self, right: np.ndarray, side: np.ndarray) -> np.ndarray:
        """The draws behind the lower and the upper end of the interval of one `side`'s share of
        `right`, which is repeats × samples."""

        def rate(repeat: int, weights: np.ndarray) -> np.ndarray:
            return weights[:, side] @ right[repeat, side] / weights[:, side].sum(axis=1)

        return np.array(self._draws(rate, len(right), [side], None, (0, 1), 4000))

    def _draws(
        self,
        statistic: Callable[[int, np.ndarray], np.ndarray],
        repeats: int,
        sides: list[np.ndarray],
        chance: float | None,
        bounds: tuple[float, float],
        draws: int,
    ) -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng(self.seed)
        per_repeat = max(1, draws // repeats)
        chunk, count = max(1, 2_000_000 // len(self.y)), self.subjects.max() + 1
        values = np.concatenate(
            [
                statistic(r, rng.gamma(1 / self.dependence, size=(size, count))[:, self.subjects])
                for r in range(repeats)
                for size in np.diff([*range(0, per_repeat, chunk), per_repeat])
            ]
        )
        # A mean of rates is as uncertain as one rate on this many subjects.
        sizes = np.array([len(np.unique(self.subjects[side])) for side in sides])
        in_all = len(np.unique(self.subjects[np.any(sides, axis=0)]))
        effective = min(len(sides) ** 2 / np.sum(1 / sizes), in_all)
        imagined = rng.beta(1, effective / self.dependence, size=len(values))
        imagined = imagined.reshape(-1, *[1] * (values.ndim - 1))
        real = values * (1 - imagined)
        # A subject on every side, with all its samples put in one class, still scores chance.
        spanning = (sizes.sum() / in_all - 1) / max(1, len(sides) - 1)
        low, high = np.nan_to_num(bounds, neginf=values.min(), posinf=values.max())
        level = 1 / len(sides) if chance is None else max(low, chance)
        worst = np.minimum(low + spanning * (level - low), values.mean(axis=0))
        return real + imagined * worst, real + imagined * high
