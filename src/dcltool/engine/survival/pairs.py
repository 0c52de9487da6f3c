"""Counts the pairs of patients that a risk puts in the right order."""

import numpy as np

from dcltool.engine.compilation import compiled


def ordered_pairs(y: np.ndarray, risk: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row of `weights`: the pairs in the right order, and all that can be compared.

    A pair is an event and a patient who was followed for longer, or was lost at that same time.
    Equal risks count half.
    """
    order = np.lexsort([y["event"], -y["time"]])
    ranks = np.unique_inverse(risk[order])[1] + 1
    time, event = (np.ascontiguousarray(y[name][order]) for name in ("time", "event"))
    return _count(time, event, ranks, np.ascontiguousarray(weights.T[order]))


@compiled
def _count(
    time: np.ndarray, event: np.ndarray, ranks: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """From the latest time back. A Fenwick tree sums the weights of those so far, by their risk."""
    draws = weights.shape[1]
    tree, found = np.zeros((ranks.max() + 1, draws)), np.zeros((2, draws))
    later, entered = np.zeros(draws), 0
    for i in np.flatnonzero(event):
        while time[entered] > time[i] or not event[entered]:
            place = ranks[entered]
            while place < len(tree):
                for d in range(draws):
                    tree[place, d] += weights[entered, d]
                place += place & -place
            for d in range(draws):
                later[d] += weights[entered, d]
            entered += 1
        for place in (ranks[i] - 1, ranks[i]):
            while place:
                for d in range(draws):
                    found[0, d] += weights[i, d] * tree[place, d] / 2
                place -= place & -place
        for d in range(draws):
            found[1, d] += weights[i, d] * later[d]
    return found
