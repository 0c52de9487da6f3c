"""Coordinates in which a wide matrix has no more columns than rows."""

import numpy as np


def row_basis(X: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span the rows of `X`: its right singular vectors.

    With an L2 penalty, the best linear map of `X` lies in this span, so a model can be fitted to
    `X @ basis` and mapped back. The vectors come from the samples × samples Gram matrix.
    """
    values, vectors = np.linalg.eigh(X @ X.T)
    if values[-1] <= 0:
        return np.eye(X.shape[1], 1)
    keep = np.flatnonzero(values > values[-1] * 1e-12)[::-1]
    vectors = vectors[:, keep]
    # LAPACK leaves each vector's sign open; fix it so that a seed gives one result.
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(keep))])
    return X.T @ (vectors / np.sqrt(values[keep]))


class RowSpaceInputs:
    """A network's inputs: centred, at most of unit scale, and in the row space if wide."""

    def _learn_inputs(self, X: np.ndarray) -> np.ndarray:
        self.mean_ = X.mean(axis=0)
        centred = X - self.mean_
        self.basis_ = row_basis(centred) if X.shape[1] > X.shape[0] else np.empty((0, 0))
        # Inputs far above unit scale, such as raw intensities, would swamp the optimiser's steps.
        self.scale_ = max(1.0, float(np.linalg.norm(centred) / np.sqrt(centred.size)))
        return (centred @ self.basis_ if self.basis_.size else centred) / self.scale_

    def _inputs(self, X: np.ndarray) -> np.ndarray:
        centred = X - self.mean_
        return (centred @ self.basis_ if self.basis_.size else centred) / self.scale_
