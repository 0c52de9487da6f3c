"""Iris: Table 1 of Tsai et al., and Centroid-Encoder's 5-NN error."""

import numpy as np
from sklearn.datasets import load_iris
from sklearn.metrics import recall_score
from sklearn.model_selection import ShuffleSplit, StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import dcltool
from reproduction import table

SPLITS = 25
# Training and test accuracy, plain and with the center loss.
PAPER = {"setosa": (100, 100, 100, 100), "versicolor": (95, 80, 97.5, 90), "virginica": (100,) * 4}


def accuracies(lam: float) -> np.ndarray:
    """Training and test rows, and a column per class, in percent."""
    X, y = load_iris(return_X_y=True)
    settings = {"hidden": 8, "learning_rate": 5e-3, "weight_decay": 5e-2, "epochs": 1000}
    results = []
    for seed, parts in enumerate(
        StratifiedShuffleSplit(SPLITS, test_size=0.2, random_state=0).split(X, y)
    ):
        model = dcltool.DCLDL(lam=lam, n_models=1, random_state=seed, **settings)
        predicted = model.fit(X[parts[0]], y[parts[0]]).predict(X)
        results.append([recall_score(y[rows], predicted[rows], average=None) for rows in parts])
    return 100 * np.mean(results, axis=0)


def neighbour_errors() -> np.ndarray:
    X, y = load_iris(return_X_y=True)
    errors = []
    for seed, (train, test) in enumerate(
        ShuffleSplit(SPLITS, test_size=0.3, random_state=0).split(X)
    ):
        encoder = dcltool.CentroidEncoder(2, hidden=100, random_state=seed)
        model = make_pipeline(StandardScaler(), encoder, KNeighborsClassifier(5))
        errors.append(1 - model.fit(X[train], y[train]).score(X[test], y[test]))
    return 100 * np.array(errors)


def tables() -> list[str]:
    ours, errors = np.vstack([accuracies(0), accuracies(0.25)]).T, neighbour_errors()
    return [
        table(
            "Accuracy in percent, with the paper's in brackets",
            ["Class", "Plain, training", "Plain, test", "λ = 0.25, training", "λ = 0.25, test"],
            (
                [name, *(f"{a:.1f} ({b:.1f})" for a, b in zip(row, paper, strict=True))]
                for (name, paper), row in zip(PAPER.items(), ours, strict=True)
            ),
        ),
        table(
            "Centroid-Encoder (100 → 2): 5-NN error in percent, over 25 splits of 70:30",
            ["dcltool", "Ghosh and Kirby"],
            [[f"{errors.mean():.2f} ± {errors.std():.2f}", "3.29 ± 2.10"]],
        ),
    ]
