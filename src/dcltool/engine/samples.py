"""The arrays that a recipe is fitted on."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from dcltool.engine.target import Target

_BY_SAMPLE = ("X", "subjects", "cohort", "batch", "covariates", "clinical")


@dataclass(frozen=True)
class Samples:
    """`subjects` and `cohort` are integer codes from 0, and `batch` holds names.

    `covariates` are for a correction, and `clinical` for the model. Both are samples × columns of
    text, with "" for a gap. `absent` is cohorts × features, and masks those that a cohort did not
    measure.
    """

    X: np.ndarray
    outcome: Target | None
    subjects: np.ndarray
    cohort: np.ndarray
    batch: np.ndarray | None = None
    covariates: np.ndarray | None = None
    absent: np.ndarray | None = None
    clinical: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> Self:
        parts = {k: v[rows] for k in _BY_SAMPLE if (v := getattr(self, k)) is not None}
        return replace(self, **parts, outcome=self.outcome and self.outcome.take(rows))

    @property
    def inputs(self) -> dict[str, Any]:
        """What a fitted model may be shown of new samples."""
        absent = None if self.absent is None else self.absent[self.cohort]
        shown = {key: getattr(self, key) for key in ("X", "batch", "covariates", "clinical")}
        return shown | {"absent": absent, "cohort": self.cohort}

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
    units, codes = np.unique(subjects * (count := int(y.max()) + 1) + y, return_inverse=True)
    means = sparse.csr_array((np.ones(len(X)), (codes, np.arange(len(X))))) @ X
    means /= np.bincount(codes)[:, None]
    return means, units % count, units // count


def mix_of(strata: np.ndarray, subjects: np.ndarray, count: int) -> np.ndarray:
    """The share of each of `count` strata, with the subjects counting equally."""
    sizes = np.bincount(strata, 1 / np.bincount(subjects)[subjects], count)
    return sizes / sizes.sum()
