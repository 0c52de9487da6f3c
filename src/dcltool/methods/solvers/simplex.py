"""The simplex method for a sum of costs that are linear on either side of zero.

A variable z costs `high`·z above zero and `low`·z below, with low ≤ 0 ≤ high. That covers a weight
under the L1 norm (−1, 1), a hinge (0, c) and an intercept (0, 0), so none is split in two. Each
row of the tableau is a basic variable, as a linear function of the columns, which are at zero.

Every point is feasible. A step therefore runs on past rows that change sign for as long as the cost
falls (Barrodale and Roberts 1973, doi:10.1137/0710069), along the steepest edge.
"""

import numpy as np

from dcltool.engine.compilation import compiled

_SMALLEST_PIVOT = 1e-9
_FLAT = 1e-11


@compiled
def descend(
    tableau: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    most: int,
) -> int:
    """Pivot in place until no column lowers the cost, or `most` times. Returns how often.

    `rows` and `columns` number the variables, and `values` are those of the rows.
    """
    n, m = tableau.shape
    above, slopes, distances = values > 0, np.empty(n), np.empty(n)
    gradient, lengths = np.zeros(m), np.ones(m)
    for i in range(n):
        slopes[i] = high[rows[i]] if above[i] else low[rows[i]]
        for j in range(m):
            gradient[j] += slopes[i] * tableau[i, j]
            lengths[j] += tableau[i, j] * tableau[i, j]

    for pivots in range(most):
        steepest = 0.0
        for i in range(n):
            steepest = max(steepest, (_FLAT * slopes[i]) ** 2)
        enter, rate = -1, 0.0
        for j in range(m):
            own = min(gradient[j] + high[columns[j]], -gradient[j] - low[columns[j]])
            if own < 0 and own * own > steepest * lengths[j]:
                enter, rate, steepest = j, own, own * own / lengths[j]
        if enter < 0:
            return pivots
        direction = 1.0 if gradient[enter] < 0 else -1.0

        for i in range(n):
            speed = direction * tableau[i, enter]
            nearing = speed < -_SMALLEST_PIVOT if above[i] else speed > _SMALLEST_PIVOT
            distances[i] = max(0.0, -values[i] / speed) if nearing else np.inf
        leave, step = -1, 0.0
        while rate < 0:
            nearest = 0
            for i in range(n):
                if distances[i] < distances[nearest]:
                    nearest = i
            if distances[nearest] == np.inf:
                break
            leave, step, distances[nearest] = nearest, distances[nearest], np.inf
            rate += abs(tableau[leave, enter]) * (high[rows[leave]] - low[rows[leave]])
            above[leave] = not above[leave]
        if leave < 0:  # The cost cannot fall without end, so this slope is rounding error.
            return pivots

        for i in range(n):
            values[i] += step * direction * tableau[i, enter]
        values[leave], above[leave] = step * direction, direction > 0
        rows[leave], columns[enter] = columns[enter], rows[leave]
        _exchange(tableau, leave, enter, rows, above, low, high, slopes, gradient, lengths)
    return most


@compiled
def _exchange(
    tableau: np.ndarray,
    leave: int,
    enter: int,
    rows: np.ndarray,
    above: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    slopes: np.ndarray,
    gradient: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """One pass rewrites the tableau, and gives the columns' new gradients and squared lengths."""
    n, m = tableau.shape
    solved, pivot = np.empty(m), tableau[leave, enter]
    for j in range(m):
        solved[j] = -tableau[leave, j] / pivot
        tableau[leave, j], gradient[j], lengths[j] = 0.0, 0.0, 1.0
    solved[enter], tableau[leave, enter] = 1 / pivot, 1.0
    for i in range(n):
        slopes[i] = slope = high[rows[i]] if above[i] else low[rows[i]]
        row = tableau[i]
        factor, row[enter] = row[enter], 0.0
        for j in range(m):
            row[j] = entry = row[j] + factor * solved[j]
            gradient[j] += slope * entry
            lengths[j] += entry * entry
