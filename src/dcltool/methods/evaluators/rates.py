"""Metrics of the predicted classes."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix

from dcltool.engine.classes.metrics import BSR, success_rates
from dcltool.plugin.held_out import HeldOut


def complement(share: dict[str, Any]) -> dict[str, Any]:
    low, high = share["ci"]
    return {"value": 1 - share["value"], "ci": [1 - high, 1 - low]}


class SuccessRates:
    """Computed on each repeat's pooled predictions, then averaged over the repeats."""

    def statistics(self, held_out: HeldOut) -> dict[str, float]:
        return {"bsr": BSR.value(held_out)}

    def evaluate(self, held_out: HeldOut) -> dict[str, Any]:
        metrics = {"bsr": (bsr := success_rates(held_out))}
        if held_out.ranking_basis == "matched":
            matched = replace(held_out, predicted=held_out.ranking_scores.argmax(axis=2))
            bsr["matched"] = BSR.value(matched)
        if held_out.positive is not None:
            for right, wrong, c in (
                ("tpr", "fnr", held_out.positive),
                ("tnr", "fpr", 1 - held_out.positive),
            ):
                metrics[right] = dict(bsr["per_class"][held_out.classes[c]])
                metrics[wrong] = complement(metrics[right])
        return metrics


class Confusion:
    """Rows are true classes and columns predicted ones. Counts are the mean over repeats."""

    def evaluate(self, held_out: HeldOut) -> dict[str, Any]:
        labels = range(len(held_out.classes))
        table = partial(confusion_matrix, held_out.y, labels=labels)
        counts, shares = (
            np.mean([table(row, sample_weight=weights) for row in held_out.predicted], axis=0)
            for weights in (1.0 * (held_out.weights > 0), held_out.weights)
        )
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-12)
        return {
            "confusion": {
                "classes": held_out.classes,
                "counts": counts.tolist(),
                "shares": shares.tolist(),
            }
        }
