"""Metrics of the predicted classes."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix

from dcltool.plugin.held_out import HeldOut


def mean_rate(right: np.ndarray, sides: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """For each row of `weights`, the mean over the sides of their weighted means of `right`."""
    rates = [weights[:, side] @ right[side] / weights[:, side].sum(axis=1) for side in sides]
    return np.mean(rates, axis=0)


def rate(held_out: HeldOut, right: np.ndarray, sides: list[np.ndarray]) -> dict[str, Any]:
    """The mean over the sides of a repeats × samples array of 0 to 1, with its interval."""
    return {
        "value": float(np.mean([right[:, side].mean() for side in sides])),
        "ci": held_out.interval(lambda r, w: mean_rate(right[r], sides, w), len(right), sides),
    }


def complement(share: dict[str, Any]) -> dict[str, Any]:
    low, high = share["ci"]
    return {"value": 1 - share["value"], "ci": [1 - high, 1 - low]}


class BSR:
    """Computed on each repeat's pooled predictions, then averaged over the repeats."""

    def statistics(self, held_out: HeldOut) -> dict[str, float]:
        return {"bsr": float(np.mean(self._per_repeat(held_out, held_out.present)))}

    def evaluate(self, held_out: HeldOut) -> dict[str, Any]:
        present = held_out.present
        rates = {held_out.classes[c]: self._rate(held_out, [c]) for c in present}
        metrics = {
            "bsr": {
                **self._rate(held_out, present),
                "chance": 1 / len(present),
                "per_repeat": self._per_repeat(held_out, present),
                "per_class": rates,
            }
        }
        if held_out.ranking_basis == "matched":
            matched = replace(held_out, predicted=held_out.ranking_scores.argmax(axis=2))
            metrics["bsr"]["matched"] = self.statistics(matched)["bsr"]
        if held_out.positive is not None:
            for right, wrong, c in (
                ("tpr", "fnr", held_out.positive),
                ("tnr", "fpr", 1 - held_out.positive),
            ):
                metrics[right] = dict(rates[held_out.classes[c]])
                metrics[wrong] = complement(metrics[right])
        return metrics

    def _per_repeat(self, held_out: HeldOut, classes: list[int]) -> list[float]:
        rates = [(held_out.predicted[:, held_out.y == c] == c).mean(axis=1) for c in classes]
        return np.mean(rates, axis=0).tolist()

    def _rate(self, held_out: HeldOut, classes: list[int]) -> dict[str, Any]:
        sides = [held_out.y == c for c in classes]
        return rate(held_out, held_out.predicted == held_out.y, sides)


class Confusion:
    """Rows are true classes and columns predicted ones. Counts are the mean over repeats."""

    def evaluate(self, held_out: HeldOut) -> dict[str, Any]:
        labels = range(len(held_out.classes))
        tables = [confusion_matrix(held_out.y, row, labels=labels) for row in held_out.predicted]
        counts = np.mean(tables, axis=0)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-12)
        return {
            "confusion": {
                "classes": held_out.classes,
                "counts": counts.tolist(),
                "shares": shares.tolist(),
            }
        }
