"""Weight traceback: from a class's output unit, along the largest weights, to the features."""

import numpy as np

from dcltool.methods.dcldl.estimator import DCLDL


def extremes(weights: np.ndarray, count: int) -> np.ndarray:
    """Zero all but the `count` most positive and `count` most negative entries of each row."""
    if count >= weights.shape[1]:
        return weights
    ordered = np.partition(weights, [count - 1, -count], axis=1)
    low, high = ordered[:, [count - 1]], ordered[:, [-count]]
    return weights * (((weights > 0) & (weights >= high)) | ((weights < 0) & (weights <= low)))


def trace(
    model: DCLDL, contrasts: np.ndarray, top_units: int, top_features: int
) -> tuple[np.ndarray, np.ndarray]:
    """Trace each contrast (a row of weights on the output units) back to the features.

    A path's sign is the product of its weights' signs, and its size is its first-layer weight.
    Returns two contrasts × features arrays, averaged over the ensemble: the signed sum over the
    traced paths, and the product of the whole weight matrices, which orders untraced features.
    """
    traced = np.zeros((len(contrasts), model.n_features_in_))
    dense = np.zeros((len(contrasts), model.sizes_[0]))
    for index in range(len(model.networks_)):
        weights, _ = model.layers(index)
        weights[-1] = contrasts @ weights[-1]
        paths = product = np.eye(len(contrasts))
        for weight in weights[:0:-1]:
            paths = paths @ np.sign(extremes(weight, top_units))
            product = product @ weight
        used = paths.any(axis=0)
        traced += paths[:, used] @ extremes(model.to_features(weights[0][used]), top_features)
        dense += product @ weights[0]
    return traced / len(model.networks_), model.to_features(dense) / len(model.networks_)
