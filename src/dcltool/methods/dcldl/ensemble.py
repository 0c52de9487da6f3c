"""Many DCLDL networks trained as one batched network. Equation numbers are Tsai et al.'s.

Activations are models × units × samples, so the first layer of all models is one matrix product.
Gradients are written out: on networks this small, autograd's bookkeeping costs more than the
arithmetic.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch

from dcltool.methods.networks.optimizers import adam


def _multiply(left: torch.Tensor, right: torch.Tensor, out: torch.Tensor) -> None:
    """On a CPU, NumPy's BLAS is up to three times as fast as PyTorch's on matrices this narrow."""
    if out.is_cpu:
        np.matmul(left.numpy(), right.numpy(), out=out.numpy())
    else:
        torch.mm(left, right, out=out)


def layer_shapes(sizes: np.ndarray) -> list[tuple[int, int]]:
    return [(fan_out, fan_in) for fan_in, fan_out in pairwise(map(int, sizes))]


class Ensemble:
    """Networks on one training set. All parameters are views of one vector, weights first."""

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        weights: Sequence[np.ndarray],
        biases: Sequence[np.ndarray],
        *,
        lam: float,
        relu_output: bool,
        sample_weight: np.ndarray,
        device: torch.device | None = None,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        def tensor(array: np.ndarray) -> torch.Tensor:
            return torch.tensor(np.ascontiguousarray(array), dtype=dtype, device=device)

        self.lam, self.relu_output = lam, relu_output
        self.X, self.X_t = tensor(X), tensor(X.T)
        members = np.eye(weights[-1].shape[1])[y].T
        self.members = tensor(members)
        self.averager = tensor((members / members.sum(axis=1, keepdims=True)).T)
        self.sample_weight = tensor(sample_weight)

        arrays = [*weights, *(bias[:, :, None] for bias in biases)]
        self.n_weights = sum(weight.size for weight in weights)
        self.parameters = tensor(np.concatenate([array.ravel() for array in arrays]))
        self.gradient = torch.zeros_like(self.parameters)

        def views(flat: torch.Tensor) -> tuple[list[torch.Tensor], list[torch.Tensor]]:
            parts = flat.split([array.size for array in arrays])
            shaped = [part.view(array.shape) for part, array in zip(parts, arrays, strict=True)]
            return shaped[: len(weights)], shaped[len(weights) :]

        self.weights, self.biases = views(self.parameters)
        self.weight_grads, self.bias_grads = views(self.gradient)

    def forward(self) -> list[torch.Tensor]:
        """Each layer's activations (Eq. 6 and 7)."""
        first = self.X.new_empty(*self.weights[0].shape[:2], len(self.X))
        _multiply(self.weights[0].flatten(0, 1), self.X_t, first.flatten(0, 1))
        layers = [first.add_(self.biases[0])]
        for weight, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            layers.append(torch.baddbmm(bias, weight, layers[-1].relu_()))
        if self.relu_output:
            layers[-1].relu_()
        return layers

    def _from_centroids(self, z: torch.Tensor) -> torch.Tensor:
        return z - z @ self.averager @ self.members  # Eq. 10

    def loss(self) -> torch.Tensor:
        """Eq. 9 for each model, with each sample's terms multiplied by its weight."""
        z = self.forward()[-1]
        softmax = -(z.log_softmax(dim=1) * self.members).sum(dim=1)
        center = self._from_centroids(z).square().sum(dim=1)
        return (softmax + self.lam / 2 * center) @ self.sample_weight

    def backward(self) -> None:
        """Write the gradient of `loss` into `gradient`."""
        layers = self.forward()
        z = layers[-1]
        delta = z.softmax(dim=1).sub_(self.members)
        if self.lam:
            # The centroids move with z too, but a class's deviations from its mean sum to zero,
            # so that term vanishes as long as sample weights are equal within a class.
            delta.add_(self._from_centroids(z), alpha=self.lam)
        delta.mul_(self.sample_weight)
        if self.relu_output:
            delta.mul_(z.sign())
        for i in range(len(layers) - 1, 0, -1):
            torch.sum(delta, dim=2, keepdim=True, out=self.bias_grads[i])
            torch.bmm(delta, layers[i - 1].transpose(1, 2), out=self.weight_grads[i])
            delta = torch.bmm(self.weights[i].transpose(1, 2), delta).mul_(layers[i - 1].sign_())
        torch.sum(delta, dim=2, keepdim=True, out=self.bias_grads[0])
        _multiply(delta.flatten(0, 1), self.X, self.weight_grads[0].flatten(0, 1))

    def train(self, epochs: int, learning_rate: float, weight_decay: float) -> None:
        """Full-batch Adam, with L2 decay on the weights and none on the biases.

        The step size falls linearly to zero. The networks then settle at the optimum, and the
        traceback describes the data, not the path that Adam took.
        """
        sizes = [self.n_weights, len(self.parameters) - self.n_weights]
        weights, biases = self.parameters.split(sizes)
        weights.grad, biases.grad = self.gradient.split(sizes)
        decayed = [(weights, weight_decay), (biases, 0.0)]
        # Decay takes unused weights into the subnormal range, which many CPUs handle slowly.
        torch.set_flush_denormal(True)
        try:
            adam(decayed, self.backward, epochs, learning_rate, annealed=True, fused=True)
        finally:
            torch.set_flush_denormal(False)

    def dead(self) -> np.ndarray:
        """Which models have a ReLU output unit that is off for every sample of its own class."""
        if not self.relu_output:
            return np.zeros(len(self.weights[0]), dtype=bool)
        own = (self.forward()[-1] * self.members).amax(dim=2)
        return (own <= 0).any(dim=1).cpu().numpy()

    def export(self) -> np.ndarray:
        """One row of parameters per model: all weights, then all biases."""
        return torch.cat([p.flatten(1) for p in self.weights + self.biases], dim=1).cpu().numpy()
