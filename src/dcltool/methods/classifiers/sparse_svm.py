"""The sparse SVM of Sharma et al."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.class_weight import compute_sample_weight

from dcltool.methods.classifiers import SVM_C
from dcltool.methods.classifiers.pairwise import OneVsOne
from dcltool.methods.solvers.l1_program import L1Program
from dcltool.plugin.validation import labelled


def violation_costs(y: np.ndarray, C: float, class_weight: Any) -> np.ndarray:
    if isinstance(class_weight, dict):
        return SVM_C.parse(C) * np.array([class_weight.get(label, 1.0) for label in y.tolist()])
    return SVM_C.parse(C) * compute_sample_weight(
        None if class_weight == "none" else class_weight, y
    )


@dataclass(repr=False, eq=False)
class SparseSVM(OneVsOne):
    """Minimise ‖w‖₁ + C·Σξ with the hinge loss ξ, exactly, for each pair of classes.

    `class_weight` is `None`, `"balanced"` or a weight per class, which multiplies C.

    Attributes
    ----------
    objective_ : the optimal value, summed over the pairs.

    Examples
    --------
    >>> model = SparseSVM().fit([[0, 1], [1, 0], [3, 1], [4, 0]], ["a", "a", "b", "b"])
    >>> model.coef_.round(9).tolist(), round(model.objective_, 9)
    ([[1.0, 0.0]], 1.0)
    """

    C: float = 1.0
    _: KW_ONLY
    class_weight: Any = None
    random_state: int | None = 0

    def fit(self, X: ArrayLike, y: ArrayLike, pair_support: ArrayLike | None = None) -> Self:
        data, codes = labelled(self, X, y)
        self._start()
        self.objective_ = 0.0
        for pair, rows, columns, second in self._pairs(codes, pair_support):
            costs = violation_costs(self.classes_[codes[rows]], self.C, self.class_weight)
            part = data if len(rows) == len(data) else data[rows]
            part = part if pair_support is None else part[:, columns]
            program = L1Program(part, np.where(second, 1.0, -1.0), costs)
            self.coef_[pair, columns], self.intercept_[pair], objective = program.solve()
            self.objective_ += objective
        if not self.coef_.any(axis=1).all():
            warnings.warn(
                "A sparse SVM used no feature, so it always gives the same class. Raise C, or use "
                "--scale zscore.",
                stacklevel=2,
            )
        return self
