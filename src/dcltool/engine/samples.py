"""The arrays that a recipe is fitted on."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Samples:
    """`y` and `subjects` are integer codes from 0; `batch` holds names.

    `covariates` is samples × columns of text, with "" for a gap.
    """

    X: np.ndarray
    y: np.ndarray | None
    subjects: np.ndarray
    batch: np.ndarray | None = None
    covariates: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(None if part is None else part[rows] for part in vars(self).values()))  # type: ignore[arg-type]

    @property
    def inputs(self) -> dict[str, Any]:
        """What a fitted model may be shown of new samples."""
        return {"X": self.X, "batch": self.batch, "covariates": self.covariates}

    @property
    def labels(self) -> np.ndarray:
        """`y`, for code that runs only on labelled samples."""
        assert self.y is not None
        return self.y


def membership(y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Subjects × classes: whether the subject has a sample in the class."""
    table = np.zeros((subjects.max() + 1, y.max() + 1), dtype=bool)
    table[subjects, y] = True
    return table


def subject_labels(y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Each subject's one class, or -1 where its label varies."""
    table = membership(y, subjects)
    return np.where(table.sum(axis=1) == 1, table.argmax(axis=1), -1)


def per_subject(
    X: np.ndarray, y: np.ndarray, subjects: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean of each subject's samples in each class, with its class and subject."""
    units, codes = np.unique(np.column_stack([subjects, y]), axis=0, return_inverse=True)
    means = sparse.csr_array((np.ones(len(X)), (codes, np.arange(len(X))))) @ X
    means /= np.bincount(codes)[:, None]
    return means, units[:, 1], units[:, 0]
