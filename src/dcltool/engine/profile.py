"""What a model's training samples looked like: the yardstick for those of another laboratory."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from dcltool.engine.model import Model
from dcltool.engine.samples import Samples

FAR = 3.0  # Interquartile ranges beyond which one wild value cannot move a mean any further.
# A feature is named as shifted beyond this many standard deviations, and as missing if its share of
# gaps has grown by this much.
SHIFTED, VANISHED = 1.0, 0.3
_NAMES = ("strata_means", "strata_variances", "strata_floors")


def tamed(values: np.ndarray) -> np.ndarray:
    """With each column's wild values clipped. Gaps stay."""
    ordered, known = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
    first, middle, third = (
        np.take_along_axis(ordered, place[None].clip(0), 0)[0]
        for place in (known // 4, known // 2, known - 1 - known // 4)
    )
    # Where most values are equal, as zeros are, the others are no outliers.
    tied = (values == middle).sum(axis=0) > known / 2
    reach = np.where(tied, np.inf, FAR * (third - first))
    return np.clip(values, first - reach, third + reach)


def moments(values: np.ndarray, subjects: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's mean, variance and number of subjects. Those count equally, and gaps not."""
    gaps, values = np.isnan(values), np.nan_to_num(tamed(values))
    weights = ~gaps / np.bincount(subjects)[subjects, None]
    with np.errstate(invalid="ignore"):
        mean = (weights * values).sum(axis=0) / (count := weights.sum(axis=0))
        variance = (weights * np.square(values - mean)).sum(axis=0) / np.maximum(count - 1, 1e-9)
    return mean, np.where(count > 1.5, variance, 0), count


def informative(fitted: Model, new: Samples) -> np.ndarray:
    """The prepared values of the model's features, with NaN where a gap only got the median."""
    values = fitted.selected(**new.inputs)
    idle = np.isnan(new.X[:, fitted.used]) & np.isclose(values, fitted.medians, rtol=0, atol=1e-9)
    return np.where(idle, np.nan, values)


@dataclass(frozen=True)
class Profile:
    """Strata × the model's features, in prepared values. `floors` is the share of the values that
    are a feature's lowest, as zeros and those below detection are."""

    means: np.ndarray
    variances: np.ndarray
    floors: np.ndarray

    @classmethod
    def of(cls, fitted: Model, train: Samples) -> Self:
        values, strata = informative(fitted, train), train.strata
        each = (
            moments(values[strata == s], train.subjects[strata == s]) for s in np.unique(strata)
        )
        means, variances, _ = map(np.array, zip(*each, strict=True))
        lowest = np.isnan(train.X[:, fitted.used]) & fitted.preprocessor.fills_low
        for rows in (train.cohort == code for code in np.unique(train.cohort)):
            lowest[rows] |= values[rows] == np.fmin.reduce(values[rows])
        floors = np.array([lowest[strata == s].mean(axis=0) for s in np.unique(strata)])
        return cls(np.where(np.isnan(means), fitted.medians, means), variances, floors)

    @classmethod
    def stored(cls, arrays: Mapping[str, np.ndarray]) -> Self | None:
        return cls(*(arrays[name] for name in _NAMES)) if _NAMES[0] in arrays else None

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return dict(zip(_NAMES, (self.means, self.variances, self.floors), strict=True))

    def fits(self, strata: int, features: int) -> bool:
        """Whether stored arrays are whole."""
        shaped = self.means.shape == self.variances.shape == self.floors.shape == (strata, features)
        return shaped and bool(
            np.isfinite(self.means + self.floors + np.sqrt(self.variances)).all()
        )

    def may_be_flat(self, mix: np.ndarray, subjects: int) -> np.ndarray:
        """Mask of the features that chance could leave at their lowest in so many subjects."""
        return (mix @ self.floors) ** subjects >= 0.001

    def mixture(self, mix: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of a cohort with these shares of the strata, or equal ones."""
        mean = np.average(self.means, 0, mix)
        return mean, np.average(self.variances + np.square(self.means - mean), 0, mix)
