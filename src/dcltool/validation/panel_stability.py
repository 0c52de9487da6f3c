"""How far a panel can be trusted: how often its features recur, and what could replace them."""

import numpy as np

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
