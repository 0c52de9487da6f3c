"""The linear SVM, kept as plain coefficients."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dcltool.methods.classifiers import SVM_C
from dcltool.methods.classifiers.pairwise import OneVsOne
from dcltool.methods.rowspace import centred_gram, centred_product
from dcltool.methods.solvers.svm_dual import PairwiseSVMs
from dcltool.plugin.validation import labelled


@dataclass(repr=False, eq=False, kw_only=True)
class LinearSVM(OneVsOne):
    """Class-balanced linear SVMs, one per pair of classes, with a plurality vote.

    Examples
    --------
    >>> LinearSVM().fit([[0], [1], [4], [5]], ["a", "a", "b", "b"]).predict([[3]]).tolist()
    ['b']
    """

    C: float = 1.0
    random_state: int | None = 0

    def fit(self, X: ArrayLike, y: ArrayLike, pair_support: ArrayLike | None = None) -> Self:
        data, codes = labelled(self, X, y)
        self._start()
        mean, C = data.mean(axis=0), SVM_C.parse(self.C)
        if pair_support is None:
            duals, self.intercept_ = PairwiseSVMs(codes, C).solve(centred_gram(data, mean))
            self.coef_ = centred_product(duals, data, mean)
        else:
            for pair, rows, columns, second in self._pairs(codes, pair_support):
                part = data[np.ix_(rows, columns)] - mean[columns]
                machine = PairwiseSVMs(second * 1, C)
                (duals,), (self.intercept_[pair],) = machine.solve(part @ part.T)
                self.coef_[pair, columns] = duals @ part
        self.intercept_ = self.intercept_ - self.coef_ @ mean
        return self
