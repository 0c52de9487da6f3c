"""How far a panel can be trusted: how often its features recur, and what could replace them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dcltool.engine.target import Target
from dcltool.plugin.calls import call, configured
from dcltool.plugin.held_out import HeldOut
from dcltool.validation.folds import FoldFit

STAND_IN, _MOST_STAND_INS = 0.7, 3


def stability_index(chosen: np.ndarray) -> float:
    """Nogueira, Sechidis and Brown's index of a folds × features mask.

    It is 1 where every fold chooses the same features, and 0 where they agree as by chance.

    >>> stability_index(np.array([[True, False, False]] * 4))
    1.0
    """
    share = chosen.mean()
    spread = share * (1 - share)
    return float(1 - chosen.var(axis=0, ddof=1).mean() / spread) if spread else 1.0


def stand_ins(X: np.ndarray, panel: np.ndarray) -> list[dict[int, float]]:
    """For each of the panel's columns, the other columns that correlate most with it."""
    centred = X - X.mean(axis=0)
    centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    correlations = centred[:, panel].T @ centred
    correlations[:, panel] = 0
    closest = np.argsort(-np.abs(correlations), axis=1, kind="stable")[:, :_MOST_STAND_INS]
    return [
        {int(i): float(row[i]) for i in columns if abs(row[i]) >= STAND_IN}
        for row, columns in zip(correlations, closest, strict=True)
    ]


@dataclass(frozen=True)
class BySize:
    """Refits the model on the top of the fold's own ranking."""

    sizes: Sequence[int]

    def __call__(self, fit: FoldFit) -> np.ndarray:
        """Samples × sizes: the prediction."""
        prepare, train, selector = fit.fitted.preprocessor.transform, fit.train, fit.fitted.selector
        known, new, predicted = prepare(**train.inputs), prepare(**fit.new), []
        for top in (selector.ranking_ <= size for size in self.sizes):
            model = configured(fit.fitted.classifier, random_state=fit.fold.seed)
            context = {"groups": train.subjects, "fitted_selector": selector}
            call(model.fit, known[:, top], train.target.y, **context)
            predicted.append(model.predict(new[:, top]))
        return np.column_stack(predicted)

    def metrics(self, target: Target, held_out: HeldOut, predicted: np.ndarray) -> dict[str, Any]:
        each = (replace(held_out, predicted=own) for own in np.moveaxis(predicted[1:], 2, 0))
        curve = [{"size": size} | target.primary.estimate(next(each)) for size in self.sizes]
        return {f"{target.primary.name}_by_size": curve}
