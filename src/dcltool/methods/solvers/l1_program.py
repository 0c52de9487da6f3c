"""The sparse SVM's linear program, solved exactly by column generation.

    minimise ‖w‖₁ + Σ cᵢ·max(0, rᵢ)  where  rᵢ = 1 − yᵢ(w·xᵢ + b)

The optimum uses fewer features than there are samples. So the program is solved on a few columns,
and its dual values λ price all the others at once: feature j can lower the objective only if
|Σ λᵢyᵢxᵢⱼ| > 1. When no feature can, the solution is optimal for the full program.
"""

from dataclasses import dataclass

import numpy as np

from dcltool.errors import DclError
from dcltool.methods.solvers.simplex import descend

_MOST_PASSES = 1000
_TOLERANCE = 1e-9
# The accepted distance between the objective and its lower bound from the dual, as a share.
_GAP = 1e-6


@dataclass(frozen=True)
class _Vertex:
    """The `active` variables, which may be non-zero, hold as many `tight` samples on the margin.

    Variables are features, or −1 for the intercept. Their columns are centred and of unit scale.
    """

    active: np.ndarray
    tight: np.ndarray
    effects: np.ndarray
    means: np.ndarray
    scales: np.ndarray
    inverse: np.ndarray


class L1Program:
    """`signs` is ±1 and `costs` the price of a margin violation, for each row of `X`."""

    def __init__(self, X: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> None:
        self._X, self._signs, self._costs = X, signs, costs
        self._allowed = np.ones(X.shape[1])
        # Margins that all differ a little keep the simplex from circling. The answer uses 1.
        self._margins = 1 + _TOLERANCE * np.random.default_rng(0).random(len(X))
        # Equal weight on each side prices a feature by the difference of its class means.
        sides = signs / np.where(signs > 0, np.sum(signs > 0), np.sum(signs < 0))
        self._prices = np.abs(sides @ X)
        self._width = int(np.clip(3 * len(X), 30, 160))

    def forbid(self, features: np.ndarray) -> None:
        """Take features out. The next `solve` first tries those that came closest in the last."""
        self._allowed[features] = 0

    def solve(self) -> tuple[np.ndarray, float, float]:
        """The optimal weights, intercept and objective. Anything short of optimal is an error."""
        vertex = self._vertex(np.empty(0, dtype=int), np.empty(0, dtype=int))
        for _ in range(_MOST_PASSES):
            vertex, pivots = self._improved(vertex)
            duals = self._duals(vertex)
            self._prices = np.abs((duals * self._signs) @ self._X) * self._allowed
            # On raw intensities, rounding alone can lift a price above 1. No pivot then follows.
            excess = max(self._infeasibility(duals), self._prices.max() - 1 if pivots else 0)
            if not pivots or excess < _TOLERANCE:
                break

        active, sizes = vertex.active, vertex.inverse.sum(axis=1)
        sizes[np.abs(sizes) < _TOLERANCE] = 0
        residuals = 1 - vertex.effects @ sizes
        residuals[vertex.tight] = residuals[residuals < 1e-12] = 0
        values, weights = sizes / vertex.scales, np.zeros(len(self._allowed))
        weights[active[active >= 0]] = values[active >= 0]
        objective = np.abs(weights).sum() + self._costs @ residuals
        if not abs(objective - duals.sum()) / objective + excess < _GAP:
            raise DclError(
                "The sparse SVM did not converge. Scale the features (--scale zscore), or lower C."
            )
        return weights, float(values[active < 0].sum() - values @ vertex.means), float(objective)

    def _columns(self, variables: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each variable's effect on the margins, with the mean and scale that were taken out."""
        values = self._X[:, variables]
        means = np.where(variables < 0, 0, values.mean(axis=0))
        values -= means
        values[:, variables < 0] = 1
        scales = np.abs(values).max(axis=0)
        scales[scales <= 1e-13 * np.abs(means)] = np.inf  # What varies is rounding error.
        return values * self._signs[:, None] / scales, means, scales

    def _vertex(self, active: np.ndarray, tight: np.ndarray) -> _Vertex:
        effects, means, scales = self._columns(active)
        return _Vertex(active, tight, effects, means, scales, np.linalg.inv(effects[tight]))

    def _values(self, vertex: _Vertex) -> tuple[np.ndarray, np.ndarray]:
        sizes = vertex.inverse @ self._margins[vertex.tight]
        return sizes, self._margins - vertex.effects @ sizes

    def _duals(self, vertex: _Vertex) -> np.ndarray:
        sizes, residuals = self._values(vertex)
        duals = self._costs * (residuals > 0)
        duals[vertex.tight] = 0
        slopes = np.where(sizes > 0, 1, -1) * (vertex.active >= 0) / vertex.scales
        duals[vertex.tight] = (slopes - duals @ vertex.effects) @ vertex.inverse
        return duals

    def _infeasibility(self, duals: np.ndarray) -> float:
        """How far the duals are outside their own bounds, as a share of the largest."""
        outside = max(-duals.min(), (duals - self._costs).max(), abs(duals @ self._signs))
        return float(outside / duals.max())

    def _improved(self, vertex: _Vertex) -> tuple[_Vertex, int]:
        """The best vertex among the active features and those with the highest prices."""
        active, tight, n = vertex.active, vertex.tight, len(self._X)
        prices = np.where(self._allowed, self._prices, -1)
        prices[active[active >= 0]] = -1
        others = np.argpartition(-prices, min(self._width, len(prices) - 1))[: self._width]
        others = np.sort(others[prices[others] >= 0])
        others = others if -1 in active else np.append(others, -1)
        effects, _, scales = self._columns(others)

        # Variables are numbered as residuals, then active ones, then others.
        variables = np.concatenate([active, others])
        penalties = (variables >= 0) / np.concatenate([vertex.scales, scales])
        low, high = np.append(np.zeros(n), -penalties), np.append(self._costs, penalties)
        rows = np.arange(n)
        rows[tight] = n + np.arange(len(active))
        columns = np.append(tight, n + np.arange(len(active), len(variables)))

        solved = np.hstack([vertex.inverse, vertex.inverse @ effects[tight]])
        tableau = vertex.effects @ solved
        tableau[:, len(tight) :] -= effects
        tableau[tight] = -solved
        sizes, values = self._values(vertex)
        values[tight] = sizes
        pivots = descend(tableau, values, rows, columns, low, high, 10 * n)
        return self._vertex(variables[rows[rows >= n] - n], columns[columns < n]), pivots
