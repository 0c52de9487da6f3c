"""An outcome that puts the patients in an order, and is predicted by one score for each."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from dcltool.blocks import column_blocks
from dcltool.engine.evidence import Evidence
from dcltool.engine.metric import Estimate
from dcltool.engine.ordered.response import Response
from dcltool.engine.target import Target
from dcltool.errors import DclError
from dcltool.plugin.calls import call

# No real marker's ranks, or a clinical column's, correlate this well with those of an outcome.
_COPY = 0.99
_UNITS = 5  # Days and weeks differ by more than this factor, and cohorts' prognoses hardly do.


class Level:
    """Predicts the same for everyone."""

    intercept_ = 0.0

    def linear_form(self) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros((1, 0)), np.array([self.intercept_])

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.full(len(X), self.intercept_)


@dataclass(frozen=True)
class Ordered(Target):
    """The first column of its scores is the prediction. An outlook adds the others."""

    noun, stratum, strata_noun = "outcome", "outcome group", "outcome groups"
    model = "ridge"
    search: ClassVar = {"selector": "forward", "reducer": "none", "classifier": "robust-ridge"}

    @abstractmethod
    def measured(self) -> list[np.ndarray]:
        """The outcome's own columns, as numbers."""

    @property
    @abstractmethod
    def typical(self) -> float:
        """The size of its values, or of the times of its events. It is 0 if there are none."""

    def other_units(self, typical: float) -> str:
        """Why these seem to be in other units than training's, which were `typical`, if they do."""
        if not (typical and self.typical) or 1 / _UNITS < self.typical / typical < _UNITS:
            return ""
        return (
            f"The values of {self.label!r} are typically {self.typical:.3g} here, and were "
            f"{typical:.3g} in training. They seem to be in other units."
        )

    def stored(self) -> dict[str, Any]:
        return super().stored() | {"typical": self.typical}

    @property
    def groups(self) -> np.ndarray:
        return np.zeros(len(self.y), dtype=int)

    @staticmethod
    def scores(estimator: Any, X: np.ndarray, batch: np.ndarray | None) -> np.ndarray:
        return np.asarray(call(estimator.predict, X, batch=batch), dtype=float).reshape(-1, 1)

    @staticmethod
    def decided(scores: np.ndarray) -> np.ndarray:
        return scores[..., 0]

    def guess(self) -> Level:
        return Level()

    def ridge(self, X: np.ndarray, new: np.ndarray) -> np.ndarray:
        from sklearn.linear_model import ridge_regression  # Slow to load, and `import` needs none.

        mean = X.mean(axis=0)
        return (new - mean) @ np.ravel(ridge_regression(X - mean, Response(self.y).residuals, 1.0))

    def plain_scores(self, X: np.ndarray, new: np.ndarray, cohort: np.ndarray) -> np.ndarray:
        response = Response(self.y, X, cohort)
        weights, intercept = response.linear_form(X[:, :0], np.empty(0), X[:0].T)
        return (new @ weights + intercept)[:, None]

    def copies(
        self, X: np.ndarray, prepared: np.ndarray, kept: np.ndarray, subjects: np.ndarray
    ) -> np.ndarray:
        found, places = np.zeros(len(kept), dtype=bool), np.flatnonzero(kept)
        telling = (each for each in self.measured() if np.ptp(each) and len(each) >= 12)
        responses = [Response(pd.Series(each).rank().to_numpy()) for each in telling]
        for block in column_blocks(prepared):
            ranks = pd.DataFrame(prepared[:, block]).rank().to_numpy()
            for response in responses:
                found[places[block]] |= np.abs(response.correlations(ranks)) >= _COPY
        return found

    def is_copied_by(self, values: np.ndarray) -> bool:
        pairs = (pd.DataFrame({"own": own, "other": values}) for own in self.measured())
        return any(abs(pair.corr("spearman", 10).iloc[0, 1]) >= _COPY - 0.02 for pair in pairs)

    def association(self, batches: np.ndarray, subjects: np.ndarray) -> tuple[float, float]:
        units = pd.Series(Response(self.y).residuals).groupby([batches, subjects]).mean()
        between, within = (count := units.index.levshape[0]) - 1, len(units) - count
        if not (between and within and units.var()):
            return 0.0, 1.0
        share = min(units.groupby(level=0).transform("mean").var() / units.var(), 1 - 1e-12)
        return share**0.5, fdtrc(between, within, share / between / (1 - share) * within)

    def evidence(
        self, X: np.ndarray, subjects: np.ndarray, given: Any, spread: Any, **where: Any
    ) -> Evidence:
        response = Response(self.y, given, where["cohort"])
        return response.evidence(X, subjects, spread, where["modality"])

    def marker_effects(self, X: np.ndarray, subjects: np.ndarray) -> np.ndarray:
        return Response(self.y).correlations(X)[None]

    def check_test(self, other: Self) -> list[str]:
        if not other.scorable:
            raise DclError(
                f"Its values of {other.label!r} do not put any patient before another, so there is "
                "nothing to score. `dcltool predict` gives the predictions."
            )
        return [f"In the test cohort: {why}"] if (why := other.other_units(self.typical)) else []

    def check_model(
        self, estimator: Any, predicted: np.ndarray, scores: np.ndarray, claim: Estimate | None
    ) -> None:
        if scores.shape != (len(predicted), len(self.score_names)):
            raise ValueError("its predictions do not fit the rest")

    @property
    @abstractmethod
    def score_names(self) -> list[str]:
        """What the columns of its scores are called in a table."""

    def columns(self, predicted: np.ndarray | None, scores: np.ndarray) -> dict[str, Any]:
        return dict(zip(self.score_names, scores.T, strict=False))

    def shuffled(self, subjects: np.ndarray, cohort: np.ndarray, rng: np.random.Generator) -> Self:
        return self.take(shuffled_rows(self.y, subjects, cohort, rng))


def shuffled_rows(
    y: np.ndarray, subjects: np.ndarray, cohort: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """For each sample, the row whose outcome it gets. Subjects swap outcomes within their cohort.

    Those whose outcome changes between visits swap with others of as many visits, and get the
    values in a new order. Shuffling within subjects alone would leave a signal between them.
    """
    cells = subjects * (cohort.max() + 1) + cohort
    _, first, units, sizes = np.unique_all(cells)
    varies = np.bincount(units, y != y[first[units]]) > 0
    kinds, donors = cohort[first] * (len(y) + 1) + sizes * varies, np.empty(len(first), dtype=int)
    donors[np.argsort(kinds, kind="stable")] = np.lexsort([rng.random(len(kinds)), kinds])
    mixed, starts = np.lexsort([rng.random(len(y)), units]), sizes.cumsum() - sizes
    visits = np.empty(len(y), dtype=int)
    visits[np.argsort(units, kind="stable")] = np.arange(len(y)) - np.repeat(starts, sizes)
    return mixed[starts[donors[units]] + visits * varies[units]]
