"""Coordinates in which a wide matrix has no more columns than rows."""

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.blas import dsyrk

from dcltool.blocks import column_blocks


def is_wide(X: np.ndarray) -> bool:
    return X.shape[1] > len(X)


def centred_gram(X: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The samples × samples inner products of `X - mean`."""
    gram = np.zeros((len(X), len(X)), order="F")
    for block in column_blocks(X):
        dsyrk(1.0, (X[:, block] - mean[block]).T, 1.0, gram, trans=True, overwrite_c=True)
    gram += np.triu(gram, 1).T
    return gram.T


def centred_product(
    left: np.ndarray, X: np.ndarray, mean: np.ndarray, dtype: type = np.float64
) -> np.ndarray:
    """`left @ (X - mean)`."""
    product: np.ndarray = np.empty((len(left), X.shape[1]), dtype)
    for block in column_blocks(X):
        product[:, block] = left @ (X[:, block] - mean[block])
    return product


def row_space(X: np.ndarray, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of `X - mean` along its right singular vectors, and the squared singular values.

    With an L2 penalty, the best linear map of the rows lies in their span, so a model can be fitted
    to these coordinates. The vectors are `centred_product((coordinates / values).T, X, mean)`.
    """
    values, vectors = eigh(centred_gram(X, mean).T, overwrite_a=True, driver="evd")
    if values[-1] <= 0:
        return np.zeros((len(X), 1)), np.ones(1)
    keep = np.flatnonzero(values > values[-1] * 1e-12)[::-1]
    vectors, values = vectors[:, keep], values[keep]
    # LAPACK leaves each vector's sign open; fix it so that a seed gives one result.
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(keep))])
    vectors *= signs * np.sqrt(values)
    return vectors, values


class RowSpaceInputs:
    """A network's inputs: centred, at most of unit scale, and in the row space if wide."""

    def _learn_inputs(self, X: np.ndarray) -> np.ndarray:
        self.mean_, self.basis_ = X.mean(axis=0), np.empty((0, 0))
        if is_wide(X):
            inputs, values = row_space(X, self.mean_)
            # In double precision the basis would be as large as the matrix.
            self.basis_ = centred_product((inputs / values).T, X, self.mean_, np.float32).T
        else:
            inputs = X - self.mean_
        # Inputs far above unit scale, such as raw intensities, would swamp the optimiser's steps.
        self.scale_ = max(1.0, float(np.linalg.norm(inputs) / np.sqrt(X.size)))
        inputs /= self.scale_
        return inputs

    def _inputs(self, X: np.ndarray) -> np.ndarray:
        if not self.basis_.size:
            return (X - self.mean_) / self.scale_
        inputs = np.zeros((len(X), self.basis_.shape[1]))
        for block in column_blocks(max(X, self.basis_.T, key=len)):
            inputs += (X[:, block] - self.mean_[block]) @ self.basis_[block].astype(float)
        return inputs / self.scale_
