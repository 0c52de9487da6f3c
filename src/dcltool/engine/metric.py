"""A measure of held-out predictions, with all that it takes to judge one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from dcltool.plugin.held_out import HeldOut, central

# A `value` and its interval `ci`, as metrics.json holds them.
Estimate = dict[str, Any]
# These were fitted to simulated cohorts, and benchmarks/intervals.py checks them on others.
_LUCK, _GROWTH, _CROSSING = 0.04, 1.75, (11.5, 1.9)
_STEADY = 0.75  # The same, by benchmarks/outcome_errors.py.


@dataclass(frozen=True)
class Metric:
    """`weighted(held_out, repeat, weights)` is its value for each row of draws × samples weights.

    `name` is its key in metrics.json, and `chance` gives its value without a signal. `direction` is
    1 if higher is better, and -1 if lower is. `sides` masks the groups of samples that count
    equally in it. One that `ranks` compares the samples' scores with each other. Where it has
    no bound, `worst` says how bad one subject may be beside a value. `symbol` is its short name.
    A `steady` one gains from more subjects even near chance, and never in a leap.
    """

    name: str
    label: str
    weighted: Callable[[HeldOut, int, np.ndarray], np.ndarray]
    chance: Callable[[HeldOut], float]
    bounds: tuple[float, float] = (0, 1)
    direction: int = 1
    sides: Callable[[HeldOut], list[np.ndarray]] = lambda held: [np.ones(len(held.y), bool)]
    ranks: bool = False
    worst: Callable[[float], float] | None = None
    symbol: str = ""
    steady: bool = False

    def _repeats(self, held_out: HeldOut) -> int:
        return len(held_out.ranking_scores if self.ranks else held_out.predicted)

    def per_repeat(self, held_out: HeldOut) -> list[float]:
        even, repeats = held_out.weights[None], range(self._repeats(held_out))
        return [self.weighted(held_out, repeat, even).item() for repeat in repeats]

    def value(self, held_out: HeldOut) -> float:
        return float(np.mean(self.per_repeat(held_out)))

    def estimate(self, held_out: HeldOut) -> Estimate:
        statistic, repeats = partial(self.weighted, held_out), self._repeats(held_out)
        sides, chance = self.sides(held_out), self.chance(held_out)
        value, bounds = self.value(held_out), self.bounds
        if self.worst:
            bounds = (
                (self.worst(value), bounds[1]) if self.direction > 0 else (0, self.worst(value))
            )
        drawn = held_out.draws(statistic, repeats, sides, chance, bounds)
        ends = np.clip(central(*drawn), *self.bounds).tolist()
        return {"value": value, "ci": self._for_whole_cohort(value, ends, chance, held_out)}

    def _for_whole_cohort(
        self, value: float, ends: list[float], chance: float, held_out: HeldOut
    ) -> list[float]:
        """Move an interval from the folds' models to the model of all samples, which does better.

        More subjects help most between chance and perfection. They help further where the folds'
        panels differ in size, since markers are then just crossing the line of evidence. An end
        that does not beat chance is never moved past it. Near chance, where the folds' models share
        their luck, the interval also widens.
        """
        best = self.bounds[self.direction > 0]
        if not held_out.shortfall or not math.isfinite(best) or best == chance:
            return ends
        # From 0 at chance to 1 at the best.
        own, worse, better = (np.array([value, *ends[:: self.direction]]) - chance) / (
            best - chance
        )
        signal, width = max(own, 0), better - worse
        luck, room = _LUCK * width * (1 - signal) ** 4, held_out.shortfall * width * (1 - signal)
        worse, better = worse - luck, better + luck
        worse += (not self.steady) * min(
            np.clip(worse, 0, room * _CROSSING[0] * held_out.unsettled**2), max(own - worse, 0)
        )
        better += room * (
            _GROWTH * signal**0.5 + _CROSSING[1] * held_out.unsettled + _STEADY * self.steady
        )
        moved = np.clip(chance + np.array([worse, better]) * (best - chance), *self.bounds)
        return sorted(moved.round(12).tolist())

    def against_chance(self, held_out: HeldOut) -> Estimate:
        return self.estimate(held_out) | {"chance": self.chance(held_out)}

    def lead(self, first: HeldOut, second: HeldOut) -> Estimate:
        """How much better `first` is, on the same samples. Both get the same weights in a draw."""

        def gap(repeat: int, weights: np.ndarray) -> np.ndarray:
            own, other = (self.weighted(each, repeat, weights) for each in (first, second))
            return self.direction * (own - other)

        # The interval's imagined subject is one that only one of the two gets right.
        # Where it has many pairs or values, the other still gets half of those right by guessing.
        most = (self.bounds[1] - self.bounds[0]) / (1 + self.steady)
        drawn = first.draws(gap, self._repeats(first), self.sides(first), -most, (-most, most))
        ends = central(*drawn).tolist()
        gaps = np.subtract(self.per_repeat(first), self.per_repeat(second))
        return {"value": self.direction * float(gaps.mean()), "ci": ends}

    def merit(self, value: float) -> float:
        """Higher for a better value, and equal for two that differ only by rounding."""
        return round(self.direction * value, 12)

    def beats(self, score: Estimate, level: float) -> bool:
        """Whether the score's whole interval is better than `level`."""
        return all(self.direction * (end - level) > 0 for end in score["ci"])

    def clears(self, score: Estimate, level: float) -> bool:
        """Whether the score beats `level` by a standard error, a quarter of its interval."""
        low, high = score["ci"]
        return bool(self.direction * (score["value"] - level) > (high - low) / 4)

    def falls_short(self, score: Estimate, level: float) -> bool:
        return all(self.direction * (end - level) < 0 for end in score["ci"])

    @property
    def short(self) -> str:
        return self.symbol or self.name.upper()

    @property
    def called(self) -> str:
        """Its short name with an article, which goes by the sound of the first letter."""
        return f"{'an' if self.short[0] in 'AEFHILMNORSX' else 'a'} {self.short}"

    @property
    def title(self) -> str:
        return self.label[0].upper() + self.label[1:]

    @property
    def axis(self) -> tuple[float | None, float | None]:
        low, high = (end if math.isfinite(end) else None for end in self.bounds)
        return low, high
