"""Slices through a large matrix, so that no temporary array is of its size."""

import numpy as np

_CELLS = 1_000_000


def _slices(length: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]


def column_blocks(X: np.ndarray) -> list[slice]:
    return _slices(X.shape[1], max(16, _CELLS // max(1, len(X))))


def row_blocks(X: np.ndarray) -> list[slice]:
    return _slices(len(X), max(1, _CELLS // max(1, X.shape[1])))


def distinct_values(X: np.ndarray) -> np.ndarray:
    """How many different values each column has, gaps aside."""
    steps = (np.diff(np.sort(X[:, block], axis=0), axis=0) > 0 for block in column_blocks(X))
    return np.concatenate([step.sum(axis=0) + 1 for step in steps])
