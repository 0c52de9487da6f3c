"""How often the 95% intervals hold the score on new patients, in simulated cohorts.

The truth for a cohort is the score, on 3,000 new subjects, of the recipe fitted to all of it.
"""

import logging

import numpy as np
from joblib import Parallel, delayed
from real_data import validation_of
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import dcltool
from dcltool.validation.folds import pool, run_fold

COHORTS = 1000
RECIPES = ("discover", "name=anova selector=anova n_features=10")
DESIGNS = (
    # subjects, visits, classes, markers, effect, cv
    (40, 3, 2, 10, 0.0, "kfold"),
    (40, 3, 2, 10, 0.7, "kfold"),
    (60, 1, 2, 10, 0.0, "kfold"),
    (40, 1, 2, 10, 1.0, "kfold"),
    (120, 1, 2, 10, 0.6, "kfold"),
    (100, 1, 2, 2, 1.0, "kfold"),
    (32, 2, 4, 10, 2.0, "kfold"),
    (24, 1, 2, 10, 1.0, "loso"),
)


def simulated(seed: int, subjects: int, visits: int, classes: int, markers: int, effect: float):
    disease = {"features": 200, "classes": classes, "markers": markers, "effect": effect}
    people = {"seed": seed, "subjects": subjects, "visits": visits, "batch_sd": 0}
    return dcltool.example("simulated", **people, **disease)


def one_cohort(seed: int, recipe: str, design: tuple) -> list[float]:
    logging.disable(logging.WARNING)
    *sizes, classes, markers, effect, cv = design
    task = (
        simulated(seed, *sizes, classes, markers, effect),
        {"label": "label", "subject": "subject"},
    )
    whole = validation_of((task[0], task[1] | {"cv": cv}), seed, recipe)
    results = [run_fold(whole.models[0], whole.samples, fold) for fold in whole.folds]
    held_out = pool(whole.samples, whole.splitter, results, recipe == "discover")
    found = {
        metric.name: metric.against_chance(held_out) for metric in whole.samples.target.metrics
    }
    truth = {name: found[name]["chance"] for name in found}
    if effect:
        new = simulated(COHORTS + seed, 3000, 1, classes, markers, effect)
        y = np.searchsorted(whole.samples.target.strata_names, new.obs["label"])
        predicted, scores = whole.models[0].fit(whole.samples, seed)[0].predict(new.X)
        areas = [roc_auc_score(y == c, scores[:, c]) for c in range(classes)]
        truth = {"bsr": balanced_accuracy_score(y, predicted), "auc": np.mean(areas)}
    row = []
    for name, true in truth.items():
        low, high = found[name]["ci"]
        row += [true, found[name]["value"], high - low, low <= true <= high, low > true]
    return row


def main() -> None:
    parts = ("true", "found", "width", "covered", "too high")
    columns = ["Subjects × visits", "Effect", *(f"{m} {p}" for m in ("BSR", "AUC") for p in parts)]
    for recipe in RECIPES:
        print(f"\n{recipe}\n\n|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
        for design in DESIGNS:
            rows = Parallel(-1)(
                delayed(one_cohort)(seed, recipe, design) for seed in range(COHORTS)
            )
            means = enumerate(np.mean(rows, axis=0))
            cells = [f"{v:.3f}" if i % 5 < 3 else f"{v:.1%}" for i, v in means]
            subjects, visits, classes, markers, effect, cv = design
            name = (
                f"{subjects} × {visits}"
                + ", four classes" * (classes == 4)
                + ", two markers" * (markers == 2)
                + ", loso" * (cv == "loso")
            )
            print(f"| {name} | {effect:g} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
