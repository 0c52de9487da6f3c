"""SVM recursive feature elimination, on the Gram matrix."""

import numpy as np

from dcltool.classifiers.linear import fit_pairs
from dcltool.selectors.anova import f_statistic
from dcltool.selectors.base import RankingSelector, eliminate


class SVMRFE(RankingSelector):
    """Remove the features with the smallest squared weight, summed over one-vs-one linear SVMs.

    With `step=1` the panel is that of scikit-learn's `RFE` around a class-balanced linear `SVC`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> SVMRFE(n_features=2).fit(*load_iris(return_X_y=True)).get_support().tolist()
    [False, False, True, True]
    """

    def __init__(self, n_features: int = 20, *, C: float = 1.0, step: float = 0.1) -> None:
        self.n_features = n_features
        self.C = C
        self.step = step

    def _rank(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = np.ascontiguousarray((X - X.mean(axis=0)).T)
        gram = rows.T @ rows
        present, fresh_trace = np.ones(len(rows), dtype=bool), np.trace(gram)

        def importance(columns: np.ndarray) -> np.ndarray:
            nonlocal gram, fresh_trace
            removed = present.copy()
            removed[columns] = False
            present[removed] = False
            gram -= rows[removed].T @ rows[removed]
            # Subtraction loses digits once most of the matrix has gone.
            if np.trace(gram) < fresh_trace / 100:
                gram = rows[columns].T @ rows[columns]
                fresh_trace = np.trace(gram)
            duals, _ = fit_pairs(gram, y, self.C)
            return np.square(rows[columns] @ duals.T).sum(axis=1)

        return eliminate(importance, f_statistic(X, y), self.n_features, self.step)
