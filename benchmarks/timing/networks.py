"""The networks against the same ones at full width."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from real_data import load
from sklearn.metrics import balanced_accuracy_score, log_loss

import dcltool
from dcltool.engine.splits import subject_folds
from timing.row import Row, prepared, timed

MODELS, EPOCHS = 100, 100


class PlainNetwork:
    """One full-width `torch.nn` model with DCLDL's default settings."""

    def __init__(self, X: np.ndarray, y: np.ndarray, seed: int, epochs: int) -> None:
        torch.manual_seed(seed)
        inputs, labels = torch.tensor(X, dtype=torch.float32), torch.tensor(y)
        members = torch.nn.functional.one_hot(labels).float()
        weight = (len(y) / members.shape[1] / members.sum(dim=0))[labels]
        first, last = torch.nn.Linear(X.shape[1], 32), torch.nn.Linear(32, members.shape[1])
        self.network = torch.nn.Sequential(first, torch.nn.ReLU(), last)
        # Adam moves every weight by about its step size. This keeps the length of the whole step
        # what it is in the row space; at 0.02 a wide network overshoots, and ends far higher.
        wide_step = 0.02 * min(1, len(X) / X.shape[1]) ** 0.5
        groups = [
            {"params": [first.weight], "weight_decay": 0.1, "lr": wide_step},
            {"params": [last.weight], "weight_decay": 0.1},
            {"params": [first.bias, last.bias]},
        ]
        adam = torch.optim.Adam(groups, lr=0.02)
        schedule = torch.optim.lr_scheduler.LinearLR(adam, 1, 0, epochs)
        for _ in range(epochs):
            adam.zero_grad()
            z = self.network(inputs)
            centroids = members.T @ z / members.sum(dim=0)[:, None]
            softmax = torch.nn.functional.cross_entropy(z, labels, reduction="none")
            loss = (softmax + 0.05 * (z - centroids[labels]).square().sum(dim=1)) @ weight
            loss.backward()
            adam.step()
            schedule.step()
        self.loss = (
            loss + 0.05 * (first.weight.square().sum() + last.weight.square().sum())
        ).item()

    def outputs(self, X: np.ndarray) -> np.ndarray:
        return self.network(torch.tensor(X, dtype=torch.float32)).detach().numpy()


def _plain(X: np.ndarray, y: np.ndarray, models: int, epochs: int = EPOCHS) -> list[PlainNetwork]:
    return [PlainNetwork(X, y, seed, epochs) for seed in range(models)]


def _losses(plain: list[PlainNetwork], ours: dcltool.DCLDL) -> str:
    """What both minimise: Eq. 9 and the decay."""
    decay = [0.05 * sum((w**2).sum() for w in ours.layers(i)[0]) for i in range(len(plain))]
    return f"{np.mean([each.loss for each in plain]):.2f} / {(ours.loss_ + decay).mean():.2f}"


def _folds(name: str, folds: int, repeats: int = 1) -> Iterator[tuple[np.ndarray, ...]]:
    """Training values and labels, then held-out ones, by subject and prepared inside the fold."""
    adata = load(name)
    y = np.unique(adata.obs["label"], return_inverse=True)[1]
    subjects = np.asarray(adata.obs.get("subject", adata.obs_names))
    for repeat in range(1, repeats + 1):
        for fold in subject_folds(y, subjects, folds, 0, repeat):
            steps = dcltool.Preprocessor()
            known = steps.fit_transform(adata.X[fold.train], y[fold.train])
            yield known, y[fold.train], steps.transform(adata.X[fold.test]), y[fold.test]


def _bsr(pairs: list[tuple[np.ndarray, np.ndarray]]) -> float:
    return balanced_accuracy_score(*map(np.concatenate, zip(*pairs, strict=True)))


def dcldl() -> Iterator[Row]:
    _plain(np.eye(4), np.arange(4) % 2, 1)  # Torch's one-off set-up is not the baseline's.
    for name, target in (("covid_cohort1", 50), ("scleroderma", 100), ("leukemia", 100)):
        X, y = prepared(name)
        model = dcltool.DCLDL(n_models=MODELS, epochs=EPOCHS, device="cpu")
        (slow, plain), (fast, _) = timed(_plain, X, y, MODELS), timed(model.fit, X, y, runs=9)
        settled = dcltool.DCLDL(n_models=2, epochs=3000, device="cpu").fit(X, y)
        longer = _losses(_plain(X, y, 2, 3000), settled)
        losses = f"{_losses(plain, model)} ({longer} at 3,000 epochs)"
        theirs, ours = [], []
        for known, labels, new, truth in _folds(name, 5):
            outputs = sum(each.outputs(new) for each in _plain(known, labels, 10))
            theirs.append((truth, np.argmax(outputs, axis=1)))
            ours.append((truth, model.set_params(n_models=10).fit(known, labels).predict(new)))
        check = f"loss {losses}, BSR {_bsr(theirs):.2f} / {_bsr(ours):.2f}"
        yield Row(f"{MODELS} DCLDL models, {name}", slow, fast, f"{target}×", check)


def _cross_validated(make: Callable[..., Any], full_width: bool) -> tuple[float, float, float]:
    """The time of a fit, the cross-entropy of its training samples, and the held-out BSR."""
    fits, predictions = [], []
    with (
        patch("dcltool.methods.rowspace.is_wide", lambda X: False) if full_width else nullcontext()
    ):
        for known, labels, new, truth in _folds("leukemia", 3):
            seconds, model = timed(make(device="cpu").fit, known, labels)
            fits.append((seconds, log_loss(labels, model.predict_proba(known))))
            predictions.append((truth, model.predict(new)))
    return *np.mean(fits, axis=0), _bsr(predictions)


def dense() -> Iterator[Row]:
    for name, make in (("ann", dcltool.ANN), ("ce", dcltool.CentroidEncoderClassifier)):
        full, ours = (_cross_validated(make, full_width) for full_width in (True, False))
        check = f"loss {full[1]:.4f} / {ours[1]:.4f}, BSR {full[2]:.2f} / {ours[2]:.2f}"
        yield Row(f"One `{name}`, leukemia", full[0], ours[0], "10×", check)
