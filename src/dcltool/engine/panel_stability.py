"""How far a panel can be trusted: how often its features recur, and what could replace them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dcltool.engine.validation import FoldFit
from dcltool.evaluators.rates import rate
from dcltool.plugin.calls import call, configured
from dcltool.plugin.held_out import HeldOut

STAND_IN, _MOST_STAND_INS = 0.7, 3


def stability_index(chosen: np.ndarray) -> float:
    """Nogueira, Sechidis and Brown's index of a folds × features mask.

    It is 1 where every fold chooses the same features, and 0 where they agree as by chance.

    >>> stability_index(np.array([[True, False, False]] * 4))
    1.0
    """
    share = chosen.mean()
    return (
        1.0
        if share in (0, 1)
        else float(1 - chosen.var(axis=0, ddof=1).mean() / (share * (1 - share)))
    )


def effect_sizes(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Classes × features: the class's mean minus that of the rest, and the same as Hedges' g.

    Gaps take no part. Both are NaN where either side has fewer than two values.
    """
    gaps, effects, frame = [], [], pd.DataFrame(X)
    for inside, outside in ((frame[y == c], frame[y != c]) for c in np.unique(y)):
        freedom = inside.count() + outside.count() - 2
        pooled = sum((side.count() - 1) * side.var() for side in (inside, outside)) / freedom
        gaps.append((inside.mean() - outside.mean()).where(pooled.notna()))
        effects.append((1 - 3 / (4 * freedom - 1)) * gaps[-1] / np.sqrt(pooled.clip(1e-24)))
    return np.array(gaps), np.array(effects)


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
    """A probe that refits the classifier on the top of the fold's own ranking."""

    sizes: Sequence[int]

    def __call__(self, fit: FoldFit) -> np.ndarray:
        """Samples × sizes: the predicted class."""
        prepare, train = fit.fitted.preprocessor.transform, fit.train
        known, new = prepare(**train.inputs), prepare(**fit.new)
        selector, predicted = fit.fitted.selector, []
        blend = getattr(selector, "blend_", None)
        for size in self.sizes:
            top = selector.ranking_ <= size
            classifier = configured(fit.fitted.classifier, random_state=fit.seed)
            call(classifier.fit, known[:, top], train.y, groups=train.subjects, blend=blend)
            predicted.append(classifier.predict(new[:, top]))
        return np.column_stack(predicted)

    def metrics(self, held_out: HeldOut, predicted: np.ndarray) -> dict[str, Any]:
        sides = [held_out.y == c for c in held_out.present]
        right = predicted[1:] == held_out.y[:, None]
        curve = [
            {"size": size, **rate(held_out, right[:, :, i], sides)}
            for i, size in enumerate(self.sizes)
        ]
        return {"bsr_by_size": curve}
