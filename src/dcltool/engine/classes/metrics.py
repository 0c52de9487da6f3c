"""The balanced accuracy, or balanced success rate (BSR), and the area under the ROC curve."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dcltool.engine.metric import Estimate, Metric
from dcltool.plugin.held_out import HeldOut


def mean_rate(right: np.ndarray, sides: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """For each row of `weights`, the mean over the sides of their weighted means of `right`."""
    rates = [weights[:, side] @ right[side] / weights[:, side].sum(axis=1) for side in sides]
    return np.mean(rates, axis=0)


def balanced_rate(right: np.ndarray, y: np.ndarray) -> float:
    """The BSR, or the same mean of any other value for each sample."""
    return mean_rate(right, [y == c for c in np.unique(y)], np.ones((1, len(y)))).item()


def rate(held_out: HeldOut, right: np.ndarray, sides: list[np.ndarray]) -> Estimate:
    """The mean over the sides of a repeats × samples array of 0 to 1, with its interval."""
    return {
        "value": mean_rate(right.mean(axis=0), sides, held_out.weights[None]).item(),
        "ci": held_out.interval(lambda r, w: mean_rate(right[r], sides, w), len(right), sides),
    }


def _each_class(held_out: HeldOut) -> list[np.ndarray]:
    return [held_out.y == c for c in held_out.present]


def _guessing(held_out: HeldOut) -> float:
    """The best BSR of one call for a whole cohort. It is higher where cohorts lack classes."""
    if held_out.cohorts is None:
        return 1 / len(held_out.present)
    shares = np.array(
        [np.bincount(held_out.cohorts, held_out.weights * side) for side in _each_class(held_out)]
    )
    return round(
        float((shares / shares.sum(axis=1, keepdims=True)).max(axis=0).sum() / len(shares)), 12
    )


BSR = Metric(
    "bsr",
    "balanced accuracy (BSR)",
    lambda held, r, weights: mean_rate(held.predicted[r] == held.y, _each_class(held), weights),
    _guessing,
    sides=_each_class,
)


def success_rates(held_out: HeldOut) -> dict[str, Any]:
    """The BSR, with that of each repeat, and the success rate of each class."""
    y, right = held_out.y, held_out.predicted == held_out.y
    rates = {held_out.classes[c]: rate(held_out, right, [y == c]) for c in held_out.present}
    details = {"per_repeat": BSR.per_repeat(held_out), "per_class": rates}
    return BSR.against_chance(held_out) | details


def weighted_auc(
    scores: np.ndarray, target: np.ndarray, blocks: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The share of (target, other) pairs from one block in which the target scores higher.

    Ties count half. There is one value for each row of `weights`.
    """
    won, pairs = np.zeros(len(weights)), np.zeros(len(weights))
    for block in np.unique(blocks):
        inside, others = (np.flatnonzero((blocks == block) & side) for side in (target, ~target))
        others = others[np.argsort(scores[others])]
        below = np.pad(weights[:, others].cumsum(axis=1), [(0, 0), (1, 0)])
        beaten = (
            below[:, np.searchsorted(scores[others], scores[inside], "left")]
            + below[:, np.searchsorted(scores[others], scores[inside], "right")]
        ) / 2
        won += (weights[:, inside] * beaten).sum(axis=1)
        pairs += weights[:, inside].sum(axis=1) * below[:, -1]
    return won / pairs


def _areas(held_out: HeldOut, repeat: int, weights: np.ndarray) -> np.ndarray:
    """For two classes, the positive one's. For more, the mean over each against the rest."""
    scores, y, blocks = held_out.ranking_scores[repeat], held_out.y, held_out.blocks
    areas = [weighted_auc(scores[:, c], y == c, blocks, weights) for c in held_out.targets]
    return np.mean(areas, axis=0)


def _compared(held_out: HeldOut, sides: list[np.ndarray]) -> list[np.ndarray]:
    """Samples with nobody of another class in their block add no evidence."""
    mixed = [b for b in np.unique(held_out.blocks) if np.ptp(held_out.y[held_out.blocks == b])]
    return [side & np.isin(held_out.blocks, mixed) for side in sides]


AUC = Metric(
    "auc",
    "area under the ROC curve",
    _areas,
    lambda _: 0.5,
    sides=lambda held: _compared(held, _each_class(held)),
    ranks=True,
)


def class_auc(held_out: HeldOut, c: int) -> Estimate:
    """Of one class against the rest."""
    one = replace(AUC, sides=lambda held: _compared(held, [held.y == c, held.y != c]))
    return one.estimate(replace(held_out, positive=c))


ROC_GRID = np.linspace(0, 1, 201)


def _curves(held_out: HeldOut, c: int, repeat: int, weights: np.ndarray) -> np.ndarray:
    """Draws × `ROC_GRID`: the true positive rate, averaged over the blocks by their pairs."""
    total, pairs = np.zeros((len(weights), len(ROC_GRID))), np.zeros((len(weights), 1))
    for block in np.unique(held_out.blocks):
        rows = np.flatnonzero(held_out.blocks == block)
        scores = held_out.ranking_scores[repeat, rows, c]
        rows, scores = rows[order := np.argsort(-scores)], scores[order]
        if (target := held_out.y[rows] == c).all() or not target.any():
            continue
        ends = np.flatnonzero(np.append(scores[1:] != scores[:-1], True))
        found, false = (
            np.pad((weights[:, rows] * side).cumsum(axis=1)[:, ends], [(0, 0), (1, 0)])
            for side in (target, ~target)
        )
        for curve, x, y in zip(total, false, found, strict=True):
            curve += x[-1] * np.interp(ROC_GRID, x / x[-1], y)
        pairs += found[:, -1:] * false[:, -1:]
    return total / pairs


def roc_curve(held_out: HeldOut, c: int) -> list[float]:
    """Of one class against the rest: the true positive rate at each false one of `ROC_GRID`."""
    even, repeats = held_out.weights[None], range(len(held_out.ranking_scores))
    return np.mean([_curves(held_out, c, r, even)[0] for r in repeats], axis=0).round(6).tolist()


def roc_band(held_out: HeldOut, c: int) -> dict[str, list[float]]:
    """Its 95% interval at each false positive rate, as `HeldOut.interval` makes one."""
    repeats, sides = len(held_out.ranking_scores), [held_out.y == c]
    low, high = held_out.interval(partial(_curves, held_out, c), repeats, sides, draws=600)
    return {"low": np.round(low, 4).tolist(), "high": np.round(high, 4).tolist()}
