"""DCLDL as a scikit-learn classifier and transformer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.class_weight import compute_sample_weight

from dcltool.engine.device import pick_device
from dcltool.errors import DclError
from dcltool.methods.classifiers.likeliest import Likeliest
from dcltool.methods.dcldl import NETWORK
from dcltool.methods.dcldl.ensemble import Ensemble, layer_shapes
from dcltool.methods.rowspace import RowSpaceInputs
from dcltool.plugin.validation import checked, labelled, seed_of, unseen

_RESTARTS = 10
# Models train in groups of about this many numbers: it bounds memory, and on a CPU keeps the
# working set in cache.
_GROUP_SIZE = {"cpu": 1_000_000, "cuda": 200_000_000}


@dataclass(repr=False, eq=False, kw_only=True)
class NetworkOptions:
    """Those of `dcltool plugins dcldl`."""

    hidden: int | Sequence[int] = (32,)
    lam: float = 0.1
    n_models: int = 20
    epochs: int = 100
    learning_rate: float = 0.02
    weight_decay: float = 0.1
    output: str = "linear"
    balanced: bool = True
    device: str = "auto"
    random_state: int | None = 0


class DCLDL(
    ClassNamePrefixFeaturesOutMixin,
    Likeliest,
    TransformerMixin,
    RowSpaceInputs,
    NetworkOptions,
    BaseEstimator,
):
    """An ensemble of center-loss networks (Tsai et al. 2023, Eq. 6-10).

    `transform` gives the last layer, one column per class, averaged over the ensemble.
    `predict_proba` is its softmax.

    Attributes
    ----------
    loss_ : Eq. 9 for each network, after training.
    basis_ : features × rank; the row space that the networks were trained in, or empty.
    networks_ : one row of parameters per network. `layers()` unpacks it.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = DCLDL(n_models=3).fit(X[::2], y[::2])
    >>> model.transform(X[1::2]).shape, model.score(X[1::2], y[1::2]) > 0.9
    ((75, 3), True)
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        options = checked(self, NETWORK)
        data, codes = labelled(self, X, y)
        inputs = self._learn_inputs(data)
        self.sizes_ = np.array([inputs.shape[1], *options["hidden"], len(self.classes_)])

        rng = np.random.default_rng(seed_of(self))
        per_model = sum(out * (fan_in + len(data)) for out, fan_in in layer_shapes(self.sizes_))
        group = max(1, _GROUP_SIZE[pick_device(self.device).type] // per_model)
        networks, losses = [], []
        wanted = options["n_models"]
        for _ in range(_RESTARTS):
            for size in np.diff([*range(0, wanted, group), wanted]):
                ensemble = self._start(inputs, codes, rng.spawn(size), options["output"] == "relu")
                ensemble.train(options["epochs"], self.learning_rate, self.weight_decay)
                alive = ~ensemble.dead()
                networks.append(ensemble.export()[alive])
                losses.append(ensemble.loss().cpu().numpy()[alive])
                wanted -= int(alive.sum())
            if not wanted:
                break
        else:
            raise DclError("A class's output unit died in every restart. Use -p output=linear.")
        self.networks_, self.loss_ = np.concatenate(networks), np.concatenate(losses)
        self.relu_output_ = options["output"] == "relu"
        if not np.isfinite(self.loss_).all():
            raise DclError("DCLDL's training diverged. Lower -p learning_rate.")
        return self

    def _start(
        self, X: np.ndarray, y: np.ndarray, rngs: Sequence[np.random.Generator], relu: bool
    ) -> Ensemble:
        """Fresh networks, drawn as `torch.nn.Linear` draws them at the full input width."""
        weights, biases = [], []
        for i, shape in enumerate(layer_shapes(self.sizes_)):
            bound = (shape[1] if i else self.n_features_in_) ** -0.5
            weights.append(np.stack([rng.uniform(-bound, bound, shape) for rng in rngs]))
            biases.append(np.stack([rng.uniform(-bound, bound, shape[0]) for rng in rngs]))
        if relu:
            biases[-1][:] = 1  # Every class's unit starts switched on.
        return Ensemble(
            X,
            y,
            weights,
            biases,
            lam=self.lam,
            relu_output=relu,
            sample_weight=compute_sample_weight("balanced" if self.balanced else None, y),
            device=pick_device(self.device),
        )

    @property
    def _n_features_out(self) -> int:
        return len(self.classes_)

    def layers(self, model: int) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """One network's weights (units × inputs) and biases, in the training coordinates."""
        shapes = layer_shapes(self.sizes_)
        lengths = [out * fan_in for out, fan_in in shapes] + [out for out, _ in shapes]
        parts = np.split(self.networks_[model].astype(float), np.cumsum(lengths)[:-1])
        return [parts[i].reshape(shape) for i, shape in enumerate(shapes)], parts[len(shapes) :]

    def to_features(self, weights: np.ndarray) -> np.ndarray:
        """Map rows of first-layer weights from the training coordinates to the features."""
        return weights @ self.basis_.T if self.basis_.size else weights

    def _latent(self, X: ArrayLike) -> np.ndarray:
        inputs = self._inputs(unseen(self, X))
        total = np.zeros((len(inputs), len(self.classes_)))
        for model in range(len(self.networks_)):
            z = inputs
            for i, (weight, bias) in enumerate(zip(*self.layers(model), strict=True)):
                z = (np.maximum(z, 0) if i else z) @ weight.T + bias
            total += np.maximum(z, 0) if self.relu_output_ else z
        return total / len(self.networks_)

    def transform(self, X: ArrayLike) -> np.ndarray:
        return self._latent(X)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return softmax(self._latent(X), axis=1)
