"""Metrics of the order in which the scores put the samples."""

from typing import Any

import numpy as np
from sklearn.metrics import roc_curve

from dcltool.plugin.held_out import HeldOut

_GRID = np.linspace(0, 1, 201)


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


class ROC:
    """For two classes, the positive one; for more, the mean over each class against the rest."""

    def statistics(self, held_out: HeldOut) -> dict[str, float]:
        return {"auc": self._value(held_out, held_out.targets)}

    def evaluate(self, held_out: HeldOut) -> dict[str, Any]:
        names, y, classes = held_out.classes, held_out.y, held_out.targets
        per_class = {names[c]: self._auc(held_out, [c], [y == c, y != c]) for c in classes}
        return {
            "auc": {
                **self._auc(held_out, classes, [y == c for c in held_out.present]),
                "chance": 0.5,
                "basis": held_out.ranking_basis,
                "per_class": per_class,
            },
            "roc": {
                "fpr": _GRID.round(6).tolist(),
                "tpr": {names[c]: self._curve(held_out, c).round(6).tolist() for c in classes},
            },
        }

    def areas(self, held_out: HeldOut, repeat: int, weights: np.ndarray) -> np.ndarray:
        """The AUC of one repeat, for each row of `weights`."""
        return self._areas(held_out, held_out.targets, repeat, weights)

    def _areas(
        self, held_out: HeldOut, classes: list[int], repeat: int, weights: np.ndarray
    ) -> np.ndarray:
        scores, y, blocks = held_out.ranking_scores[repeat], held_out.y, held_out.blocks
        return np.mean([weighted_auc(scores[:, c], y == c, blocks, weights) for c in classes], 0)

    def _value(self, held_out: HeldOut, classes: list[int]) -> float:
        even, repeats = np.ones((1, len(held_out.y))), range(len(held_out.ranking_scores))
        return float(np.mean([self._areas(held_out, classes, r, even) for r in repeats]))

    def _auc(self, held_out: HeldOut, classes: list[int], sides: list[np.ndarray]) -> dict:
        # Samples with nobody of the other side in their block add no evidence.
        mixed = [b for b in np.unique(held_out.blocks) if np.ptp(held_out.y[held_out.blocks == b])]
        return {
            "value": self._value(held_out, classes),
            "ci": held_out.interval(
                lambda repeat, weights: self._areas(held_out, classes, repeat, weights),
                len(held_out.ranking_scores),
                [side & np.isin(held_out.blocks, mixed) for side in sides],
                chance=0.5,
            ),
        }

    def _curve(self, held_out: HeldOut, c: int) -> np.ndarray:
        """The curves of all repeats and blocks, averaged at each false positive rate."""
        curves, pairs = [], []
        for scores in held_out.ranking_scores:
            for block in np.unique(held_out.blocks):
                target = held_out.y[held_out.blocks == block] == c
                if target.any() and not target.all():
                    fpr, tpr, _ = roc_curve(target, scores[held_out.blocks == block, c])
                    curves.append(np.interp(_GRID, fpr, tpr))
                    pairs.append(target.sum() * (~target).sum())
        return np.average(curves, axis=0, weights=pairs)
