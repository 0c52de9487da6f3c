"""The dual of the linear SVM, solved from a Gram matrix and from any feasible start.

    maximise y·β − ½βᵀKβ  subject to  Σβᵢ = 0,  0 ≤ yᵢβᵢ ≤ cᵢ

Steps on two coefficients at a time (Fan, Chen and Lin 2005, JMLR 6:1889) find which ones lie
between their bounds. Newton steps on those then reach the optimum, where the others would creep.
"""

import warnings
from itertools import combinations

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from dcltool.engine.compilation import compiled

_TOLERANCE = 1e-9
# A minute or two. Compiled code cannot be interrupted.
_MOST_STEPS, _MOST_WORK = 5_000_000, 2e11


class PairwiseSVMs:
    """Class-balanced one-vs-one SVMs of the codes `y`. Each `solve` starts from the last one.

    `ends` and `duals` are pairs × samples: yᵢcᵢ, or zero outside the pair, and β. A positive margin
    favours the pair's second class.
    """

    def __init__(self, y: np.ndarray, C: float) -> None:
        sizes = np.bincount(y)
        first, second = np.array([*combinations(range(len(sizes)), 2)]).T[:, :, None]
        self.ends = C * len(y) / len(sizes) / sizes[y] * (1.0 * (y == second) - (y == first))
        self.duals = np.zeros(self.ends.shape)

    def solve(self, gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The dual coefficients and the intercepts."""
        intercepts = np.empty(len(self.ends))
        check_error(solve_pairs(np.ascontiguousarray(gram), self.ends, self.duals, intercepts))
        return self.duals.copy(), intercepts


def check_error(error: float) -> None:
    if not error < 1e-3:
        warnings.warn("An SVM did not converge. Scale the features.", ConvergenceWarning, 2)


@compiled
def solve_pairs(
    gram: np.ndarray, ends: np.ndarray, duals: np.ndarray, intercepts: np.ndarray
) -> float:
    """Update `duals` and `intercepts` in place. Returns how far a margin may be off."""
    error, rows = 0.0, np.empty(len(gram), dtype=np.int64)
    size = len(gram)
    y, low, high, beta = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    for pair in range(len(ends)):
        n = 0
        for i in range(len(gram)):
            if ends[pair, i] != 0:
                rows[n], y[n], beta[n] = i, 1.0 if ends[pair, i] > 0 else -1.0, duals[pair, i]
                low[n], high[n], n = min(ends[pair, i], 0.0), max(ends[pair, i], 0.0), n + 1
        own = gram
        if n < len(gram):
            own = np.empty((n, n))
            for a in range(n):
                for b in range(n):
                    own[a, b] = gram[rows[a], rows[b]]
        intercepts[pair], off = _maximise(own, y, low, high, beta)
        error = max(error, off)
        for a in range(n):
            duals[pair, rows[a]] = beta[a]
    return error


@compiled
def _maximise(
    K: np.ndarray, y: np.ndarray, low: np.ndarray, high: np.ndarray, beta: np.ndarray
) -> tuple[float, float]:
    """Move `beta` to the optimum. Returns the intercept, and how far a margin may be off."""
    n = len(K)
    gradient, diagonal, largest, mass = np.empty(n), np.empty(n), 1e-300, 0.0
    for i in range(n):
        total = y[i]
        for j in range(n):
            total -= K[i, j] * beta[j]
        gradient[i], diagonal[i], largest = total, K[i, i], max(largest, K[i, i])

    # The two kinds of step share the time, which is counted in matrix entries.
    credit, work, top, bottom, noise = 1.0, 0.0, 0.0, 0.0, 0.0
    for _ in range(_MOST_STEPS):
        up, top, bottom, mass, free = 0, -np.inf, np.inf, 0.0, 0
        for i in range(n):
            if beta[i] < high[i] and gradient[i] > top:
                up, top = i, gradient[i]
            if beta[i] > low[i] and gradient[i] < bottom:
                bottom = gradient[i]
            mass += abs(beta[i])
            free += (low[i] < beta[i]) & (beta[i] < high[i])
        noise = 1e-15 * largest * mass
        if not top - bottom > _TOLERANCE + noise or work > _MOST_WORK:
            break
        if credit > 0 and free > 2:
            spent, blocked = _newton(K, low, high, beta, gradient, largest, _TOLERANCE + noise)
            # Where it is cheap, go on at once without the coefficient that met its bound.
            credit, work = credit - (0 if blocked and spent < 2e6 else spent), work + spent
            continue

        down, best, step = 0, 0.0, 0.0
        for i in range(n):
            if beta[i] > low[i] and gradient[i] < top:
                bend = max(diagonal[up] + diagonal[i] - 2 * K[up, i], 1e-15 * largest)
                if (top - gradient[i]) ** 2 > best * bend:
                    step = (top - gradient[i]) / bend
                    down, best = i, step * (top - gradient[i])
        room_up, room_down = high[up] - beta[up], beta[down] - low[down]
        step = min(step, room_up, room_down)
        beta[up] = high[up] if step == room_up else beta[up] + step
        beta[down] = low[down] if step == room_down else beta[down] - step
        for i in range(n):
            gradient[i] -= step * (K[up, i] - K[down, i])
        credit, work = credit + 30 * n, work + 3 * n
    return (top + bottom) / 2, max(top - bottom, noise)


@compiled
def _newton(
    K: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    beta: np.ndarray,
    gradient: np.ndarray,
    largest: float,
    tolerance: float,
) -> tuple[float, bool]:
    """Head for the optimum of the free coefficients, as far as the first bound.

    One of them moves against the others, which keeps the sum at zero. Returns the work, and whether
    a bound was met.
    """
    n, count, free = len(K), 0, np.empty(len(K), dtype=np.int64)
    for i in range(n):
        if low[i] < beta[i] < high[i]:
            free[count], count = i, count + 1
    first, m, a, work = free[count - 1], count - 1, 0, 0.0
    factor, move = np.empty((m, m)), np.empty(count)
    for candidate in range(m):
        free[a] = i = free[candidate]
        work += a * (a / 2 + 20) + n
        shared, bend = K[first, first] - K[i, first], 0.0
        for b in range(a + 1):
            bend = K[i, free[b]] - K[first, free[b]] + shared
            for c in range(b):
                bend -= factor[a, c] * factor[b, c]
            factor[a, b] = bend / factor[b, b] if b < a else np.sqrt(max(bend, 1e-13 * largest))
        slope = gradient[i] - gradient[first]
        for c in range(a):
            slope -= factor[a, c] * move[c]
        # Without curvature, a coefficient either has nothing to gain, or runs on to a bound.
        flat = bend < 1e-13 * largest
        if flat and abs(slope) < tolerance / 10:
            continue
        move[a], a = slope / factor[a, a], a + 1
        if flat:
            break
    m, count, free[a] = a, a + 1, first
    move[m] = 0.0
    for a in range(m - 1, -1, -1):
        move[a] = size = move[a] / factor[a, a]
        move[m] -= size
        for c in range(a):
            move[c] -= size * factor[a, c]

    change, slope, bend, room, blocked = np.zeros(n), 0.0, 0.0, np.inf, 0
    for a in range(count):
        row, size = K[free[a]], move[a]
        for i in range(n):
            change[i] += size * row[i]
    for a in range(count):
        i = free[a]
        slope, bend = slope + move[a] * gradient[i], bend + move[a] * change[i]
        way = (high[i] if move[a] > 0 else low[i]) - beta[i]
        if move[a] != 0 and way / move[a] < room:
            room, blocked = way / move[a], a
    if not slope > 0:
        return work, False
    step = min(room, slope / bend) if bend > 0 else room
    for a in range(count):
        beta[free[a]] = min(max(beta[free[a]] + step * move[a], low[free[a]]), high[free[a]])
    for i in range(n):
        gradient[i] -= step * change[i]
    if step < room:
        return work, False
    beta[free[blocked]] = high[free[blocked]] if move[blocked] > 0 else low[free[blocked]]
    return work, True
