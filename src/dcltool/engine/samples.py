"""The arrays that a recipe is fitted on."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from dcltool.engine.target import Target

_BY_SAMPLE = ("X", "subjects", "cohort", "batch", "covariates")


@dataclass(frozen=True)
class Samples:
    """`subjects` and `cohort` are integer codes from 0, and `batch` holds names.

    `covariates` is samples × columns of text, with "" for a gap. `absent` is cohorts × features,
    and masks those that a cohort did not measure.
    """

    X: np.ndarray
    outcome: Target | None
    subjects: np.ndarray
    cohort: np.ndarray
    batch: np.ndarray | None = None
    covariates: np.ndarray | None = None
    absent: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> Self:
        parts = {k: v[rows] for k in _BY_SAMPLE if (v := getattr(self, k)) is not None}
        return replace(self, **parts, outcome=self.outcome and self.outcome.take(rows))

    @property
    def inputs(self) -> dict[str, Any]:
        """What a fitted model may be shown of new samples."""
        absent = None if self.absent is None else self.absent[self.cohort]
        return {"X": self.X, "batch": self.batch, "covariates": self.covariates, "absent": absent}

    @property
    def target(self) -> Target:
        """`outcome`, for code that runs only on samples that have one."""
        assert self.outcome is not None
        return self.outcome

    @property
    def strata(self) -> np.ndarray:
        return np.zeros(len(self.X), dtype=int) if self.outcome is None else self.outcome.strata


def membership(y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Subjects × strata: whether the subject has a sample in the stratum."""
    table = np.zeros((subjects.max() + 1, y.max() + 1), dtype=bool)
    table[subjects, y] = True
    return table


def subject_labels(y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Each subject's one stratum, or -1 where it has several."""
    table = membership(y, subjects)
    return np.where(table.sum(axis=1) == 1, table.argmax(axis=1), -1)


def per_subject(
    X: np.ndarray, y: np.ndarray, subjects: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean of each subject's samples in each stratum, with its stratum and subject."""
    units, codes = np.unique(np.column_stack([subjects, y]), axis=0, return_inverse=True)
    means = sparse.csr_array((np.ones(len(X)), (codes, np.arange(len(X))))) @ X
    means /= np.bincount(codes)[:, None]
    return means, units[:, 1], units[:, 0]
