"""Whole commands, start-up and report included."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from real_data import load, path_of
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    PredefinedSplit,
    RepeatedStratifiedKFold,
    cross_val_predict,
    permutation_test_score,
)
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

import dcltool
from dcltool.methods.selectors.base import round_sizes
from timing.row import Row, timed

DCLTOOL = Path(sys.executable).with_name("dcltool")
PERMUTATIONS, SAMPLED = 999, 49


class ShrinkingRFE(TransformerMixin, BaseEstimator):
    """Drops a tenth of the features that are left. `RFE` can drop only a fixed number."""

    def __init__(self, machine: SVC) -> None:
        self.machine = machine

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.columns_ = np.arange(X.shape[1])
        for size in round_sizes(X.shape[1], 20, 0.1)[1:-1]:
            machine = self.machine.fit(X[:, self.columns_], y)
            self.columns_ = self.columns_[np.argsort(np.abs(machine.coef_[0]))[-size:]]
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return X[:, self.columns_]


def _pipeline(step: float, exact: bool) -> Pipeline:
    """scikit-learn's default tolerances are faster, and change a few predictions in a hundred."""
    tolerance = {"tol": 1e-9} if exact else {}
    machine = SVC(kernel="linear", class_weight="balanced", **tolerance)
    return make_pipeline(
        FunctionTransformer(np.log2),
        StandardScaler(),
        ShrinkingRFE(machine) if step < 1 else RFE(machine, n_features_to_select=20, step=step),
        LogisticRegression(class_weight="balanced", **tolerance),
    )


def _run(*words: object) -> None:
    subprocess.run([*map(str, words)], check=True, capture_output=True)


@cache
def _evaluated(step: float, jobs: int) -> tuple[float, dict[str, Any]]:
    options = f"--label label --selector svm-rfe -p step={step} --permutations {PERMUTATIONS}"
    with tempfile.TemporaryDirectory() as out:
        words = DCLTOOL, "evaluate", path_of("colon"), *options.split(), "--jobs", jobs, "-o", out
        return timed(_run, *words)[0], json.loads(Path(out, "metrics.json").read_text())


def permutations() -> Iterator[Row]:
    """The baseline's time is scaled up from a sample of its permutations."""
    adata = load("colon")
    X, y = adata.X.astype(float), np.asarray(adata.obs["label"])
    for step, name in ((0.1, "default step"), (200, "step=200")):
        steps, exact = _pipeline(step, exact=False), _pipeline(step, exact=True)
        settings = {"cv": RepeatedStratifiedKFold(n_repeats=3, random_state=0)}
        settings |= {"scoring": "balanced_accuracy", "n_permutations": SAMPLED}
        slow, (_, null, _) = timed(partial(permutation_test_score, steps, X, y, **settings))

        ours = dcltool.evaluate(adata, label="label", selector="svm-rfe", params={"step": step})
        same = [
            cross_val_predict(exact, X, y, cv=PredefinedSplit(rows["fold"])) == rows["predicted"]
            for _, rows in ours.predictions.groupby("repeat")
        ]
        fast, summary = _evaluated(step, 1)
        means = f"{null.mean():.2f} / {np.mean(summary['metrics']['bsr']['null']):.2f}"
        check = f"{np.sum(same)} of {np.size(same)} predictions equal, null BSR {means}"
        slow *= (1 + PERMUTATIONS) / (1 + SAMPLED)
        yield Row(f"{PERMUTATIONS} permutations, colon, {name}", slow, fast, "10×", check)


def jobs() -> Iterator[Row]:
    (slow, one), (fast, two) = _evaluated(0.1, 1), _evaluated(0.1, 2)
    check = f"metrics.json is {'the same' if one == two else 'DIFFERENT'}"
    yield Row("`--jobs 2`, on those of the default step", slow, fast, "1.7×", check)


def start_up() -> Iterator[Row]:
    bare, _ = timed(_run, sys.executable, "-c", "import click", runs=25)
    ours, _ = timed(_run, DCLTOOL, "--help", runs=25)
    yield Row("`dcltool --help`", bare, ours, "0.33×", f"{ours / bare:.1f} times as long")
