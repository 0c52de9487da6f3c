"""What stands in for the classifier when a selector has chosen nothing."""

from typing import Self

import numpy as np


class Guess:
    """Gives every class the same score, and so always predicts the first. That scores chance."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return np.full((len(X), len(self.classes_)), 1 / len(self.classes_))

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.full(len(X), self.classes_[0])
