"""Elastic-net logistic regression along falling penalties, with glmnet's objective.

That is the class-balanced mean log-loss, plus
`penalty * (l1_ratio * sum(|w|) + (1 - l1_ratio) * sum(w²) / 2)`. Each step of reweighted least
squares is solved by scikit-learn's coordinate descent, on the few features that can have a weight.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import enet_path

from dcltool.methods.baselines.deviance import class_weights, log_probabilities

_MOST_ROUNDS = 2000
# The descent is cyclic and draws nothing, but making a generator for each step would be slow.
_UNUSED = np.random.RandomState(0)


@dataclass(frozen=True)
class Solution:
    """`pull` is the loss's slope against each weight, which stays 0 while that is too weak."""

    coef: np.ndarray
    intercept: np.ndarray
    pull: np.ndarray


def _members(y: np.ndarray) -> np.ndarray:
    """A row for each logit, which marks the samples of its class."""
    members = np.eye(y.max() + 1)[:, y]
    return members[1:] if len(members) == 2 else members


def emptying_penalty(X: np.ndarray, y: np.ndarray, l1_ratio: float) -> float:
    """The lowest penalty at which every weight is zero."""
    residuals = (_members(y) - 1 / (y.max() + 1)) * class_weights(y)
    return float(np.abs(residuals @ (X - X[0])).max()) / l1_ratio


def solve_path(
    X: np.ndarray, y: np.ndarray, penalties: np.ndarray, l1_ratio: float, tolerance: float
) -> Iterator[Solution]:
    """Each starts from the one before. `tolerance` is the share of the penalty by which a slope may
    be off. Penalties below a hundredth of the highest are held to no more than that one is."""
    members, weights = _members(y), class_weights(y)
    X = X - (mean := weights @ X)
    coef, intercept = np.zeros((len(members), X.shape[1])), np.zeros(len(members))
    logits = np.zeros(members.shape)

    def residuals() -> np.ndarray:
        return (members - np.exp(log_probabilities(logits))[-len(members) :]) * weights

    pull = residuals() @ X
    least = np.abs(pull).max() / 100
    for penalty in penalties:
        l1, l2 = penalty * l1_ratio, penalty * (1 - l1_ratio)
        for _ in range(_MOST_ROUNDS):
            # How far each weight is from the conditions of an optimum (Karush-Kuhn-Tucker).
            working = np.flatnonzero(((coef != 0) | (np.abs(pull) > l1)).any(axis=0))
            w, slope = coef[:, working], pull[:, working]
            off = np.where(w, np.abs(slope - l1 * np.sign(w) - l2 * w), np.abs(slope) - l1)
            shift = np.abs(residuals().sum(axis=1)).max()
            if off.max(initial=0) <= tolerance * max(l1, least) and shift <= tolerance / 100:
                break
            for k in range(len(members)):
                own = working[(w[k] != 0) | (off[k] > 0)]
                # The other classes' logits stay as they are, which leaves a problem of two classes.
                rest = np.logaddexp.reduce(np.delete(logits, k, axis=0)) if len(logits) > 1 else 0
                block = _Block(X[:, own], members[k], weights, rest, l1, l2)
                coef[k, own], intercept[k] = block.step(coef[k, own], intercept[k])
                logits[k] = block.X @ coef[k, own] + intercept[k]
            pull = residuals() @ X
        else:
            warnings.warn("The elastic net did not converge.", ConvergenceWarning, stacklevel=2)
        yield Solution(coef.copy(), intercept - coef @ mean, pull)


@dataclass(frozen=True)
class _Block:
    """The objective in one class's weights. `rest` is the logit of all other classes together."""

    X: np.ndarray
    member: np.ndarray
    weights: np.ndarray
    rest: np.ndarray | float
    l1: float
    l2: float

    def value(self, w: np.ndarray, b: float) -> float:
        odds = self.X @ w + b - self.rest
        loss = self.weights @ (np.logaddexp(0, odds) - self.member * odds)
        return loss + self.l1 * np.abs(w).sum() + self.l2 * (w @ w) / 2

    def step(self, w: np.ndarray, b: float) -> tuple[np.ndarray, float]:
        """One of Newton's, which is halved until it does no harm."""
        logit = self.X @ w + b
        p = np.exp(-np.logaddexp(0, self.rest - logit))
        variance = np.maximum(p * (1 - p), 1e-6)
        z, weights = logit + (self.member - p) / variance, self.weights * variance
        (new, new_b), before = descend(self.X, z, weights, self.l1, self.l2, w), self.value(w, b)
        for _ in range(30):
            if self.value(new, new_b) <= before + 1e-14:
                break
            new, new_b = (new + w) / 2, (new_b + b) / 2
        return new, new_b


def descend(
    X: np.ndarray, z: np.ndarray, weights: np.ndarray, l1: float, l2: float, start: np.ndarray
) -> tuple[np.ndarray, float]:
    """The slopes and intercept of a weighted elastic net of `z`. They need not be exact, since the
    callers test the optimum themselves."""
    shares, root = weights / weights.sum(), np.sqrt(len(z) * weights)
    mean, level, new = shares @ X, shares @ z, start.copy()
    if len(new):
        with config_context(skip_parameter_validation=True), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            new = enet_path(
                np.asfortranarray((X - mean) * root[:, None]),
                (z - level) * root,
                l1_ratio=l1 / (l1 + l2),
                alphas=np.array([l1 + l2]),
                precompute=False,
                coef_init=new,
                check_input=False,
                tol=1e-12,
                max_iter=100,
                random_state=_UNUSED,
            )[1][:, 0]
    return new, level - mean @ new
