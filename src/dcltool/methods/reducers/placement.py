"""Ways to place new samples, each on its own, in an embedding that stays fixed.

`distances` is new samples × training samples, and `embedding` is the training samples' map.
"""

import numpy as np
from scipy.spatial.distance import cdist


def nearest(distances: np.ndarray, count: int) -> np.ndarray:
    # Single precision hides the rounding that depends on which rows were computed together, so
    # equally distant neighbours always come in the same order.
    return np.argsort(distances.astype(np.float32), axis=1, kind="stable")[:, :count]


def by_anchors(distances: np.ndarray, embedding: np.ndarray, count: int) -> np.ndarray:
    """The mean of the nearest training samples, weighted by inverse squared distance."""
    anchors = nearest(distances, count)
    weights = np.take_along_axis(distances, anchors, axis=1) ** -2.0
    weights /= weights.sum(axis=1, keepdims=True)
    return np.einsum("nk,nkd->nd", weights, embedding[anchors])


def by_stress(distances: np.ndarray, embedding: np.ndarray) -> np.ndarray:
    """Minimise each sample's stress by majorisation, in a fixed number of steps."""
    points = by_anchors(distances, embedding, 5)
    for _ in range(200):
        ratio = distances / np.maximum(cdist(points, embedding), 1e-12 * distances)
        pull = ratio.sum(axis=1, keepdims=True) * points - ratio @ embedding
        points = embedding.mean(axis=0) + pull / len(embedding)
    return points


def by_geodesics(
    distances: np.ndarray, embedding: np.ndarray, geodesics: np.ndarray, count: int
) -> np.ndarray:
    """Enter the neighbour graph by the nearest samples, and project as classical scaling does."""
    entries = zip(distances, nearest(distances, count), strict=True)
    paths = np.array([(row[near, None] + geodesics[near]).min(axis=0) for row, near in entries])
    kernel = (np.square(geodesics).mean(axis=0) - np.square(paths)) / 2
    kernel -= kernel.mean(axis=1, keepdims=True)
    return kernel @ np.linalg.pinv(embedding).T


def by_reconstruction(
    X: np.ndarray, training: np.ndarray, neighbors: np.ndarray, embedding: np.ndarray
) -> np.ndarray:
    """Apply the weights that best rebuild a sample from its neighbours to their positions."""
    points = []
    for row, near in zip(X, neighbors, strict=True):
        offsets = training[near] - row
        gram = offsets @ offsets.T
        gram += 1e-3 * np.trace(gram) * np.eye(len(near))  # The ridge that LLE's own fit uses.
        weights = np.linalg.solve(gram, np.ones(len(near)))
        points.append(weights / weights.sum() @ embedding[near])
    return np.array(points)
