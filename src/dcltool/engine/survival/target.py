"""An outcome that is a time to an event, such as death, which some patients have not had yet."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from dcltool.engine.evidence import fences
from dcltool.engine.ordered.target import Ordered
from dcltool.engine.samples import membership
from dcltool.engine.survival.cox import hazard_ratio
from dcltool.engine.survival.curves import KaplanMeier, survival_y
from dcltool.engine.survival.metrics import C_INDEX, has_pairs
from dcltool.engine.survival.outlook import GROUPS, Prognosis
from dcltool.errors import counted
from dcltool.plugin.held_out import HeldOut

FEWEST = 10


@dataclass(frozen=True)
class Survival(Ordered):
    """`y` is from `survival_y`, with a time of NaN for a sample without an outcome.

    `label` is the column of times. `event` is that of events, in which `event_values` mean one, if
    the user has said so. `horizons` are the times at which survival is predicted.
    `coding` says of each value in the column whether it was read as an event.
    """

    event: str = ""
    event_values: list[str] = field(default_factory=list)
    horizons: list[float] = field(default_factory=list)
    coding: dict[str, bool] = field(default_factory=dict)

    kind, described, prediction = "survival", "a time to an event", "risk"
    primary, metrics, checked_by = C_INDEX, (C_INDEX,), C_INDEX
    common_recipes = (
        *("discover", "classifier=ridge"),
        *("classifier=lasso", "selector=univariate"),
    )
    phrases: ClassVar = {
        "check": "a C-index of {value:.2f}, where guessing gives 0.50",
        "held_out": "had a C-index of {value:.2f} in held-out patients (95% interval {ci[0]:.2f} "
        "to {ci[1]:.2f}). That is how often, of two patients, the one with the higher risk had the "
        "event first. Guessing gives 0.50",
        "external": "had a C-index of {value:.2f} ({ci[0]:.2f} to {ci[1]:.2f}; guessing gives "
        "0.50)",
    }

    @cached_property
    def _by_event(self) -> bool:
        """Too few patients without the event cannot be shared among the folds."""
        return bool(self.y["event"].any() and (~self.y["event"]).sum() >= FEWEST)

    @cached_property
    def strata(self) -> np.ndarray:
        time = self.y["time"]
        return np.unique_inverse(self.y["event"] if self._by_event else time < np.median(time))[1]

    @property
    def strata_names(self) -> list[str]:
        names = ["no event", "event"] if self._by_event else ["longer times", "shorter times"]
        return names[: len(np.unique(self.strata))]

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.y["time"])

    @property
    def scorable(self) -> bool:
        return has_pairs(self.y)

    @property
    def typical(self) -> float:
        return float(np.median(times)) if (times := self.y["time"][self.y["event"]]).size else 0.0

    def measured(self) -> list[np.ndarray]:
        return [self.y["time"], self.y["event"].astype(float)]

    def shortage(self, subjects: np.ndarray) -> str:
        if (count := len(np.unique(subjects[self.y["event"]]))) < FEWEST:
            return (
                f"There are too few events: by the column {self.event!r}, "
                f"{counted(count, 'subject')} of {len(np.unique(subjects)):,} had one. It takes at "
                f"least {FEWEST} to learn a risk and to test it."
            )
        if not self.scorable or membership(self.strata, subjects).sum(axis=0).min() < 2:
            return f"The times in {self.label!r} hardly differ between the subjects. Check them."
        return ""

    def outlook(self) -> Prognosis:
        return Prognosis(self.horizons)

    def effects(
        self, X: np.ndarray, idle: np.ndarray, subjects: np.ndarray, cohort: np.ndarray
    ) -> dict[str, Any]:
        ratios = np.ones((X.shape[1], 3))
        for ratio, values, gaps in zip(ratios, np.clip(X, *fences(X)).T, idle.T, strict=True):
            rows = ~gaps if np.ptp(values[~gaps]) and has_pairs(self.y[~gaps]) else gaps | True
            own = (values[rows] - values[rows].mean()) / (values[rows].std() or 1)
            ratio[:] = hazard_ratio(self.y[rows], own[:, None], subjects[rows], cohort[rows])[0]
        names = "hazard_ratio", "hazard_ratio_low", "hazard_ratio_high"
        size = np.log(ratios[:, 0])
        found = {"direction": np.where(size > 0, "up", "down"), "effect_size": size}
        return found | dict(zip(names, ratios.T, strict=True))

    def observed(self) -> dict[str, Any]:
        return {"time": self.y["time"], "event": self.y["event"].astype(int)}

    @property
    def score_names(self) -> list[str]:
        return ["risk", *(f"survival_at_{each:.10g}" for each in self.horizons), "risk_group"]

    def columns(self, predicted: np.ndarray | None, scores: np.ndarray) -> dict[str, Any]:
        if "risk_group" in (found := super().columns(predicted, scores)) and scores.shape[1] > 1:
            found["risk_group"] = np.array(GROUPS, dtype=object)[scores[:, -1].astype(int)]
        return found

    def from_columns(self, table: pd.DataFrame) -> tuple[Self, np.ndarray, np.ndarray]:
        time, event, risk = (np.array(table.get(k, []), float) for k in ("time", "event", "risk"))
        return replace(self, y=survival_y(time, event)), risk, risk[:, None]

    def aligned(self, other: Self) -> Self:
        return replace(other, horizons=self.horizons)

    def describe(self, subjects: np.ndarray) -> dict[str, Any]:
        """The median follow-up is by the reverse Kaplan–Meier method, and None if not reached."""
        curve = KaplanMeier.of(self.y).censoring()
        halved = curve.times[curve.survival(curve.times) <= 0.5]
        return {
            "events": len(np.unique(subjects[self.y["event"]])),
            "coding": self.coding,
            "median_follow_up": float(halved[0]) if halved.size else None,
        }

    def stored(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in ("event", "event_values", "horizons")}
        return super().stored() | own

    @classmethod
    def restored(cls, label: str, entries: Mapping[str, Any]) -> Self:
        values, horizons = [*map(str, entries["event_values"])], [*map(float, entries["horizons"])]
        return cls(survival_y([], []), label, str(entries["event"]), values, horizons)

    def held_out(
        self, subjects: np.ndarray, seed: int, predicted: np.ndarray, **parts: Any
    ) -> HeldOut:
        return super().held_out(subjects, seed, predicted, **parts, horizons=(*self.horizons,))
