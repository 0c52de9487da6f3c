"""Metrics of the order in which the scores put the samples."""

from typing import Any

import numpy as np
from sklearn.metrics import roc_curve

from dcltool.engine.classes.metrics import AUC, class_auc
from dcltool.plugin.held_out import HeldOut

_GRID = np.linspace(0, 1, 201)


class ROC:
    """For two classes, the positive one; for more, the mean over each class against the rest."""

    def statistics(self, held_out: HeldOut) -> dict[str, float]:
        return {"auc": AUC.value(held_out)}

    def evaluate(self, held_out: HeldOut) -> dict[str, Any]:
        names, classes = held_out.classes, held_out.targets
        per_class = {names[c]: class_auc(held_out, c) for c in classes}
        about = {"basis": held_out.ranking_basis, "per_class": per_class}
        return {
            "auc": AUC.against_chance(held_out) | about,
            "roc": {
                "fpr": _GRID.round(6).tolist(),
                "tpr": {names[c]: self._curve(held_out, c).round(6).tolist() for c in classes},
            },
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
