"""The ladder of smaller panels: what each would cost in the held-out score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dcltool.engine.model import Chosen
from dcltool.engine.target import Target
from dcltool.plugin.held_out import HeldOut
from dcltool.validation.folds import FoldFit

_SIZES = (1, 2, 3, 5, 10, 15, 20, 30, 50, 100, 200)


def sizes_up_to(most: int) -> list[int]:
    return [*(size for size in _SIZES if size < most), most]


@dataclass(frozen=True)
class BySize:
    """Refits the classifier on at most so many of the fold's own panel, from its top."""

    sizes: Sequence[int]

    def __call__(self, fit: FoldFit) -> np.ndarray:
        """Samples × sizes: the prediction."""
        fitted, selector = fit.fitted, fit.fitted.selector
        train = replace(fit.train, X=fitted.prepared(**fit.train.inputs))
        new = fit.new | {"X": fitted.prepared(**fit.new)}
        model = replace(fit.model.uncalibrated(), preprocessor=fitted.preprocessor)
        model, predicted = replace(model, clinical=fitted.clinical), []
        for size in self.sizes:
            top = Chosen(selector.get_support() & (selector.ranking_ <= size))
            smaller, _ = replace(model, selector=top).fit_prepared(train, fit.fold.seed, {})
            values = smaller.classifier_input(new["X"], new["batch"], new["clinical"])
            predicted.append(train.target.predict(smaller.classifier, values, new["batch"]))
        return np.column_stack(predicted)

    def metrics(self, target: Target, held_out: HeldOut, predicted: np.ndarray) -> dict[str, Any]:
        curve = []
        for size, own in zip(self.sizes, np.moveaxis(predicted[1:], 2, 0), strict=True):
            rung = replace(
                held_out, predicted=own, sizes=tuple(min(n, size) for n in held_out.sizes)
            )
            curve.append({"size": size} | target.primary.estimate(rung))
        return {f"{target.primary.name}_by_size": curve}


def smallest_within_noise(target: Target, metrics: dict[str, Any], size: int) -> int:
    """The smallest rung that scores within one standard error of the full panel, of `size`."""
    metric, rungs = target.primary, metrics[f"{target.primary.name}_by_size"]
    near = (rung for rung in rungs if not metric.clears(metrics[metric.name], rung["value"]))
    return min([size, *(rung["size"] for rung in near)])
