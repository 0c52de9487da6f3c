"""One row for each subject and class, so that repeated samples are not counted as new patients."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from dcltool.engine.cohorts import linked
from dcltool.engine.samples import per_subject


@dataclass(frozen=True)
class SubjectMeans:
    """`values` has the mean of a subject's measured values in a class, or NaN, and `visits` how
    many those are. `scatter` is each feature's sum of squares around those means. `y`, `subjects`
    and the terms that are `given` are those of each row."""

    values: np.ndarray
    visits: np.ndarray
    scatter: np.ndarray
    y: np.ndarray
    subjects: np.ndarray
    given: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, subjects: np.ndarray, given: np.ndarray) -> Self:
        given, classes, owners = per_subject(given, y, subjects)
        rows = np.unique_inverse(subjects * (y.max() + 1) + y)[1]
        members = sparse.csr_array((np.ones(len(y)), (rows, np.arange(len(y)))))
        visits = members @ ~np.isnan(X)
        values = members @ np.nan_to_num(X) / np.where(visits > 0, visits, np.nan)
        return cls(
            values, visits, np.nansum(np.square(X - values[rows]), 0), classes, owners, given
        )

    @property
    def paired(self) -> bool:
        """Whether every subject is in several classes, and all can be compared within subjects."""
        everyone = np.bincount(self.subjects).min() > 1
        return bool(everyone and linked(self.subjects, self.y, self.y.max() + 1))

    @property
    def partly_paired(self) -> bool:
        return bool(np.bincount(self.subjects).max() > 1 and not self.paired)

    @property
    def phrase(self) -> str:
        """What a test on these rows is done on, to follow its name."""
        several = np.bincount(self.subjects).max() > 1
        means = f" on each subject's mean{' in each class' * bool(several)}"
        return means * bool(self.visits.max() > 1) + ", paired by subject" * self.paired
