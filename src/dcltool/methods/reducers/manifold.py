"""Embeddings built from distances between samples.

Sizes that a small training set cannot support, such as more neighbours than samples, are lowered.
"""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import manifold
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.metrics import euclidean_distances
from threadpoolctl import threadpool_limits

from dcltool.errors import DclError
from dcltool.methods.reducers import placement
from dcltool.methods.reducers.pca import PCA
from dcltool.plugin.validation import seed_of, seen, unseen


@dataclass(repr=False, eq=False)
class Manifold(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Keeps the training samples and their `embedding_`, and places new samples among them."""

    n_components: int = 2

    def _embed(self, X: np.ndarray, size: int) -> np.ndarray:
        raise NotImplementedError

    def _place(self: Any, X: np.ndarray, distances: np.ndarray) -> np.ndarray:
        return placement.by_anchors(distances, self.embedding_, self.n_anchors)

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        data = seen(self, X, fewest=2)
        if len(data) < 4:
            raise DclError(f"{type(self).__name__} needs at least 4 training samples. Use pca.")
        self.mean_ = data.mean(axis=0)
        self.training_ = data - self.mean_
        size = min(self.n_components, len(data) - 2, data.shape[1])
        self.embedding_ = np.asarray(self._embed(self.training_, size), dtype=float)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        data = unseen(self, X) - self.mean_
        distances = euclidean_distances(data, self.training_)
        # A training sample keeps its place.
        closest = placement.nearest(distances, 1)[:, 0]
        points = self.embedding_[closest]
        new = distances.min(axis=1) > 1e-6 * np.linalg.norm(data, axis=1)
        if new.any():
            points[new] = self._place(data[new], distances[new])
        return points

    @property
    def _n_features_out(self) -> int:
        return self.embedding_.shape[1]


class MDS(Manifold):
    """Metric multidimensional scaling by SMACOF, started from the principal components.

    Examples
    --------
    >>> MDS().fit(np.eye(6)).transform(np.ones((1, 6))).shape
    (1, 2)
    """

    def _embed(self, X: np.ndarray, size: int) -> np.ndarray:
        start = np.asarray(PCA(size).fit_transform(X))
        distances = euclidean_distances(X)
        return manifold.smacof(distances, n_components=size, init=start, n_init=1, eps=1e-6)[0]

    def _place(self, X: np.ndarray, distances: np.ndarray) -> np.ndarray:
        return placement.by_stress(distances, self.embedding_)


@dataclass(repr=False, eq=False, kw_only=True)
class Isomap(Manifold):
    """Isomap. A neighbour graph in several pieces is joined at the closest samples.

    Examples
    --------
    >>> Isomap().fit(np.eye(6)).transform(np.ones((1, 6))).shape
    (1, 2)
    """

    n_neighbors: int = 10

    def _embed(self, X: np.ndarray, size: int) -> np.ndarray:
        self.n_neighbors_ = min(self.n_neighbors, len(X) - 1)
        model = manifold.Isomap(
            n_neighbors=self.n_neighbors_, n_components=size, eigen_solver="dense"
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of connected components|Changing the sp")
            embedding = model.fit_transform(X)
        self.geodesics_ = model.dist_matrix_
        return embedding

    def _place(self, X: np.ndarray, distances: np.ndarray) -> np.ndarray:
        graph = self.geodesics_, self.n_neighbors_
        return placement.by_geodesics(distances, self.embedding_, *graph)


@dataclass(repr=False, eq=False, kw_only=True)
class LLE(Manifold):
    """Locally linear embedding.

    Examples
    --------
    >>> LLE().fit(np.eye(6)).transform(np.ones((1, 6))).shape
    (1, 2)
    """

    n_neighbors: int = 10

    def _embed(self, X: np.ndarray, size: int) -> np.ndarray:
        self.n_neighbors_ = min(self.n_neighbors, len(X) - 1)
        return manifold.locally_linear_embedding(
            X, n_neighbors=self.n_neighbors_, n_components=size, eigen_solver="dense"
        )[0]

    def _place(self, X: np.ndarray, distances: np.ndarray) -> np.ndarray:
        neighbors = placement.nearest(distances, self.n_neighbors_)
        return placement.by_reconstruction(X, self.training_, neighbors, self.embedding_)


@dataclass(repr=False, eq=False, kw_only=True)
class TSNE(Manifold):
    """t-SNE, with the perplexity capped at a third of the other training samples.

    Examples
    --------
    >>> TSNE().fit(np.eye(6)).transform(np.ones((1, 6))).shape
    (1, 2)
    """

    perplexity: float = 30.0
    n_anchors: int = 5
    random_state: int | None = 0

    def _embed(self, X: np.ndarray, size: int) -> np.ndarray:
        model = manifold.TSNE(
            size,
            perplexity=min(self.perplexity, (len(X) - 1) / 3),
            method="exact" if len(X) <= 200 else "barnes_hut",
            random_state=self.random_state,
        )
        return np.asarray(model.fit_transform(X))


@dataclass(repr=False, eq=False, kw_only=True)
class UMAP(Manifold):
    """UMAP through scanpy, on the exact neighbour graph.

    umap-learn's own `transform` moves new samples together, so that one's position depends on
    the others. Here each is placed alone.

    Examples
    --------
    >>> UMAP().fit(np.eye(6)).transform(np.ones((1, 6))).shape
    (1, 2)
    """

    n_neighbors: int = 15
    min_dist: float = 0.5
    n_anchors: int = 5
    random_state: int | None = 0

    def _embed(self, X: np.ndarray, size: int) -> np.ndarray:
        import scanpy  # Only this reducer pays for the import.

        seed = seed_of(self)
        # A spectral start differs from run to run when the graph's eigenvalues tie.
        start = np.asarray(PCA(size).fit_transform(X))
        # Numba's first parallel loop raises OpenMP's thread count, and so PyTorch's, for good.
        with warnings.catch_warnings(), threadpool_limits(1, "openmp"):
            warnings.simplefilter("ignore", FutureWarning)
            graph = scanpy.AnnData(X)
            scanpy.pp.neighbors(
                graph,
                n_neighbors=min(self.n_neighbors, len(X) - 1),
                use_rep="X",
                transformer="sklearn",
                random_state=seed,
            )
            scanpy.tl.umap(
                graph, n_components=size, min_dist=self.min_dist, init_pos=start, random_state=seed
            )
        return graph.obsm["X_umap"]
