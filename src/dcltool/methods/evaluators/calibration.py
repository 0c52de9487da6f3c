"""Whether predicted probabilities come true as often as they say."""

from typing import Any

import numpy as np

from dcltool.engine.classes.metrics import rate
from dcltool.methods.evaluators.rates import complement
from dcltool.plugin.held_out import HeldOut

_BINS = 5


class Calibration:
    """Every class counts equally, as it does when the classifiers are trained.

    The curve is that of the positive class or, with more classes, of each sample's likeliest one.
    A classifier that gives no probabilities gets no entry.
    """

    def evaluate(self, held_out: HeldOut) -> dict[str, Any]:
        if not held_out.has_probabilities:
            return {}
        y, scores, count = held_out.y, held_out.scores, len(held_out.classes)
        # Half the squared distance lies between 0 and 1, and is the usual score of two classes.
        errors = np.square(scores - np.eye(count)[y]).sum(axis=2) / 2
        brier = complement(rate(held_out, 1 - errors, [y == c for c in held_out.present]))

        named = scores.argmax(axis=2)
        if held_out.positive is not None:
            named[:] = held_out.positive
        said = np.take_along_axis(scores, named[:, :, None], axis=2).ravel()
        weights = held_out.weights / np.bincount(y, held_out.weights)[y]
        weights = np.broadcast_to(weights, named.shape).ravel()
        bins = np.minimum((said * _BINS).astype(int), _BINS - 1)
        total = np.bincount(bins, weights)
        predicted, observed = (
            np.bincount(bins, weights * values)[total > 0] / total[total > 0]
            for values in (said, (named == y).ravel())
        )
        shares = total[total > 0] / total.sum()
        return {
            "brier": {**brier, "chance": (1 - 1 / count) / 2},
            "calibration": {
                "predicted": predicted.tolist(),
                "observed": observed.tolist(),
                "share": shares.tolist(),
                "error": float(shares @ np.abs(predicted - observed)),
            },
        }
