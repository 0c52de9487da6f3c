"""Iterative feature removal for two classes (Sharma et al. 2023). `y` is 0 or 1."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed

from dcltool.engine.classes.features import f_statistic
from dcltool.engine.classes.metrics import balanced_rate
from dcltool.engine.splits import Fold
from dcltool.methods.selectors.base import best_first
from dcltool.methods.solvers.l1_program import L1Program
from dcltool.methods.solvers.svm_dual import PairwiseSVMs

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


def _rounds(
    X: np.ndarray, y: np.ndarray, fold: Fold, costs: np.ndarray, cutoff: float, most: int
) -> list[tuple[np.ndarray, np.ndarray, float]]:
    """Each round's features, their weights, and its BSR, up to the first that misses the cutoff."""
    program = L1Program(X[fold.train], 2.0 * y[fold.train] - 1, costs[fold.train])
    rounds, truth = [], y[fold.test]
    for _ in range(most):
        w, b, _ = program.solve()
        if not (used := np.flatnonzero(w)).size:
            break
        right = (X[np.ix_(fold.test, used)] @ w[used] + b > 0) == truth
        rounds.append((used, w[used], bsr := balanced_rate(right, truth) if truth.size else np.nan))
        if not bsr >= cutoff:
            break
        program.forbid(used)
    return rounds


def remove(
    X: np.ndarray,
    y: np.ndarray,
    folds: list[Fold],
    costs: np.ndarray,
    cutoff: float,
    rounds: int,
    threads: int = 1,
) -> Removal:
    """In each partition, take out a sparse SVM's features for as long as it validates."""
    passed, round_sum, weight, rejected = np.zeros((4, X.shape[1]))
    (bsr_sum, reached), cutoff = np.zeros((2, rounds)), cutoff - 1e-12
    # Few subjects give the same partition many times.
    distinct = {fold.test.tobytes(): fold for fold in folds}
    counts = Counter(fold.test.tobytes() for fold in folds)
    histories = Parallel(threads, require="sharedmem")(
        delayed(_rounds)(X, y, distinct[key], costs, cutoff, rounds) for key in counts
    )
    for times, history in zip(counts.values(), histories, strict=True):
        for number, (used, w, bsr) in enumerate(history):
            bsr_sum[number] += times * bsr
            reached[number] += times
            if bsr >= cutoff:
                passed[used] += times
                round_sum[used] += times * number
                weight[used] += times * w
            elif number == 0:
                rejected[used] += times * (1 + np.abs(w) / np.abs(w).sum())

    mean_round = round_sum / np.maximum(passed, 1)
    # Weight before round: a noise feature enters early too, but only to nudge a few samples.
    order = best_first(passed, np.abs(weight), -mean_round, rejected, f_statistic(X, y))
    difference = X.mean(axis=0, where=y[:, None] == 1) - X.mean(axis=0, where=y[:, None] == 0)
    found = int(np.count_nonzero(passed) or np.count_nonzero(rejected) or 1)
    mean_bsr = np.where(reached > 0, bsr_sum / np.maximum(reached, 1), np.nan)
    return Removal(order, passed / len(folds), np.sign(difference), found, mean_bsr)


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
    if (spread := X.std(axis=0)).max() > 10:  # C = 1 suits values of about unit scale.
        X = X / np.where(spread > 0, spread, 1)
    results, machines = {}, [PairwiseSVMs(y[fold.train], 1.0) for fold in folds]
    for size in np.unique(grid):
        gram, margins = X[:, :size] @ X[:, :size].T, []
        for fold, machine in zip(folds, machines, strict=True):
            duals, intercept = machine.solve(gram[np.ix_(fold.train, fold.train)])
            margins.append(gram[np.ix_(fold.test, fold.train)] @ duals[0] + intercept[0])
        agreement = np.concatenate(margins) * (2 * truth - 1)
        hinge = balanced_rate(np.maximum(0, 1 - agreement), truth)
        results[int(size)] = round(balanced_rate(agreement > 0, truth), 12), -hinge
    return max(results, key=results.__getitem__), grid, np.array([results[s][0] for s in grid])
