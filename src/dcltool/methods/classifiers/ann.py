"""The plain feed-forward network of Sharma et al."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from numpy.typing import ArrayLike

from dcltool.methods.networks import HIDDEN
from dcltool.methods.networks.dense import SoftmaxNetwork


@dataclass(repr=False, eq=False, kw_only=True)
class ANN(SoftmaxNetwork):
    """ReLU layers and a softmax, trained on the class-balanced cross-entropy.

    Examples
    --------
    >>> ANN(hidden=(8,)).fit([[0], [1], [4], [5]], ["a", "a", "b", "b"]).predict([[6]]).tolist()
    ['b']
    """

    hidden: int | Sequence[int] = (500, 500)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, codes, rng = self._begin(X, y)
        sizes = [inputs.shape[1], *HIDDEN.parse(self.hidden), len(self.classes_)]
        layers = self._layers(sizes, rng, first=True)
        self._train(layers, layers, inputs, self._cross_entropy(codes))
        self._keep(layers)
        return self
