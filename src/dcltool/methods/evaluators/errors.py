"""Metrics of a predicted number."""

from typing import Any

import numpy as np

from dcltool.engine.classes.metrics import rate
from dcltool.engine.continuous.outlook import LEVEL
from dcltool.engine.continuous.target import Continuous
from dcltool.plugin.held_out import HeldOut


class Errors:
    """Computed on each repeat's pooled predictions, then averaged over the repeats."""

    def statistics(self, held_out: HeldOut) -> dict[str, float]:
        return {metric.name: metric.value(held_out) for metric in Continuous.metrics}

    def evaluate(self, held_out: HeldOut) -> dict[str, Any]:
        metrics = {metric.name: metric.against_chance(held_out) for metric in Continuous.metrics}
        metrics["r2"]["per_repeat"] = Continuous.primary.per_repeat(held_out)
        errors = held_out.predicted.mean(axis=0) - held_out.y
        metrics["mae"]["bias"] = float(np.average(errors, weights=held_out.weights))
        if held_out.scores.shape[2] > 1:
            _, low, high = np.moveaxis(held_out.scores, 2, 0)
            inside = (low <= held_out.y) & (held_out.y <= high)
            metrics["coverage"] = rate(held_out, inside, [np.ones(len(held_out.y), dtype=bool)])
            metrics["coverage"] |= {"level": LEVEL, "reach": float(np.mean(high - low) / 2)}
        return metrics
