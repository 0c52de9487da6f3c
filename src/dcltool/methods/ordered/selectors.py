"""Selection for a number, or for a time to an event through its martingale residuals."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from dcltool.engine.evidence import Evidence, fences
from dcltool.engine.ordered.response import Response
from dcltool.engine.ordered.target import shuffled_rows
from dcltool.engine.samples import per_subject
from dcltool.methods.selectors.base import RankingSelector, best_first, handicapped
from dcltool.methods.selectors.forward import Forward
from dcltool.methods.selectors.stability import Stability, Units
from dcltool.plugin import N_FEATURES
from dcltool.plugin.validation import ordered, subject_codes


@dataclass(repr=False, eq=False)
class Univariate(RankingSelector):
    """Select by the moderated F test with which `forward` finds its candidates.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(40, 5))
    >>> Univariate(n_features=1).fit(X, X[:, 3] + X[:, 0] / 3).get_support(indices=True).tolist()
    [3]
    """

    n_features: int = 20

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        spread: np.ndarray | None = None,
        given: np.ndarray | None = None,
        cohort: np.ndarray | None = None,
        modality: np.ndarray | None = None,
    ) -> Self:
        data, outcome = ordered(self, X, y)
        clipped, subjects = (
            np.clip(data, *fences(data, None, cohort)),
            subject_codes(groups, len(data)),
        )
        found = Response(outcome, given, cohort).evidence(clipped, subjects, spread, modality)
        self.scores_ = found.statistic
        self.ranking_ = np.argsort(best_first(-handicapped(found.p, modality), self.scores_)) + 1
        self.support_ = self.ranking_ <= N_FEATURES.parse(self.n_features)
        return self


class OrderedForward(Forward):
    """As `Forward`: add, one at a time, the feature that explains most of what is left.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(60, 30))
    >>> OrderedForward(max_features=2).fit(X, X[:, 3] - X[:, 7]).get_support(indices=True).tolist()
    [3, 7]
    """

    _relation = "followed the outcome"

    def _checked(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray, int]:
        return *ordered(self, X, y), 1

    def _evidence(
        self, X: np.ndarray, y: np.ndarray, subjects: np.ndarray, **told: Any
    ) -> Evidence:
        response = Response(y, told["given"], told["cohort"])
        return response.evidence(X, subjects, told["spread"], told["modality"])

    def _contrasts(
        self, X: np.ndarray, y: np.ndarray, subjects: np.ndarray, **told: Any
    ) -> tuple[np.ndarray, np.ndarray]:
        response = Response(y, told["given"], told["cohort"])
        values = response.beyond(X)[0] / np.sqrt(len(X))
        return (response.residuals @ values / (np.linalg.norm(response.residuals) or 1))[
            None
        ], values


class OrderedStability(Stability):
    """As `Stability`. A subject's samples that share an outcome count as one.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(80, 50))
    >>> OrderedStability().fit(X, X[:, :3].sum(axis=1)).get_support(indices=True).tolist()
    [0, 1, 2]
    """

    def _units(
        self, X: ArrayLike, y: ArrayLike, groups: Any, cohort: Any
    ) -> tuple[np.ndarray, Units]:
        data, outcome = ordered(self, X, y)
        response, (outcomes, codes) = Response(outcome, cohort=cohort), np.unique_inverse(outcome)
        both = np.column_stack([response.centred(data), response.residuals, response.cohort])
        both, codes, subjects = per_subject(both, codes, subject_codes(groups, len(data)))
        residuals, cohorts = both[:, -2], both[:, -1].round().astype(int)

        def shuffle(rng: np.random.Generator) -> np.ndarray:
            return shuffled_rows(outcomes[codes], subjects, cohorts, rng)

        def strength(values: np.ndarray) -> np.ndarray:
            return np.abs(residuals @ values)

        return both[:, :-2], Units(residuals[:, None], 0 * codes, subjects, strength, shuffle)
