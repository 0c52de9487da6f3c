"""Metrics of the order in which the scores put the samples."""

from typing import Any

from dcltool.engine.classes.metrics import AUC, ROC_GRID, class_auc, roc_band, roc_curve
from dcltool.plugin.held_out import HeldOut


class ROC:
    """For two classes, the positive one; for more, the mean over each class against the rest."""

    def statistics(self, held_out: HeldOut) -> dict[str, float]:
        return {"auc": AUC.value(held_out)}

    def evaluate(self, held_out: HeldOut) -> dict[str, Any]:
        names, classes = held_out.classes, held_out.targets
        per_class = {names[c]: class_auc(held_out, c) for c in classes}
        about = {"basis": held_out.ranking_basis, "per_class": per_class}
        curves = {names[c]: roc_curve(held_out, c) for c in classes}
        band = {} if held_out.positive is None else {"band": roc_band(held_out, held_out.positive)}
        return {
            "auc": AUC.against_chance(held_out) | about,
            "roc": {"fpr": ROC_GRID.round(6).tolist(), "tpr": curves, **band},
        }
