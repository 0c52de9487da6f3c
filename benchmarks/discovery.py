"""`discover` against its peers on the same folds, and its panels where the markers are known.

python benchmarks/discovery.py [ten] [further] [panels]

The peer `cv.glmnet` needs R and its package glmnet: on Debian, r-cran-glmnet.
"""

import logging
import sys

import numpy as np
from glmnet_peer import glmnet_scores
from joblib import Parallel, delayed
from real_data import Task, further, ten, validation_of
from sklearn.metrics import balanced_accuracy_score

import dcltool

RECIPES = ["discover", "name=anova selector=anova", "name=svm-rfe selector=svm-rfe"]
COHORTS = 200
SIMULATED = {
    "The quick start: 60 × 2, 10 of 500": {},
    "60 × 2, 5 of 500": {"markers": 5},
    "60 × 1, 10 of 500": {"visits": 1},
    "60 × 1, 5 of 2,000": {"visits": 1, "markers": 5, "features": 2000},
    "30 × 2, 8 of 1,000, effect 1.5": {
        "subjects": 30,
        "markers": 8,
        "features": 1000,
        "effect": 1.5,
    },
    "120 × 1, 10 of 500, effect 0.8": {"subjects": 120, "visits": 1, "effect": 0.8},
    "60 × 2, 10 of 500, three classes": {"classes": 3},
    "40 × 3, 10 of 200, effect 0.7": {"subjects": 40, "visits": 3, "features": 200, "effect": 0.7},
}


def glmnet(task: Task, seed: int) -> float:
    validation = validation_of(task, seed)
    samples, folds, model = (
        validation.samples,
        validation.folds,
        validation.models[0].uncalibrated(),
    )
    fits = ((f, model.fit(samples.take(f.train), f.seed)[0].prepared(samples.X)) for f in folds)
    called = np.empty((3, len(samples.X)))
    for fold, scores in zip(folds, glmnet_scores(samples, fits), strict=True):
        called[fold.repeat - 1, fold.test] = scores.argmax(axis=1)
    return float(np.mean([balanced_accuracy_score(samples.strata, repeat) for repeat in called]))


def one_seed(task: Task, seed: int, peer: bool) -> list[float]:
    logging.disable(logging.WARNING)
    table = dcltool.compare(task[0], RECIPES, seed=seed, **task[1]).table.set_index("recipe")
    row = [table["features"]["discover"], *table["bsr"][["discover", "anova", "svm-rfe"]]]
    return [*row, glmnet(task, seed)] if peer else row


def scores(tasks: dict[str, Task], seeds: int, peer: bool) -> None:
    """A standard error is over the seeds, so it covers the folds and not the patients."""
    names = ["discover", "anova 20", "svm-rfe 20", *["cv.glmnet 20"] * peer]
    print("\n| Data | Panel |", " | ".join(names), "|\n" + "|---" * (len(names) + 2) + "|")
    everything = []
    for name, task in tasks.items():
        everything.append(Parallel(-1)(delayed(one_seed)(task, s, peer) for s in range(seeds)))
        show(name, np.mean(everything[-1], axis=0))
    show("Mean", (means := np.mean(everything, axis=0)).mean(axis=0))
    gaps = (means[:, [1]] - means[:, 2:]).T
    cells = [f"{gap.mean():+.3f} ± {gap.std(ddof=1) / seeds**0.5:.3f}" for gap in gaps]
    print("| Lead of discover | | |", " | ".join(cells), "|")


def show(name: str, row: np.ndarray) -> None:
    print(f"| {name} | {row[0]:.0f} |", " | ".join(f"{v:.3f}" for v in row[1:]), "|", flush=True)


def one_panel(seed: int, design: dict) -> tuple[int, int]:
    logging.disable(logging.WARNING)
    adata = dcltool.example("simulated", seed=seed, disease=seed, **design)
    try:
        panel = dcltool.fit(adata, label="label", selector="forward").panel
    except dcltool.DclError as error:
        assert "chose no feature" in str(error)
        panel = []
    return len(panel), adata.var["true_marker"][panel].sum()


def panels() -> None:
    print("\n| Subjects × visits, markers | Panel | True markers | Noise |\n|---|---|---|---|")
    for name, design in SIMULATED.items():
        runs = Parallel(-1)(delayed(one_panel)(1000 + s, design) for s in range(COHORTS))
        size, true = np.mean(runs, axis=0)
        print(f"| {name} | {size:.1f} | {true:.1f} | {1 - true / size:.0%} |", flush=True)


PARTS = {
    "ten": lambda: scores(ten(), 5, peer=True),
    "further": lambda: scores(further(), 2, peer=False),
    "panels": panels,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
