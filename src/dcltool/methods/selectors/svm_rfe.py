"""SVM recursive feature elimination, on the Gram matrix."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from dcltool.engine.classes.features import f_statistic
from dcltool.methods.classifiers import SVM_C
from dcltool.methods.selectors.base import RankingSelector, round_sizes
from dcltool.methods.solvers.svm_elimination import eliminate_by_weight
from dcltool.plugin import N_FEATURES


@dataclass(repr=False, eq=False)
class SVMRFE(RankingSelector):
    """Remove the features with the smallest squared weight, summed over one-vs-one linear SVMs.

    With `step=1` the panel is that of scikit-learn's `RFE` around a class-balanced linear `SVC`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> SVMRFE(n_features=2).fit(*load_iris(return_X_y=True)).get_support().tolist()
    [False, False, True, True]
    """

    n_features: int = 20
    _: KW_ONLY
    C: float = 1.0
    step: float = 0.1

    def _rank(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sizes = round_sizes(X.shape[1], N_FEATURES.parse(self.n_features), self.step)
        return eliminate_by_weight(X, y, SVM_C.parse(self.C), sizes, f_statistic(X, y))
