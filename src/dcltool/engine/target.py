"""The outcome to be predicted. All that depends on its kind is asked of it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from dcltool.engine.evidence import Evidence
from dcltool.engine.metric import Estimate, Metric
from dcltool.plugin.held_out import HeldOut


@dataclass(frozen=True)
class Target(ABC):
    """`y` has an entry for each sample, from the column `label`."""

    y: np.ndarray
    label: str

    # Its name in a method's `targets`, and the words for the outcome and for one or more strata.
    kind: ClassVar[str]
    described: ClassVar[str]
    noun: ClassVar[str]
    stratum: ClassVar[str]
    strata_noun: ClassVar[str]
    prediction: ClassVar[str] = "predicted"  # Its column in a table.
    # The verdict rests on the `primary` metric. A comparison shows all `metrics`, that one first.
    primary: ClassVar[Metric]
    metrics: ClassVar[tuple[Metric, ...]]
    # What says whether a batch or the gaps predict it. For a number or survival it goes by the
    # patients' order alone, so it also says whether the markers hold in another cohort.
    checked_by: ClassVar[Metric]
    # Whether its strata are the outcome itself, and so mean the same in every cohort.
    fixed_strata: ClassVar[bool] = False
    # The methods and recipes that a command takes if it is given none.
    model: ClassVar[str]
    search: ClassVar[dict[str, str]]
    common_recipes: ClassVar[tuple[str, ...]]
    # The primary metric in a sentence, as a format of `value`, `ci` and `chance`: that of a
    # `check`, of the `held_out` samples, and of an `external` cohort.
    phrases: ClassVar[dict[str, str]]

    @property
    @abstractmethod
    def strata(self) -> np.ndarray:
        """Codes of the few groups that a split keeps in proportion, from these samples alone."""

    @property
    @abstractmethod
    def strata_names(self) -> list[str]: ...

    @property
    @abstractmethod
    def known(self) -> np.ndarray:
        """Mask of the samples that have an outcome."""

    @property
    def groups(self) -> np.ndarray:
        """Codes of the patients who should look alike in every cohort."""
        return self.strata

    @property
    def scorable(self) -> bool:
        """Whether these samples differ enough for the primary metric."""
        return bool(np.ptp(self.strata))

    @abstractmethod
    def shortage(self, subjects: np.ndarray) -> str:
        """Why there is too little of it to learn from and to validate on, if that is so."""

    @staticmethod
    @abstractmethod
    def scores(estimator: Any, X: np.ndarray, batch: np.ndarray | None) -> np.ndarray:
        """A row for each sample, by which it is ranked."""

    @classmethod
    def predict(cls, estimator: Any, X: np.ndarray, batch: np.ndarray | None) -> np.ndarray:
        return cls.decided(cls.scores(estimator, X, batch))

    @staticmethod
    @abstractmethod
    def decided(scores: np.ndarray) -> np.ndarray:
        """The prediction that goes with each row of scores."""

    def outlook(self) -> Any:
        """The unfitted `Outlook` that follows its models, if any does."""
        return None

    @abstractmethod
    def guess(self) -> Any:
        """The fitted estimator that stands in where a selector has chosen nothing."""

    @abstractmethod
    def ridge(self, X: np.ndarray, new: np.ndarray) -> np.ndarray:
        """What a quick linear model of these samples' `X` predicts for `new`, for the checks."""

    @abstractmethod
    def copies(
        self, X: np.ndarray, prepared: np.ndarray, kept: np.ndarray, subjects: np.ndarray
    ) -> np.ndarray:
        """Mask of the features that copy the outcome. `prepared` has those `kept`, with no gap."""

    def is_copied_by(self, values: np.ndarray) -> bool:
        """Whether a column of numbers repeats it in a way that the strata do not show."""
        return False

    @abstractmethod
    def association(self, batches: np.ndarray, subjects: np.ndarray) -> tuple[float, float]:
        """How strongly it follows these codes, by subject and from 0 to 1, and the p-value."""

    @abstractmethod
    def plain_scores(self, X: np.ndarray, new: np.ndarray, cohort: np.ndarray) -> np.ndarray:
        """The scores for `new` of the usual model of a few standardised clinical terms."""

    @abstractmethod
    def evidence(
        self, X: np.ndarray, subjects: np.ndarray, given: Any, spread: Any, **where: Any
    ) -> Evidence:
        """What `weigh_evidence` finds for the columns of `X`, counting each subject once.

        `where` has each sample's `cohort`, and each column's `modality` or None.
        """

    @abstractmethod
    def effects(
        self, X: np.ndarray, idle: np.ndarray, subjects: np.ndarray, cohort: np.ndarray
    ) -> dict[str, Any]:
        """Columns of panel.tsv, among them `direction` and `effect_size`. `idle` masks the values
        of `X` that only fill a gap."""

    @abstractmethod
    def marker_effects(self, X: np.ndarray, subjects: np.ndarray) -> np.ndarray:
        """Groups × features: effect sizes that cohorts can be compared by. `X` may have gaps."""

    @abstractmethod
    def observed(self) -> dict[str, Any]:
        """The outcome, as columns of predictions.tsv."""

    @abstractmethod
    def columns(self, predicted: np.ndarray | None, scores: np.ndarray) -> dict[str, Any]:
        """What `predict` gives, or only its scores, as columns of a table."""

    def weights(self, form: np.ndarray) -> dict[str, np.ndarray]:
        """The rows of an estimator's `linear_form`, as columns of formula.tsv."""
        return {"weight": form[0]}

    @abstractmethod
    def from_columns(self, table: pd.DataFrame) -> tuple[Self, np.ndarray, np.ndarray]:
        """The reverse of `observed` and `columns`, as far as the table has those."""

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, y=self.y[rows])

    def subset(self, rows: np.ndarray) -> Self:
        """As `take`, but as if there had never been other samples."""
        return self.take(rows)

    def aligned(self, other: Self) -> Self:
        """Another file's outcome in the terms of this one. What has no place there is unknown."""
        return other

    def check_test(self, other: Self) -> list[str]:
        """Refuse a test cohort's outcome that cannot be scored. Returns cautions."""
        return []

    def cautions(self, metrics: Mapping[str, Any]) -> list[str]:
        """What a reader of these metrics should know."""
        return []

    def claim(self, score: Estimate) -> Estimate:
        """The part of a model's own score with which these samples' can be compared."""
        return score

    def describe(self, subjects: np.ndarray) -> dict[str, Any]:
        """Entries for a cohort's description in metrics.json."""
        return {}

    def stored(self) -> dict[str, Any]:
        """The entries of a result or a model from which `restored` makes one with no samples."""
        return {"target": self.kind}

    @classmethod
    def restored(cls, label: str, entries: Mapping[str, Any]) -> Self:
        return cls(np.empty(0), label)

    @abstractmethod
    def check_model(
        self, estimator: Any, predicted: np.ndarray, scores: np.ndarray, claim: Estimate | None
    ) -> None:
        """Raise an error unless a loaded estimator, its answers and its score fit this outcome."""

    @abstractmethod
    def shuffled(self, subjects: np.ndarray, cohort: np.ndarray, rng: np.random.Generator) -> Self:
        """The outcomes swapped at random between subjects, and within those that have several."""

    def held_out(
        self, subjects: np.ndarray, seed: int, predicted: np.ndarray, **parts: Any
    ) -> HeldOut:
        """These samples with their predictions, and any other `parts` of a `HeldOut`."""
        none, codes = np.empty(0), np.unique(subjects, return_inverse=True)[1]
        blocks = np.zeros(len(codes), dtype=int)
        held = HeldOut([], None, self.y, codes, none, predicted, none, none, blocks, "pooled", seed)
        if (cohorts := parts.pop("cohorts", None)) is not None and np.ptp(cohorts):
            # Scores are compared within a cohort only.
            held = replace(held, cohorts=cohorts, blocks=cohorts, ranking_basis="within-cohort")
        return replace(held, **parts)
