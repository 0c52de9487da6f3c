"""Speed against a plain implementation, on one thread, in the same run."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from real_data import load
from scipy.optimize import linprog
from sklearn.feature_selection import RFE
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import dcltool

MODELS, EPOCHS = 100, 100


def timed(function: Callable[..., Any], *args: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = function(*args)
    return time.perf_counter() - start, result


def plain_network(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """One full-width `torch.nn` model with DCLDL's default settings. Returns its predictions."""
    torch.manual_seed(seed)
    inputs, labels = torch.tensor(X, dtype=torch.float32), torch.tensor(y)
    members = torch.nn.functional.one_hot(labels).float()
    weight = (len(y) / members.shape[1] / members.sum(dim=0))[labels]
    first, last = torch.nn.Linear(X.shape[1], 32), torch.nn.Linear(32, members.shape[1])
    decayed = {"params": [first.weight, last.weight], "weight_decay": 0.1}
    adam = torch.optim.Adam([decayed, {"params": [first.bias, last.bias]}], lr=0.02)
    schedule = torch.optim.lr_scheduler.LinearLR(adam, 1, 0, EPOCHS)
    for _ in range(EPOCHS):
        adam.zero_grad()
        z = last(first(inputs).relu())
        centroids = members.T @ z / members.sum(dim=0)[:, None]
        softmax = torch.nn.functional.cross_entropy(z, labels, reduction="none")
        ((softmax + 0.05 * (z - centroids[labels]).square().sum(dim=1)) @ weight).backward()
        adam.step()
        schedule.step()
    return z.argmax(dim=1).numpy()


def full_program(X: np.ndarray, signs: np.ndarray) -> float:
    """The sparse SVM's linear program with every feature, over w⁺, w⁻, ξ and b."""
    (n, d), signed = X.shape, signs[:, None] * X
    A = np.hstack([signed, -signed, np.eye(n), signs[:, None]])
    bounds = [(0, None)] * (2 * d + n) + [(None, None)]
    return linprog(np.r_[np.ones(2 * d + n), 0], -A, -np.ones(n), bounds=bounds).fun


def prepared(name: str) -> tuple[np.ndarray, np.ndarray]:
    adata = load(name)
    y = np.unique(adata.obs["label"], return_inverse=True)[1]
    return dcltool.Preprocessor().fit_transform(adata.X, y), y


def main() -> None:
    torch.set_num_threads(1)
    plain_network(np.eye(4), np.arange(4) % 2, 0)  # Torch's one-off set-up is not the baseline's.
    print("| Work | Data | Baseline | dcltool | Ratio | Check |\n" + "|---" * 6 + "|")
    for name in ("scleroderma", "covid_cohort1", "leukemia"):
        X, y = prepared(name)
        model = dcltool.DCLDL(n_models=MODELS, epochs=EPOCHS, device="cpu")
        with threadpool_limits(1):
            runs = [timed(plain_network, X, y, seed) for seed in range(MODELS)]
            slow, fast = sum(seconds for seconds, _ in runs), timed(model.fit, X, y)[0]
        same = np.mean([predicted == model.predict(X) for _, predicted in runs])
        print(
            f"| {MODELS} DCLDL models | {name} | {slow:.1f} s | {fast:.2f} s | {slow / fast:.0f}× "
            f"| {same:.0%} of training predictions agree |"
        )

    X, y = prepared("leukemia")
    sparse_svm = dcltool.SparseSVM()
    with threadpool_limits(1):
        slow, optimum = min(timed(full_program, X, 2.0 * y - 1) for _ in range(3))
        fast = min(timed(sparse_svm.fit, X, y)[0] for _ in range(3))
    print(
        f"| One sparse SVM | leukemia | {slow:.1f} s | {fast:.3f} s | {slow / fast:.0f}× "
        f"| objectives differ by {abs(optimum - sparse_svm.objective_):.0e} |"
    )

    X, y = prepared("colon")
    theirs = RFE(SVC(kernel="linear", class_weight="balanced"), n_features_to_select=20)
    ours = dcltool.SVMRFE(20, step=1)
    with threadpool_limits(1):
        slow, fast = timed(theirs.fit, X, y)[0], timed(ours.fit, X, y)[0]
    print(
        f"| SVM-RFE, one at a time | colon | {slow:.1f} s | {fast:.2f} s | {slow / fast:.1f}× "
        f"| {(theirs.support_ & ours.support_).sum()} of 20 features agree |"
    )


if __name__ == "__main__":
    main()
