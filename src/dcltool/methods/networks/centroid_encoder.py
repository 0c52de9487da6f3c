"""Centroid-Encoder: a network that maps each sample to its class's centroid."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from dcltool.methods.networks import BOTTLENECK, HIDDEN
from dcltool.methods.networks.dense import DenseNetwork, Layer, SoftmaxNetwork, forward
from dcltool.plugin.validation import Supervised


@dataclass(repr=False, eq=False)
class _Encoder(DenseNetwork, Supervised):
    n_components: int = 2
    _: KW_ONLY
    hidden: int | Sequence[int] = (500,)
    pretrain: bool = False

    def _encoder(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> list[Layer]:
        """Train an encoder with a mirrored decoder. The bottleneck and the output are linear."""
        sizes = [X.shape[1], *HIDDEN.parse(self.hidden), BOTTLENECK.parse(self.n_components)]
        encoder, decoder = self._layers(sizes, rng, first=True), self._layers(sizes[::-1], rng)
        # Centroids lie in the row space too, so distances to them are the same there.
        targets = self._tensor(np.stack([X[y == c].mean(axis=0) for c in np.unique(y)])[y])

        def loss(output: torch.Tensor) -> torch.Tensor:
            return (output - targets).square().sum() / (2 * len(X))  # Sharma et al., Eq. 2

        for depth in range(1, len(encoder) + 1 if self.pretrain else 0):
            outer = encoder[:depth] + decoder[-depth:]
            self._train(outer, [encoder[depth - 1], decoder[-depth]], X, loss)
        self._train(encoder + decoder, encoder + decoder, X, loss)
        return encoder


class CentroidEncoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Encoder):
    """`transform` gives the bottleneck, of `n_components` units.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> CentroidEncoder(hidden=20).fit_transform(*load_iris(return_X_y=True)).shape
    (150, 2)
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._keep(self._encoder(*self._begin(X, y)))
        return self

    @property
    def _n_features_out(self) -> int:
        return int(self.shapes_[-1, 1])

    def transform(self, X: ArrayLike) -> np.ndarray:
        return self._output(X)


@dataclass(repr=False, eq=False)
class CentroidEncoderClassifier(SoftmaxNetwork, _Encoder):
    """A softmax layer on the trained encoder: first it alone is trained, then all layers.

    Examples
    --------
    >>> model = CentroidEncoderClassifier(hidden=8).fit([[0], [1], [4], [5]], [0, 0, 1, 1])
    >>> model.predict([[6]]).tolist()
    [1]
    """

    n_components: int = 100

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, codes, rng = self._begin(X, y)
        encoder, loss = self._encoder(inputs, codes, rng), self._cross_entropy(codes)
        head = [Layer(np.zeros((encoder[-1].matrix.shape[1] + 1, len(self.classes_))), relu=False)]
        encoded = forward(inputs, [e.matrix for e in encoder], [e.relu for e in encoder])
        self._train(head, head, encoded, loss)
        self._train(encoder + head, encoder + head, inputs, loss)
        self._keep(encoder + head)
        return self
