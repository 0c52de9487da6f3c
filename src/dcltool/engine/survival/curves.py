"""Times to an event, and the share of patients who are still without it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri


def survival_y(time: ArrayLike, event: ArrayLike) -> np.ndarray:
    """Times and events as the one array that `fit` takes, laid out as in scikit-survival.

    >>> survival_y([2.5, 4], [True, False])["time"].tolist()
    [2.5, 4.0]
    """
    y = np.empty(len(np.asarray(time)), dtype=[("event", bool), ("time", float)])
    y["event"], y["time"] = event, time
    return y


@dataclass(frozen=True)
class KaplanMeier:
    """For each distinct time: the weight that was `at_risk` just before it, and its `events`."""

    times: np.ndarray
    at_risk: np.ndarray
    events: np.ndarray

    @classmethod
    def of(cls, y: np.ndarray, weights: np.ndarray | None = None) -> Self:
        times, places = np.unique(y["time"], return_inverse=True)
        weights = np.ones(len(y)) if weights is None else weights
        at_risk = np.bincount(places, weights)[::-1].cumsum()[::-1]
        return cls(times, at_risk, np.bincount(places, weights * y["event"]))

    def censoring(self) -> Self:
        """The curve of being followed up. At one time, events come before losses."""
        left = self.at_risk - self.events
        return type(self)(self.times, left, left - np.append(self.at_risk[1:], 0))

    def _steps(self, values: np.ndarray, first: float, at: ArrayLike, before: bool) -> np.ndarray:
        places = np.searchsorted(self.times, at, "left" if before else "right")
        return np.append(first, values)[places]

    def survival(self, at: ArrayLike, before: bool = False) -> np.ndarray:
        """At those times, or just `before` them.

        >>> KaplanMeier.of(survival_y([1, 2, 3, 4], [1, 0, 1, 0])).survival([0, 1, 3]).tolist()
        [1.0, 0.75, 0.375]
        """
        hazards = (self.events / np.maximum(self.at_risk, 1e-12)).clip(0, 1)
        return self._steps(np.cumprod(1 - hazards), 1, at, before)

    def interval(self, at: ArrayLike) -> np.ndarray:
        """Both ends of the 95% interval, by Greenwood's variance on the log-log scale.

        Before the first event that has none, so the lower end is Clopper and Pearson's.
        """
        terms = self.events / np.maximum(self.at_risk * (self.at_risk - self.events), 1e-12)
        error, share = np.sqrt(self._steps(terms.cumsum(), 0, at, False)), self.survival(at)
        inside = (share > 0) & (share < 1)
        reach = ndtri(0.975) * error / -np.log(np.where(inside, share, 0.5))
        low, high = share ** np.exp(np.array([reach, -reach]) * inside)
        exact = 0.025 ** (1 / np.maximum(self.remaining(at), 1e-9))
        return np.array(
            [
                np.where(share == 1, exact, low),
                np.where(share, high, 1 - 0.025 ** (1 / self.at_risk[0])),
            ]
        )

    def remaining(self, at: ArrayLike) -> np.ndarray:
        """The weight that is at risk at those times."""
        return np.append(self.at_risk, 0)[np.searchsorted(self.times, at)]


def known_at(y: np.ndarray, horizon: float) -> np.ndarray:
    """What each sample counts for at a horizon: nothing if it was lost before, and else more, by
    the inverse of the chance of having been followed that long."""
    followed = KaplanMeier.of(y).censoring()
    chance = np.where(
        y["time"] > horizon, followed.survival(horizon), followed.survival(y["time"], before=True)
    )
    return ((y["time"] > horizon) | y["event"]) / np.maximum(chance, 1e-12)
