"""The center loss on any torch module, in mini-batches."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import check_is_fitted, validate_data

from dcltool.engine.device import pick_device
from dcltool.errors import DclError
from dcltool.methods.classifiers.likeliest import Likeliest
from dcltool.methods.dcldl import NETWORK
from dcltool.methods.networks.optimizers import adam
from dcltool.plugin.declaration import Param
from dcltool.plugin.validation import checked


def center_loss(z: torch.Tensor, y: torch.Tensor, lam: float) -> torch.Tensor:
    """Each sample's term of Tsai et al.'s Eq. 9, with the centroids of these samples."""
    members = torch.nn.functional.one_hot(y, z.shape[1]).to(z.dtype)
    centroids = members.T @ z / members.sum(dim=0).clamp(min=1)[:, None]
    entropy = torch.nn.functional.cross_entropy(z, y, reduction="none")
    return entropy + lam / 2 * (z - centroids[y]).square().sum(dim=1)


@contextmanager
def _repeatable(device: torch.device, seed: int) -> Iterator[None]:
    """Seed dropout, and keep cuDNN to convolutions that sum in a fixed order. Both are undone."""
    cudnn, on_gpu = torch.backends.cudnn, device.type == "cuda"
    before = cudnn.deterministic, cudnn.benchmark
    with torch.random.fork_rng([device] if on_gpu else []):
        # `torch.manual_seed` would also seed the GPUs whose state is not put back.
        torch.default_generator.manual_seed(seed)
        if on_gpu:
            torch.cuda.manual_seed(seed)
        cudnn.deterministic, cudnn.benchmark = True, False
        try:
            yield
        finally:
            cudnn.deterministic, cudnn.benchmark = before


@dataclass(repr=False, eq=False)
class DCLDLNetwork(Likeliest, TransformerMixin, BaseEstimator):
    """Train a copy of `encoder`, a torch module with one output per class, on the center loss.

    `X` may have any shape that the encoder takes, such as images. With a `batch_size`, centroids
    are those of the batch, and its loss is scaled up to the whole set; without one, the loss is
    Eq. 9 itself. The encoder's own weights are the starting point. It trains on `device`, and is
    then kept on the CPU, so that a pickled model loads on any machine.

    Examples
    --------
    >>> X, y = np.array([[0.0], [1], [4], [5]]), ["a", "a", "b", "b"]
    >>> model = DCLDLNetwork(torch.nn.Linear(1, 2), epochs=300, learning_rate=0.1).fit(X, y)
    >>> model.predict(X).tolist()
    ['a', 'a', 'b', 'b']
    """

    encoder: torch.nn.Module
    _: KW_ONLY
    lam: float = 0.1
    epochs: int = 100
    batch_size: int | None = None
    learning_rate: float = 0.002
    weight_decay: float = 0.1
    balanced: bool = True
    device: str = "auto"
    random_state: int | None = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        checked(self, NETWORK)
        if self.batch_size is not None:
            Param("batch_size", "int", 2, "", low=2).parse(self.batch_size)
        data, labels = validate_data(self, X, y, dtype=np.float32, allow_nd=True)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        device, size = pick_device(self.device), self.batch_size or len(data)
        weights = compute_sample_weight("balanced" if self.balanced else None, codes)
        network = copy.deepcopy(self.encoder).to(device, torch.float32).train()
        batches, rng = -(-len(data) // size), check_random_state(self.random_state)
        orders = (rng.permutation(len(data)) for _ in range(self.epochs))
        pending = (rows for order in orders for rows in np.array_split(order, batches))

        def backward() -> None:
            rows = next(pending)
            inputs, targets, weight = (
                torch.tensor(array[rows], device=device) for array in (data, codes, weights)
            )
            if (z := network(inputs)).shape != (len(rows), len(self.classes_)):
                raise DclError(
                    f"The encoder must give one output per class, {len(self.classes_)}, "
                    f"but gives the shape {tuple(z.shape[1:])}."
                )
            network.zero_grad()
            (len(data) * (center_loss(z, targets, self.lam) * weight).mean()).backward()

        decayed = [(p, self.weight_decay * (p.ndim > 1)) for p in network.parameters()]
        with _repeatable(device, rng.randint(2**31)):
            adam(decayed, backward, self.epochs * batches, self.learning_rate, annealed=True)
        if not all(p.isfinite().all() for p in network.parameters()):
            raise DclError("The encoder's training diverged. Lower learning_rate.")
        self.network_ = network.cpu().eval()
        return self

    def _latent(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        data = validate_data(self, X, dtype=np.float32, allow_nd=True, reset=False)
        with torch.no_grad():
            batches = torch.tensor(data).split(self.batch_size or len(data))
            return np.concatenate([self.network_(batch).numpy() for batch in batches])

    def transform(self, X: ArrayLike) -> np.ndarray:
        return self._latent(X)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return softmax(self._latent(X).astype(float), axis=1)
