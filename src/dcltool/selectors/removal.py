"""Iterative feature removal for two classes (Sharma et al. 2023). `y` is 0 or 1."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from dcltool.classifiers.l1_program import L1Program
from dcltool.classifiers.linear import fit_pairs
from dcltool.engine.splits import Fold
from dcltool.selectors.anova import f_statistic
from dcltool.selectors.base import best_first

GRID_SIZE = 12


@dataclass(frozen=True)
class Removal:
    """What all partitions found. `order` is the features from best to worst.

    `frequency` is the share of partitions that removed a feature in a round that passed, and
    `found` counts the features at the head of `order` that any sparse SVM put forward.
    """

    order: np.ndarray
    frequency: np.ndarray
    direction: np.ndarray
    found: int
    round_bsr: np.ndarray


def _class_mean(values: np.ndarray, y: np.ndarray) -> float:
    return float(np.mean([values[y == c].mean() for c in (0, 1) if (y == c).any()]))


def remove(
    X: np.ndarray, y: np.ndarray, folds: list[Fold], costs: np.ndarray, cutoff: float, rounds: int
) -> Removal:
    """In each partition, take out a sparse SVM's features for as long as it validates."""
    passed, round_sum, weight, rejected = np.zeros((4, X.shape[1]))
    bsr_sum, reached = np.zeros((2, rounds))
    signs = 2.0 * y - 1
    # Few subjects give the same partition many times.
    distinct = {fold.test.tobytes(): fold for fold in folds}
    for key, times in Counter(fold.test.tobytes() for fold in folds).items():
        train, test = distinct[key].train, distinct[key].test
        program, held = L1Program(X[train], signs[train], costs[train]), X[test]
        for number in range(rounds):
            w, b, _ = program.solve()
            used = np.flatnonzero(w)
            if not used.size:
                break
            right = (held[:, used] @ w[used] + b > 0) == y[test]
            bsr = _class_mean(right, y[test]) if test.size else np.nan
            bsr_sum[number] += times * bsr
            reached[number] += times
            if not bsr >= cutoff - 1e-12:
                rejected[used] += times * (number == 0) * (1 + np.abs(w[used]) / np.abs(w).sum())
                break
            passed[used] += times
            round_sum[used] += times * number
            weight[used] += times * w[used]
            program.forbid(used)

    mean_round = round_sum / np.maximum(passed, 1)
    # Weight before round: a noise feature enters early too, but only to nudge a few samples.
    order = best_first(passed, np.abs(weight), -mean_round, rejected, f_statistic(X, y))
    difference = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)
    return Removal(
        order,
        passed / len(folds),
        np.sign(difference),
        int(np.count_nonzero(passed) or np.count_nonzero(rejected) or 1),
        np.where(reached > 0, bsr_sum / np.maximum(reached, 1), np.nan),
    )


def search_size(
    X: np.ndarray, y: np.ndarray, folds: list[Fold]
) -> tuple[int, np.ndarray, np.ndarray]:
    """How many of the leading columns give a linear SVM its best validation BSR.

    The BSR of a few validation samples often ties, and the lower hinge loss then decides.
    Returns that size, the grid, and the BSR on it.
    """
    grid = np.geomspace(1, X.shape[1], GRID_SIZE).round().astype(int)
    folds = [fold for fold in folds if fold.test.size]
    if not folds:
        return X.shape[1], grid, np.full(GRID_SIZE, np.nan)
    X, truth = X - X.mean(axis=0), np.concatenate([y[fold.test] for fold in folds])
    if (spread := X.std(axis=0)).max() > 10:  # On raw intensities libsvm would take minutes.
        X = X / np.where(spread > 0, spread, 1)
    results = {}
    for size in np.unique(grid):
        gram, margins = X[:, :size] @ X[:, :size].T, []
        for fold in folds:
            duals, intercept = fit_pairs(gram[np.ix_(fold.train, fold.train)], y[fold.train], 1.0)
            margins.append(gram[np.ix_(fold.test, fold.train)] @ duals[0] + intercept[0])
        agreement = np.concatenate(margins) * (2 * truth - 1)
        hinge = _class_mean(np.maximum(0, 1 - agreement), truth)
        results[int(size)] = round(_class_mean(agreement > 0, truth), 12), -hinge
    return max(results, key=results.__getitem__), grid, np.array([results[s][0] for s in grid])
