"""How often the 95% intervals hold the score on new patients, in simulated cohorts.

The truth for a cohort is the score, on 1,000 new subjects, of the recipe fitted to all of it.
"""

import logging

import numpy as np
from joblib import Parallel, delayed

import dcltool

COHORTS = 100
DESIGNS = (
    # subjects, visits, classes, effect, cv
    (10, 1, 2, 0.0, "loso"),
    (30, 1, 2, 0.0, "loso"),
    (20, 3, 2, 0.0, "kfold"),
    (60, 2, 2, 0.0, "kfold"),
    (32, 2, 4, 0.0, "kfold"),
    (20, 3, 2, 1.0, "kfold"),
    (60, 2, 2, 0.7, "kfold"),
    (32, 2, 4, 2.0, "kfold"),
)


def one_cohort(seed: int, subjects: int, visits: int, classes: int, effect: float, cv: str) -> list:
    logging.disable(logging.WARNING)
    disease = {"features": 200, "classes": classes, "effect": effect, "batch_sd": 0}
    cohort = dcltool.example("simulated", seed=seed, subjects=subjects, visits=visits, **disease)
    recipe = {"label": "label", "selector": "anova", "n_features": 10}
    found = dcltool.evaluate(cohort, cv=cv, **recipe).metrics
    truth = {name: found[name]["chance"] for name in ("bsr", "auc")}
    if effect:
        new = dcltool.example("simulated", seed=COHORTS + seed, subjects=1000, visits=1, **disease)
        tested = dcltool.evaluate(cohort, test=new, **recipe).metrics
        truth = {name: tested[name]["value"] for name in truth}
    row = []
    for name, true in truth.items():
        low, high = found[name]["ci"]
        row += [true, found[name]["value"], low <= true <= high, low > true]
    return row


def main() -> None:
    columns = [f"{m} {c}" for m in ("BSR", "AUC") for c in ("true", "found", "covered", "too high")]
    print("| Subjects × visits | Classes | Split |", " | ".join(columns), "|\n" + "|---" * 11 + "|")
    for design in DESIGNS:
        rows = Parallel(-1)(delayed(one_cohort)(seed, *design) for seed in range(COHORTS))
        cells = [
            f"{v:.2f}" if i % 4 < 2 else f"{v:.1%}" for i, v in enumerate(np.mean(rows, axis=0))
        ]
        print(f"| {design[0]} × {design[1]} | {design[2]} | {design[4]} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
