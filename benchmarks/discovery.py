"""`discover` against two common selectors, on the same folds, over several seeds."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from accuracy import SETS
from anndata import AnnData
from real_data import DATA, load

import dcltool

SEEDS = 10
RECIPES = ["discover", "name=anova selector=anova", "name=svm-rfe selector=svm-rfe"]
HOURS = {"label": "hours", "bins": "0,8,16,24,32,40,48,72,96,120", "only": "symptomatic=yes"}


def digits() -> AnnData:
    mnist = np.load(DATA / "mnist.npz")
    obs = pd.DataFrame({"label": mnist["y_test"][:300]}, index=map(str, range(300)))
    return AnnData(mnist["x_test"][:300].reshape(300, -1) / 255, obs)


def table(sets: Mapping[str, tuple[AnnData, dict[str, Any]]], seeds: int) -> None:
    """A standard error is over the seeds, so it covers the folds and not the patients."""
    print("\n| Data | Panel | discover | anova 20 | svm-rfe 20 | − anova | − svm-rfe |")
    print("|---" * 7 + "|")
    everything = []
    for name, (adata, roles) in sets.items():
        runs = [
            dcltool.compare(adata, RECIPES, seed=seed, jobs=-1, **roles) for seed in range(seeds)
        ]
        rows = [run.table.set_index("recipe").loc[["discover", "anova", "svm-rfe"]] for run in runs]
        everything.append(np.array([[row["features"].iloc[0], *row["bsr"]] for row in rows]))
        show(name, everything[-1])
    show("mean", np.mean(everything, axis=0))


def show(name: str, by_seed: np.ndarray) -> None:
    size, *scores = by_seed.mean(axis=0)
    gaps = (by_seed[:, [1]] - by_seed[:, 2:]).T
    cells = [f"{gap.mean():+.3f} ± {gap.std(ddof=1) / len(gap) ** 0.5:.3f}" for gap in gaps]
    row = [name, f"{size:.0f}", *(f"{score:.3f}" for score in scores), *cells]
    print("|", " | ".join(row), "|", flush=True)


def main() -> None:
    logging.disable(logging.WARNING)
    label = {"label": "label"}
    table({name: (load(name), label) for name in SETS}, SEEDS)
    harder = {
        "flu_h3n2, nine bins": (load("flu_h3n2"), HOURS),
        "bladder": (load("bladder"), label),
        "covid_cohort2": (load("covid_cohort2"), label),
        "300 MNIST digits": (digits(), label),
    }
    table(harder, 3)


if __name__ == "__main__":
    main()
