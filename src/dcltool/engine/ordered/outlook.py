"""What a model's one score means for a patient, learned from subjects that it was not fitted on."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Self

import numpy as np

from dcltool.engine.samples import Samples, mix_of

# For each inner fold: its model's scores for its own samples and for held-out ones, and their rows.
Trials = Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]]


class Outlook(ABC):
    """It comes after any method, and changes no prediction until it is `localised`.

    `mix_` is the training share of each stratum. `inner` has rows of the training samples with
    their held-out scores, and is not saved.
    """

    shift_ = 0.0
    inner: tuple[np.ndarray, np.ndarray]

    def fit(self, train: Samples, scores: np.ndarray, trials: Trials) -> Self:
        """`scores` are those of the model of all of `train`, for these samples."""
        self.mix_ = mix_of(train.strata, train.subjects, len(train.target.strata_names))
        self._learn(train, scores, done := list(trials))
        _, held, rows = map(np.concatenate, zip(*done, strict=True))
        self.inner = rows, held[:, None]
        return self

    @abstractmethod
    def _learn(self, train: Samples, scores: np.ndarray, trials: Trials) -> None: ...

    @abstractmethod
    def extended(self, scores: np.ndarray) -> np.ndarray:
        """Samples × the target's `score_names`."""

    @abstractmethod
    def describe(self) -> str:
        """How to do what `extended` does by hand, from a formula's score."""

    def local_mix(self, y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
        """The share of each training stratum among other samples, as far as `y` can tell."""
        return self.mix_

    @abstractmethod
    def localised(self, scores: np.ndarray, y: np.ndarray, subjects: np.ndarray) -> Self:
        """A copy for the place where samples with these scores had the outcomes `y`."""
