"""An outcome that is a number, such as an age or the days until labour."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from dcltool.engine.continuous.metrics import MAE, R2, RMSE, SPEARMAN
from dcltool.engine.continuous.outlook import PredictionInterval
from dcltool.engine.evidence import fences
from dcltool.engine.ordered.response import Response
from dcltool.engine.ordered.target import Level, Ordered
from dcltool.engine.samples import membership
from dcltool.errors import counted

FEWEST = 6


@dataclass(frozen=True)
class Continuous(Ordered):
    """`y` has NaN for a sample without an outcome. The strata are its thirds."""

    kind, described = "continuous", "a continuous outcome"
    primary, metrics, checked_by = R2, (R2, RMSE, MAE, SPEARMAN), SPEARMAN
    common_recipes = ("discover", "classifier=ridge", "classifier=lasso", "classifier=rf")
    phrases: ClassVar = {
        "check": "a rank correlation of {value:z.2f}, where guessing gives 0",
        "held_out": "predicted held-out samples with an R² of {value:z.2f} (95% interval "
        "{ci[0]:z.2f} to {ci[1]:z.2f}). Giving everyone the mean scores 0, and a perfect model 1",
        "external": "had an R² of {value:z.2f} ({ci[0]:z.2f} to {ci[1]:z.2f}; the mean gives 0)",
    }

    @cached_property
    def strata(self) -> np.ndarray:
        places = (pd.Series(self.y).rank().to_numpy() - 0.5) / len(self.y)
        return np.unique_inverse(np.floor(3 * places))[1]

    @property
    def strata_names(self) -> list[str]:
        parts = (self.y[self.strata == stratum] for stratum in np.unique(self.strata))
        return [" to ".join(dict.fromkeys(f"{v:.4g}" for v in (p.min(), p.max()))) for p in parts]

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.y)

    @property
    def scorable(self) -> bool:
        return len(self.y) > 2 and bool(np.ptp(self.y))

    @property
    def typical(self) -> float:
        return float(np.abs(self.y).mean()) if len(self.y) else 0.0

    def measured(self) -> list[np.ndarray]:
        return [self.y]

    def shortage(self, subjects: np.ndarray) -> str:
        if (count := len(np.unique(self.y))) < 3:
            return (
                f"The outcome {self.label!r} has only {counted(count, 'value')} among the samples "
                "used. For classes, name the column with --label in place of --outcome."
            )
        if (count := len(np.unique(subjects))) < FEWEST:
            return (
                f"Only {counted(count, 'subject')} have a value of {self.label!r}. It takes at "
                f"least {FEWEST} to learn a number and to test that."
            )
        sizes = membership(self.strata, subjects).sum(axis=0)
        return bool(len(sizes) < 2 or sizes.min() < 2) * (
            f"Nearly all of the variation in {self.label!r} comes from one subject, so no split "
            "can both learn it and test it. It takes more subjects with other values."
        )

    def guess(self) -> Level:
        level = Level()
        level.intercept_ = float(self.y.mean()) if len(self.y) else 0.0
        return level

    def outlook(self) -> PredictionInterval:
        return PredictionInterval()

    def effects(
        self, X: np.ndarray, idle: np.ndarray, subjects: np.ndarray, cohort: np.ndarray
    ) -> dict[str, Any]:
        response = Response(self.y, cohort=cohort)
        X = response.centred(np.clip(X, *fences(X)))
        measured = response.correlations(np.where(idle, np.nan, X))
        size = np.nan_to_num(np.where(np.isnan(measured), response.correlations(X), measured))
        return {"direction": np.where(size > 0, "up", "down"), "effect_size": size}

    def observed(self) -> dict[str, Any]:
        return {"outcome": self.y}

    @property
    def score_names(self) -> list[str]:
        return ["predicted", "low", "high"]

    def from_columns(self, table: pd.DataFrame) -> tuple[Self, np.ndarray, np.ndarray]:
        y, predicted = (np.array(table.get(key, []), float) for key in ("outcome", "predicted"))
        return replace(self, y=y), predicted, predicted[:, None]

    def describe(self, subjects: np.ndarray) -> dict[str, Any]:
        ends = dict(zip(("min", "median", "max"), np.quantile(self.y, [0, 0.5, 1]), strict=True))
        ends |= {"mean": self.y.mean(), "sd": self.y.std()}
        return {"outcome": {name: float(value) for name, value in ends.items()}}
