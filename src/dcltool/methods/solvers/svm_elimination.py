"""SVM-RFE's loop: removal downdates the Gram matrix, and each SVM starts from the last."""

import numpy as np

from dcltool.engine.compilation import compiled
from dcltool.methods.solvers.svm_dual import PairwiseSVMs, check_error, solve_pairs

# Compiled code cannot be interrupted, so it returns after about this many multiplications.
_STINT = 10**9


def eliminate_by_weight(
    X: np.ndarray, y: np.ndarray, C: float, sizes: list[int], tiebreak: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The columns from best to worst, and each one's squared weight in its last round.

    `sizes` is the number of features in each round, and then zero.
    """
    rows, machines = np.subtract(X.T, X.mean(axis=0)[:, None], order="C"), PairwiseSVMs(y, C)
    gram, names = rows.T @ rows, np.arange(len(rows))
    order, scores, fresh = names.copy(), np.zeros(len(rows)), np.array([gram.trace()])
    state = rows, names, gram, fresh, machines.ends, machines.duals, tiebreak, order, scores
    stint = max(1, _STINT // (len(rows) * machines.ends.size + len(X) ** 3))
    for start in range(0, len(sizes) - 1, stint):
        check_error(_rounds(np.array(sizes[start : start + stint + 1]), *state))
    return order, scores


@compiled
def _rounds(
    sizes: np.ndarray,
    rows: np.ndarray,
    names: np.ndarray,
    gram: np.ndarray,
    fresh: np.ndarray,
    ends: np.ndarray,
    duals: np.ndarray,
    tiebreak: np.ndarray,
    order: np.ndarray,
    scores: np.ndarray,
) -> float:
    """`rows` holds the features `names`, the remaining ones first. Returns the SVMs' error."""
    n, error, intercepts = len(gram), 0.0, np.empty(len(ends))
    heap, going = np.empty(len(rows), dtype=np.int64), np.zeros(len(rows), dtype=np.bool_)
    for number in range(len(sizes) - 1):
        left, staying = sizes[number], sizes[number + 1]
        error = max(error, solve_pairs(gram, ends, duals, intercepts))
        for row in range(left):
            score = 0.0
            for pair in range(len(duals)):
                weight = 0.0
                for i in range(n):
                    weight += rows[row, i] * duals[pair, i]
                score += weight * weight
            scores[names[row]], heap[row] = score, names[row]

        for top in range(left // 2 - 1, -1, -1):
            _sift(heap, top, left, scores, tiebreak)
        for last in range(left - 1, staying - 1, -1):
            order[last], going[heap[0]], heap[0] = heap[0], True, heap[last]
            _sift(heap, 0, last, scores, tiebreak)

        tail = staying
        for row in range(staying):
            if going[names[row]]:
                while going[names[tail]]:
                    tail += 1
                names[row], names[tail] = names[tail], names[row]
                for i in range(n):
                    rows[row, i], rows[tail, i] = rows[tail, i], rows[row, i]
        if staying:
            _downdate(gram, fresh, rows[:staying], rows[staying:left])
    return error


@compiled
def _sift(heap: np.ndarray, at: int, size: int, scores: np.ndarray, tiebreak: np.ndarray) -> None:
    """Restore a heap whose top is the worst feature."""

    def worse(a: int, b: int) -> bool:
        if scores[a] != scores[b]:
            return scores[a] < scores[b]
        return tiebreak[a] < tiebreak[b] or (tiebreak[a] == tiebreak[b] and a > b)

    feature = heap[at]
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and worse(heap[child + 1], heap[child]):
            child += 1
        if not worse(heap[child], feature):
            break
        heap[at], at = heap[child], child
    heap[at] = feature


@compiled
def _downdate(gram: np.ndarray, fresh: np.ndarray, staying: np.ndarray, gone: np.ndarray) -> None:
    """Subtraction loses digits once the trace is far below the `fresh` one, so then start anew."""
    product, trace = np.dot(gone.T, gone), 0.0
    for i in range(len(gram)):
        trace += gram[i, i] - product[i, i]
    worn = trace < fresh[0] / 100
    if worn:
        product, fresh[0] = np.dot(staying.T, staying), 0.0
        for i in range(len(gram)):
            fresh[0] += product[i, i]
    for i in range(len(gram)):
        for j in range(len(gram)):
            gram[i, j] = product[i, j] if worn else gram[i, j] - product[i, j]
