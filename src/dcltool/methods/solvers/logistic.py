"""Class-balanced logistic regression with an L2 penalty, as scikit-learn defines it."""

import warnings

import numpy as np
from scipy.linalg import helmert
from scipy.linalg.lapack import dposv
from sklearn.exceptions import ConvergenceWarning

# Beyond this many multiplications for a Hessian, L-BFGS is faster.
_MOST_WORK = 3e7


def fit_logistic(X: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and intercepts for each class or, with two, for the second against the first."""
    sizes = np.bincount(y)
    if 0 < C < np.inf and len(X) * ((len(sizes) - 1) * (X.shape[1] + 1)) ** 2 <= _MOST_WORK:
        # A softmax splits the weights between two classes, which halves their penalty.
        weights = C * len(y) / len(sizes) / sizes[y] / (2 if len(sizes) == 2 else 1)
        found = _newton(np.column_stack([X, np.ones(len(X))]), np.eye(len(sizes))[y].T, weights)
        found = np.diff(found, axis=0) if len(sizes) == 2 else found
        return found[:, :-1], found[:, -1]
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=C, class_weight="balanced", max_iter=5000, tol=1e-6).fit(X, y)
    return model.coef_, model.intercept_


def _newton(Z: np.ndarray, members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Classes × columns of `Z`, the last of which is free of the penalty.

    The optimum sums to zero over the classes, so it is sought among their orthonormal contrasts.
    """
    contrasts = helmert(len(members))
    k, width = len(contrasts), Z.shape[1]
    products = (contrasts[:, None] * contrasts).reshape(k * k, -1)
    penalty, targets = np.tile(np.arange(width) < width - 1, k) * 1.0, contrasts @ members

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        logits = contrasts.T @ (theta.reshape(k, width) @ Z.T)
        logits -= np.logaddexp.reduce(logits)
        return (penalty * theta) @ theta / 2 - (logits * members).dot(weights).sum(), np.exp(logits)

    theta = np.zeros(k * width)
    value, probabilities = loss(theta)
    for _ in range(200):
        means = contrasts @ probabilities
        gradient = (((means - targets) * weights) @ Z).ravel() + penalty * theta
        spread = ((products @ probabilities).reshape(k, k, -1) - means[:, None] * means) * weights
        hessian = ((Z.T * spread[:, :, None]) @ Z).swapaxes(1, 2).reshape(len(theta), -1)
        # The last term keeps rounding from making the matrix indefinite.
        hessian.flat[:: len(theta) + 1] += penalty + 1e-12 * hessian.diagonal() + 1e-300
        step = dposv(hessian, gradient)[1]
        if 0 <= (gain := gradient @ step) < 1e-9 * value:
            theta -= step
            break
        while gain > 1e-13 * value and not (trial := loss(theta - step))[0] <= value - gain / 1000:
            step, gain = step / 2, gain / 2
        if not gain > 1e-13 * value:  # No step shows a gain at this precision.
            break
        theta, (value, probabilities) = theta - step, trial
    else:
        warnings.warn("Logistic regression did not converge.", ConvergenceWarning, stacklevel=2)
    return contrasts.T @ theta.reshape(k, width)
