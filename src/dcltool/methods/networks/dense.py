"""A stack of dense layers as a scikit-learn estimator's fitted state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.utils.class_weight import compute_sample_weight

from dcltool.engine.device import pick_device
from dcltool.errors import DclError
from dcltool.methods.classifiers.likeliest import Likeliest
from dcltool.methods.networks import TRAINING
from dcltool.methods.networks.optimizers import adam, scaled_conjugate_gradient
from dcltool.methods.rowspace import RowSpaceInputs
from dcltool.plugin.validation import checked, labelled, seed_of, unseen

Loss = Callable[[torch.Tensor], torch.Tensor]


@dataclass
class Layer:
    """`matrix` is (inputs + 1) × units, with the biases in its last row."""

    matrix: np.ndarray
    relu: bool


def forward(X: Any, matrices: Sequence[Any], relu: Sequence[bool]) -> Any:
    """Works on arrays and on tensors."""
    for matrix, rectified in zip(matrices, relu, strict=True):
        X = X @ matrix[:-1] + matrix[-1]
        X = X * (X > 0) if rectified else X
    return X


@dataclass(repr=False, eq=False, kw_only=True)
class DenseNetwork(RowSpaceInputs, BaseEstimator):
    """Trains in the row space of a wide matrix, where the optimum under L2 decay lies."""

    optimizer: str = "scg"
    iterations: int = 60
    weight_decay: float = 0.001
    learning_rate: float = 0.003
    device: str = "auto"
    random_state: int | None = 0

    def _begin(
        self, X: ArrayLike, y: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray, np.random.Generator]:
        checked(self, TRAINING)
        data, codes = labelled(self, X, y)
        rng = np.random.default_rng(seed_of(self))
        return self._learn_inputs(data), codes, rng

    def _layers(
        self, sizes: Sequence[int], rng: np.random.Generator, first: bool = False
    ) -> list[Layer]:
        """ReLU layers, then a linear one. A `first` layer is drawn as at the full input width."""
        layers = []
        for i, (fan_in, units) in enumerate(pairwise(sizes)):
            bound = (self.n_features_in_ if first and not i else fan_in) ** -0.5
            matrix = rng.uniform(-bound, bound, (fan_in + 1, units))
            layers.append(Layer(matrix, relu=i < len(sizes) - 2))
        return layers

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.tensor(array, device=pick_device(self.device))

    def _train(self, layers: list[Layer], free: list[Layer], X: np.ndarray, loss: Loss) -> None:
        """Minimise `loss` of the stack's output, plus the decay, over the `free` layers."""
        inputs, relu = self._tensor(X), [layer.relu for layer in layers]
        fixed = {id(layer): self._tensor(layer.matrix) for layer in layers}

        def unpack(w: torch.Tensor) -> dict[int, torch.Tensor]:
            parts = zip(free, w.split([layer.matrix.size for layer in free]), strict=True)
            return {id(layer): part.view(layer.matrix.shape) for layer, part in parts}

        start = torch.cat([fixed[id(layer)].flatten() for layer in free])
        decay = torch.full_like(start, self.weight_decay)
        for matrix in unpack(decay).values():
            matrix[-1] = 0

        def objective(w: torch.Tensor) -> tuple[float, torch.Tensor]:
            with torch.enable_grad():
                leaf = w.detach().requires_grad_()
                value = loss(forward(inputs, list((fixed | unpack(leaf)).values()), relu))
                (gradient,) = torch.autograd.grad(value, leaf)
            pull = decay * w
            return float(value.detach() + pull @ w / 2), gradient.add_(pull)

        if self.optimizer == "adam":
            best = start.clone()

            def backward() -> None:
                best.grad = objective(best)[1]

            adam([(best, 0.0)], backward, self.iterations, self.learning_rate, annealed=False)
        else:
            best = scaled_conjugate_gradient(objective, start, self.iterations)
        if not best.isfinite().all():
            raise DclError("The network's training diverged. Lower -p learning_rate.")
        for layer, matrix in zip(free, unpack(best).values(), strict=True):
            layer.matrix = matrix.cpu().numpy()

    def _keep(self, layers: list[Layer]) -> None:
        self.weights_ = np.concatenate([layer.matrix.ravel() for layer in layers])
        self.shapes_ = np.array([layer.matrix.shape for layer in layers])
        self.relu_ = np.array([layer.relu for layer in layers])

    def _output(self, X: ArrayLike) -> np.ndarray:
        inputs = self._inputs(unseen(self, X))
        parts = np.split(self.weights_, self.shapes_.prod(axis=1).cumsum()[:-1])
        matrices = [part.reshape(shape) for part, shape in zip(parts, self.shapes_, strict=True)]
        return forward(inputs, matrices, self.relu_.tolist())


class SoftmaxNetwork(Likeliest, DenseNetwork):
    def _cross_entropy(self, y: np.ndarray) -> Loss:
        """The mean over samples, with each class given the same total weight."""
        labels = self._tensor(y)
        weight = self._tensor(compute_sample_weight("balanced", y) / len(y))
        return lambda z: torch.nn.functional.cross_entropy(z, labels, reduction="none") @ weight

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return softmax(self._output(X), axis=1)
