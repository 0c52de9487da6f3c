"""Selection by DCLDL's weight traceback."""

from dataclasses import KW_ONLY, dataclass
from itertools import combinations

import numpy as np

from dcltool.methods.dcldl.estimator import DCLDL, NetworkOptions
from dcltool.methods.dcldl.traceback import trace
from dcltool.methods.selectors.base import RankingSelector, best_first, take_turns


@dataclass(repr=False, eq=False)
class DCLDLSelector(NetworkOptions, RankingSelector):
    """Train DCLDL, trace its weights, and let the classes take their best features in turn.

    Attributes
    ----------
    class_scores_ : classes × features. Positive where a higher value speaks for the class.
    pair_scores_ : class pairs × features, in the order of `itertools.combinations`. Positive
        where a higher value speaks for the pair's first class against its second.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> selector = DCLDLSelector(n_features=2, n_models=5).fit(*load_iris(return_X_y=True))
    >>> bool(selector.class_scores_[0, 2] < 0)  # Setosa has short petals.
    True
    """

    n_features: int = 20
    _: KW_ONLY
    top_units: int = 4
    top_features: int = 10
    epochs: int = 300

    def _rank(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        model = DCLDL(**{name: getattr(self, name) for name in DCLDL().get_params()}).fit(X, y)
        units = np.eye(len(model.classes_))
        pairs = np.array([first - second for first, second in combinations(units, 2)])
        self.class_scores_, dense = trace(model, units, self.top_units, self.top_features)
        self.pair_scores_, _ = trace(model, pairs, self.top_units, self.top_features)

        # One ranking over all classes would fill a small panel from the easiest class.
        orders = list(map(best_first, np.abs(self.class_scores_), np.abs(dense)))
        return take_turns(orders), np.abs(self.class_scores_).max(axis=0)
