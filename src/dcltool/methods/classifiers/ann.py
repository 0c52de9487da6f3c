"""The plain feed-forward network of Sharma et al."""

from collections.abc import Sequence
from typing import Self

from numpy.typing import ArrayLike

from dcltool.methods.networks import HIDDEN
from dcltool.methods.networks.dense import SoftmaxNetwork


class ANN(SoftmaxNetwork):
    """ReLU layers and a softmax, trained on the class-balanced cross-entropy.

    Examples
    --------
    >>> ANN(hidden=(8,)).fit([[0], [1], [4], [5]], ["a", "a", "b", "b"]).predict([[6]]).tolist()
    ['b']
    """

    def __init__(
        self,
        *,
        hidden: int | Sequence[int] = (500, 500),
        optimizer: str = "scg",
        iterations: int = 60,
        weight_decay: float = 0.001,
        learning_rate: float = 0.003,
        device: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.hidden = hidden
        self.optimizer = optimizer
        self.iterations = iterations
        self.weight_decay = weight_decay
        self.learning_rate = learning_rate
        self.device = device
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, codes, rng = self._begin(X, y)
        sizes = [inputs.shape[1], *HIDDEN.parse(self.hidden), len(self.classes_)]
        layers = self._layers(sizes, rng, first=True)
        self._train(layers, layers, inputs, self._cross_entropy(codes))
        self._keep(layers)
        return self
