"""What a selector returns for the differential table."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtr, stdtrit


@dataclass(frozen=True)
class Differences:
    """How each feature differs between the classes, with NaN where that cannot be estimated.

    `effect`, its 95% interval from `low` to `high`, and `p` are contrasts × features. `overall` is
    each feature's p-value for any difference between the classes. `test` names the test in a
    phrase, such as "a t-test on each subject's mean".
    """

    effect: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray
    overall: np.ndarray
    test: str

    @classmethod
    def from_errors(
        cls,
        effect: np.ndarray,
        error: np.ndarray,
        freedom: np.ndarray,
        overall: np.ndarray,
        test: str,
    ) -> Self:
        """By Student's t, from each effect's standard error and degrees of freedom.

        >>> found = Differences.from_errors(*np.array([[[3.0]], [[1]], [[10]]]), np.ones(1), "t")
        >>> found.low.round(2).item(), found.p.round(3).item()
        (0.77, 0.013)
        """
        reach, p = error * stdtrit(freedom, 0.975), 2 * stdtr(freedom, -np.abs(effect / error))
        return cls(effect, effect - reach, effect + reach, p, overall, test)
