"""Held-out BSR of several recipes on real data, with the defaults, over several seeds."""

import logging
from typing import Any

import numpy as np
from real_data import load

import dcltool

SETS = ("covid_cohort1", "covid_olink", "colon", "srbct", "prostate", "leukemia")
RECIPES: dict[str, dict[str, Any]] = {
    "logistic": {},
    "dcldl → logistic": {"reducer": "dcldl"},
    "anova 20 → logistic": {"selector": "anova"},
    "svm-rfe 20 → logistic": {"selector": "svm-rfe"},
    "dcldl 20 → logistic": {"selector": "dcldl"},
}


def scores(name: str, seeds: int, **recipe: Any) -> np.ndarray:
    adata = load(name)
    runs = (dcltool.evaluate(adata, label="label", seed=s, jobs=-1, **recipe) for s in range(seeds))
    return np.array([run.metrics["bsr"]["value"] for run in runs])


def main() -> None:
    logging.disable(logging.WARNING)
    print("| Recipe |", " | ".join(SETS), "| mean |\n" + "|---" * (len(SETS) + 2) + "|")
    for title, recipe in RECIPES.items():
        row = [scores(name, 3, **recipe).mean() for name in SETS]
        print(f"| {title} |", " | ".join(f"{value:.3f}" for value in [*row, np.mean(row)]), "|")

    chain = {"selector": "svm-rfe", "n_features": 50, "reducer": "dcldl"}
    paper = {"reducer": "dcldl", "params": {"log": 10, "scale": "minmax"}}
    frozen = {"reducer": "dcldl", "test": load("covid_cohort2")}
    print("\n| Data and recipe | Seed 0 | Mean of 20 seeds | Range |\n|---|---|---|---|")
    for title, name, recipe in (
        ("covid_cohort1, dcldl", "covid_cohort1", {"reducer": "dcldl"}),
        ("covid_cohort1, svm-rfe 50 → dcldl", "covid_cohort1", chain),
        ("covid_cohort1 → covid_cohort2, dcldl", "covid_cohort1", frozen),
        ("scleroderma, the paper's preprocessing, dcldl", "scleroderma", paper),
    ):
        bsr = scores(name, 20, **recipe)
        print(f"| {title} | {bsr[0]:.3f} | {bsr.mean():.3f} | {bsr.min():.3f}–{bsr.max():.3f} |")


if __name__ == "__main__":
    main()
