"""Whether scores, p-values and intervals for numbers and survival mean what they say.

python benchmarks/outcome_errors.py [noise] [intervals] [horizons] [p-values] [verdicts]

The truth for a simulated cohort is the score, on 3,000 new subjects, of the recipe fitted to all
of it. RUNS in the environment changes the number of cohorts.
"""

import logging
import os
import sys

import numpy as np
from anndata import AnnData
from joblib import Parallel, delayed
from outcomes import EVENT, NUMBER, heading, row
from real_data import validation_of

import dcltool
from dcltool.data.outcomes import READERS
from dcltool.engine.survival.metrics import auc_at, brier_at
from dcltool.plugin.registry import registry
from dcltool.validation.folds import pool, run_fold

RUNS = int(os.environ.get("RUNS", 1000))
ROLES = {"continuous": NUMBER, "survival": EVENT}
UNIVARIATE = "selector=univariate n_features=10"
# Subjects, visits and effect. With visits, people differ twice as much as one person's samples.
DESIGNS = ((40, 3, 0.0), (40, 3, 1.2), (60, 1, 0.8), (150, 1, 0.8), (60, 1, 2.5))


def cohort(target: str, seed: int, subjects: int, visits: int, effect: float) -> AnnData:
    logging.disable(logging.WARNING)
    people = {"seed": seed, "subjects": subjects, "visits": visits, "effect": effect}
    return dcltool.example(
        "simulated", target=target, features=200, batch_sd=0, subject_sd=1, **people
    )


def noise_score(target: str, recipe: str, seed: int) -> list[float]:
    whole = validation_of(
        (cohort(target, seed, 40, 3, 0), ROLES[target] | {"repeats": 1}), seed, recipe
    )
    results = [run_fold(whole.models[0].uncalibrated(), whole.samples, f) for f in whole.folds]
    held = pool(whole.samples, whole.splitter, results)
    return [whole.samples.target.primary.value(held), whole.samples.target.checked_by.value(held)]


def noise() -> None:
    heading("Recipe", "R²", "Rank correlation", "C-index")
    for kind in ("selector", "classifier"):
        for method in (
            m for m in registry().methods(kind) if m.takes("continuous") or m.takes("survival")
        ):
            recipe = f"{UNIVARIATE} " * (method.name == "cox") + f"{kind}={method.name}"
            means = [
                np.mean(
                    Parallel(-1)(delayed(noise_score)(t, recipe, s) for s in range(RUNS // 25)), 0
                ).tolist()
                if method.takes(t)
                else ["", ""]
                for t in ROLES
            ]
            row(f"`{recipe}`", *means[0], means[1][0])


def covered(target: str, recipe: str, design: tuple, seed: int) -> list[float]:
    whole = validation_of(
        (cohort(target, seed, *design), ROLES[target] | {"subject": "subject"}), seed, recipe
    )
    samples, model = whole.samples, whole.models[0]
    results = [run_fold(model.uncalibrated(), samples, fold) for fold in whole.folds]
    held = pool(samples, whole.splitter, results, recipe == "discover")
    new = cohort(target, RUNS + seed, 3000, 1, design[2])
    truth = READERS[target].read(new.obs, whole.scored.roles)[0]
    predicted, scores = model.fit(samples, seed)[0].predict(new.X)
    fresh, found = truth.held_out(np.arange(3000), seed, predicted[None]), []
    for metric in samples.target.metrics:
        (low, high), true = (own := metric.estimate(held))["ci"], metric.value(fresh)
        found += [true, own["value"], low > true] * (metric is samples.target.primary)
        found.append(low <= true <= high)
    if target == "continuous":
        found.append(np.mean((scores[:, 1] <= truth.y) & (truth.y <= scores[:, 2])))
    return found


def intervals() -> None:
    more = {
        "continuous": ["RMSE", "MAE", "Rank correlation", "Prediction intervals"],
        "survival": [],
    }
    for target in ROLES:
        heading(
            f"Recipe, {target}",
            "Subjects × visits",
            "Effect",
            "True",
            "Found",
            "Too high",
            "Covered",
            *more[target],
        )
        for recipe in ("discover", UNIVARIATE):
            for design in DESIGNS:
                runs = Parallel(-1, batch_size=10)(
                    delayed(covered)(target, recipe, design, s) for s in range(RUNS)
                )
                true, found, *shares = np.mean(runs, axis=0)
                name = recipe.removeprefix("selector=").split()[0]
                row(
                    f"`{name}`",
                    "{} × {}".format(*design),
                    f"{design[2]:g}",
                    true,
                    found,
                    *(f"{s:.1%}" for s in shares),
                )


def at_horizon(design: tuple, seed: int) -> list[bool]:
    """Whether the intervals of the AUC and Brier score cover, and whether a gain is claimed."""
    options = EVENT | {"subject": "subject", "horizons": 2}
    adata, new = (
        cohort("survival", seed, *design),
        cohort("survival", RUNS + seed, 3000, 1, design[2]),
    )
    found = dcltool.evaluate(adata, recipe="discover", **options, seed=seed)
    whole = validation_of((adata, options), seed)
    predicted, scores = whole.models[0].fit(whole.samples, seed)[0].predict(new.X)
    truth = READERS["survival"].read(new.obs, whole.scored.roles)[0]
    fresh = truth.held_out(np.arange(3000), seed, predicted[None], scores=scores[None])
    pairs = ((found.metrics[m.name]["ci"], m.value(fresh)) for m in (auc_at(2), brier_at(2, 1)))
    gain = found.metrics.get("covariates", {}).get("added", {}).get("c_index", {"ci": [0]})
    return [*(low <= true <= high for (low, high), true in pairs), gain["ci"][0] > 0]


def horizons() -> None:
    heading("Subjects", "Effect", "AUC covered", "Brier score covered", "Adds to age and sex")
    for design in ((100, 1, 0.0), (100, 1, 2.0)):
        runs = Parallel(-1)(delayed(at_horizon)(design, seed) for seed in range(RUNS // 4))
        row(design[0], f"{design[2]:g}", *(f"{share:.1%}" for share in np.mean(runs, axis=0)))


def p_value(target: str, effect: float, seed: int) -> bool:
    """Twenty shuffles are the fewest that can give p < 0.05, and do so in 1 of 21 null runs."""
    options = {"recipe": UNIVARIATE, "repeats": 1, "permutations": 20, "covariates": "none"}
    found = dcltool.evaluate(
        cohort(target, seed, 40, 3, effect), **ROLES[target], seed=seed, **options
    )
    return found.metrics["r2" if target == "continuous" else "c_index"]["p_value"] < 0.05


def called(target: str, effect: float, seed: int) -> bool:
    found = dcltool.discover(cohort(target, seed, 40, 3, effect), **ROLES[target], seed=seed)
    return found.summary["verdict"]["signal"]


def shares(title: str, test, counts: dict[float, int]) -> None:
    heading(title, *(f"Effect {effect:g}, of {count:,}" for effect, count in counts.items()))
    for target in ROLES:
        runs = (
            Parallel(-1)(delayed(test)(target, e, s) for s in range(n)) for e, n in counts.items()
        )
        row(target, *(f"{np.mean(each):.1%}" for each in runs))


PARTS = {
    "noise": noise,
    "intervals": intervals,
    "horizons": horizons,
    "p-values": lambda: shares("p < 0.05", p_value, {0: RUNS, 2: RUNS // 10}),
    "verdicts": lambda: shares("`discover` claims a signal", called, {0: RUNS // 8}),
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
