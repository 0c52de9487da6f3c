"""Three Gaussian discriminants, and their weights in a blend, by inner cross-validation."""

import numpy as np
from scipy.special import log_softmax, softmax

from dcltool.engine.splits import NoSplit, subject_folds
from dcltool.methods.discriminant.moments import Moments, even_weights

# Gaussian log-densities are overconfident. Each model's are multiplied by the best of these.
_SHARPNESS = np.geomspace(0.02, 2, 11)


def whiteners(data: Moments) -> np.ndarray:
    """Models × classes × features × features: the inverse Cholesky factor of each covariance.

    The models are nearly diagonal LDA, nearly full LDA and regularised QDA.
    """
    residuals, k = data.residuals, len(data.means)
    pooled = residuals.T @ residuals
    own = np.array([k * (part := residuals[data.y == c]).T @ part for c in range(k)])
    trust = (data.counts / (data.counts + 30))[:, None, None]

    def shrunk(covariance: np.ndarray, shrink: float, ridge: float) -> np.ndarray:
        diagonal = (covariance + ridge) * np.eye(len(pooled))
        factor = np.linalg.cholesky((1 - shrink) * covariance + shrink * diagonal)
        return np.broadcast_to(np.linalg.inv(factor), own.shape)

    mixed = trust * own + (1 - trust) * pooled
    return np.array([shrunk(pooled, 0.8, 0.02), shrunk(pooled, 0.1, 0.02), shrunk(mixed, 0.5, 0.3)])


def log_densities(Z: np.ndarray, data: Moments) -> np.ndarray:
    """Models × samples × classes, up to a constant."""
    whiten = whiteners(data)
    white = (Z - data.means[:, None]) @ whiten.swapaxes(-1, -2)
    terms = np.log(np.diagonal(whiten, axis1=-2, axis2=-1))[:, :, None] - white**2 / 2
    return terms.sum(axis=-1).swapaxes(1, 2)


def best_blend(Z: np.ndarray, y: np.ndarray, subjects: np.ndarray, seed: int) -> np.ndarray:
    """The factor on each model's log-densities."""
    repeats = 3 if subjects.max() < 300 else 1
    logits = np.zeros((3, repeats, len(y), y.max() + 1))
    try:
        for repeat in range(repeats):
            for fold in subject_folds(y, subjects, 5, seed, repeat + 1):
                data = Moments.of(Z[fold.train], y[fold.train], subjects[fold.train])
                logits[:, repeat, fold.test] = log_densities(Z[fold.test], data)
    except NoSplit:
        return np.eye(3)[0] / Z.shape[1] ** 0.5
    rows, weights = np.arange(len(y)), even_weights(y, subjects)
    each = (-log_softmax(s * logits, -1)[..., rows, y].mean(axis=1) @ weights for s in _SHARPNESS)
    losses = np.array([*each])
    # Picking one model is noisy, so they share the vote by their likelihood, to the power 0.1.
    shares = softmax(-0.1 * (subjects.max() + 1) * losses.min(axis=0))
    return shares * _SHARPNESS[losses.argmin(axis=0)]
