"""The sparse SVM's linear program, solved exactly by column generation on HiGHS.

    minimise ‖w‖₁ + Σ cᵢξᵢ  subject to  yᵢ(w·xᵢ + b) + ξᵢ ≥ 1,  ξ ≥ 0

The optimum uses fewer features than there are samples. So the program is solved on a few columns,
and its dual values λ price all the others at once: feature j can lower the objective only if
|Σ λᵢyᵢxᵢⱼ| > 1. When no feature can, the solution is optimal for the full program.
"""

import highspy
import numpy as np

from dcltool.errors import DclError

_TOLERANCE = 1e-9


class L1Program:
    """`signs` is ±1 and `costs` the price of a margin violation, for each row of `X`."""

    def __init__(self, X: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> None:
        n, self._mean = len(X), X.mean(axis=0)
        # HiGHS's tolerances are absolute. Dividing X by s and multiplying the costs by s gives
        # the same program, in the weights s·w. X is centred and scaled column by column as it
        # enters, since one pass over all of it costs a good part of a solve.
        sample = X[:, :: max(1, X.shape[1] // 500)]
        self._scale = float(np.sqrt(sample.var(axis=0).mean())) or 1.0
        self._X, self._signs = X, signs / self._scale
        self._allowed = np.ones(X.shape[1], dtype=bool)
        self._features, self._directions = np.empty(0, dtype=int), np.empty(0)
        self._fixed = n + 1
        self._costs = costs

        self._highs = highs = highspy.Highs()
        options = {"output_flag": False, "presolve": "off", "solver": "simplex", "threads": 1}
        # New columns leave the last solution feasible, which suits the primal simplex (4).
        options |= {"simplex_strategy": 4, "simplex_scale_strategy": 0}
        options |= {f"{side}_feasibility_tolerance": _TOLERANCE for side in ("primal", "dual")}
        for name, value in options.items():
            highs.setOptionValue(name, value)
        rows, none = np.arange(n, dtype=np.int32), np.empty(0, dtype=np.int32)
        highs.addRows(n, np.ones(n), np.full(n, np.inf), 0, none, none, np.empty(0))
        slack = costs * self._scale, np.zeros(n), np.full(n, np.inf)
        highs.addCols(n, *slack, n, rows, rows, np.ones(n))
        highs.addCol(0, -np.inf, np.inf, n, rows, signs.astype(float))
        # Equal weight on each side prices a feature by the difference of its class means.
        self._duals = 1 / np.where(signs > 0, np.sum(signs > 0), np.sum(signs < 0))

    def forbid(self, features: np.ndarray) -> None:
        """Take features out. The next `solve` starts from what is left of the last solution."""
        self._allowed[features] = False
        gone = ~self._allowed[self._features]
        self._highs.deleteCols(
            int(gone.sum()), (self._fixed + np.flatnonzero(gone)).astype(np.int32)
        )
        self._features, self._directions = self._features[~gone], self._directions[~gone]

    def _add_best(self, threshold: float) -> bool:
        """Add the columns with the highest prices, of those above the threshold."""
        signed = self._duals * self._signs
        prices = (signed @ self._X - signed.sum() * self._mean) * self._allowed
        prices[self._features[prices[self._features] * self._directions > 0]] = 0
        best, n = np.flatnonzero(np.abs(prices) > threshold), len(self._duals)
        if len(best) > (most := max(10, n // 2)):
            best = best[np.argpartition(-np.abs(prices[best]), most)[:most]]
        if count := len(best):
            directions = np.sign(prices[best])
            self._highs.addCols(
                count,
                np.ones(count),
                np.zeros(count),
                np.full(count, np.inf),
                count * n,
                np.arange(0, count * n, n, dtype=np.int32),
                np.tile(np.arange(n, dtype=np.int32), count),
                (
                    (self._X[:, best] - self._mean[best]).T * np.outer(directions, self._signs)
                ).ravel(),
            )
            self._features = np.concatenate([self._features, best])
            self._directions = np.concatenate([self._directions, directions])
        return count > 0

    def solve(self) -> tuple[np.ndarray, float, float]:
        """The optimal weights, intercept and objective. Anything short of optimal is an error."""
        self._add_best(0)
        while True:  # Each pass adds a column that was not there, so this ends.
            self._highs.run()
            if (status := self._highs.getModelStatus()) != highspy.HighsModelStatus.kOptimal:
                raise DclError(
                    f"The sparse SVM did not converge ({self._highs.modelStatusToString(status)}). "
                    "Scale the features (--scale zscore), or lower C."
                )
            solution = self._highs.getSolution()
            self._duals = np.array(solution.row_dual)
            if not self._add_best(1 + 100 * _TOLERANCE):
                break
        values = np.array(solution.col_value)
        sizes = np.where(values[self._fixed :] > _TOLERANCE, values[self._fixed :], 0)
        signed = np.bincount(self._features, sizes * self._directions, len(self._allowed))
        weights = signed / self._scale
        objective = np.abs(weights).sum() + self._costs @ values[: self._fixed - 1]
        return weights, float(values[self._fixed - 1] - weights @ self._mean), float(objective)
