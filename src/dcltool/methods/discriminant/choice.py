"""Chooses a ranking, a panel size and a blend of models, by inner cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from dcltool.engine.splits import NoSplit, subject_folds
from dcltool.methods.discriminant.models import MODELS, Moments, nested_logits, visit_weights

# Gaussian log-densities are overconfident. Each model's are multiplied by the best of these.
_SHARPNESS = np.geomspace(0.02, 2, 11)
# The log-loss that a feature must save to be worth measuring.
_PRICE = 0.0005
# The log-likelihood, over all subjects, that a candidate may gain on the default by luck.
_EVIDENCE = 2.0

Panel = Callable[[Moments], np.ndarray]


@dataclass(frozen=True)
class Choice:
    """`blend` is the factor on each model's log-densities."""

    ranking: int
    size: int
    blend: np.ndarray


def choose(
    Z: np.ndarray,
    y: np.ndarray,
    subjects: np.ndarray,
    rankings: Sequence[Panel],
    sizes: np.ndarray,
    seed: int,
) -> Choice:
    """The default is the first ranking at the largest size. Another must be clearly better."""
    try:
        logits = _held_out_logits(Z, y, subjects, rankings, sizes, seed)
    except NoSplit:
        return Choice(0, int(sizes[-1]), np.eye(len(MODELS))[0] / sizes[-1] ** 0.5)
    return _best(logits, y, subjects, sizes)


def _held_out_logits(
    Z: np.ndarray,
    y: np.ndarray,
    subjects: np.ndarray,
    rankings: Sequence[Panel],
    sizes: np.ndarray,
    seed: int,
) -> np.ndarray:
    """Rankings × sizes × models × repeats × samples × classes. Each fold ranks afresh."""
    repeats = 3 if subjects.max() < 300 else 1
    logits = np.zeros((len(rankings), len(sizes), len(MODELS), repeats, len(y), y.max() + 1))
    for repeat in range(repeats):
        for fold in subject_folds(y, subjects, 5, seed, repeat + 1):
            data = Moments.of(Z[fold.train], y[fold.train], subjects[fold.train])
            for out, rank in zip(logits, rankings, strict=True):
                nested = nested_logits(Z[fold.test], data, rank(data))
                out[:, :, repeat, fold.test] = nested[sizes - 1]
    return logits


def _best(logits: np.ndarray, y: np.ndarray, subjects: np.ndarray, sizes: np.ndarray) -> Choice:
    weights, rows = visit_weights(y, subjects), np.arange(len(y))
    weights /= np.bincount(y, weights)[y] * (y.max() + 1)
    losses = np.array([-log_softmax(s * logits, -1)[..., rows, y].mean(-2) for s in _SHARPNESS])
    sharpest = (losses @ weights).argmin(axis=0)
    losses = np.take_along_axis(losses, sharpest[None, ..., None], axis=0)[0]
    # The models share the vote by their held-out likelihood, to the power 0.1.
    shares = softmax(-0.1 * (subjects.max() + 1) * (losses @ weights), axis=-1)
    losses = (losses * shares[..., None]).sum(axis=2)

    # Each candidate is judged by its loss beyond the default's, plus two standard errors.
    excess = losses - losses[0, -1]
    mean = excess @ weights
    parts = (excess - mean[..., None]) * weights
    error = np.apply_along_axis(lambda part: np.linalg.norm(np.bincount(subjects, part)), -1, parts)
    # A small gain is taken for luck, and counts as none.
    excess = np.minimum(mean + _EVIDENCE / (subjects.max() + 1), np.maximum(mean, 0))
    best = divmod(int((excess + 2 * error + _PRICE * sizes).argmin()), len(sizes))
    return Choice(best[0], int(sizes[best[1]]), shares[best] * _SHARPNESS[sharpest[best]])
