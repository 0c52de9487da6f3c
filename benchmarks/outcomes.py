"""Numbers, survival and several omics on real data.

python benchmarks/outcomes.py [glmnet] [constants] [omics]
"""

import logging
import sys
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from glmnet_peer import glmnet_scores
from joblib import Parallel, delayed
from real_data import DATA, Task, validation_of

import dcltool
from dcltool.data.omics import flat
from dcltool.methods.ordered import linear
from dcltool.methods.selectors import forward
from dcltool.report.phrases import with_interval
from dcltool.validation.folds import pool, run_fold

SEEDS = 3
NUMBER, EVENT = {"outcome": "outcome"}, {"time": "time", "event": "event"}
SETS = {
    "R²": (
        *("omics/labor.proteomics", "omics/labor.cytof"),
        *("continuous/age_somascan", "continuous/riboflavin"),
    ),
    "C-index": tuple(
        f"survival/{name}"
        for name in ("dlbcl_lenz", "kidney_rppa", "mantle_cell", "breast_nki295", "ovarian_mirna")
    ),
}
OMICS = {
    "labor": (("proteomics", "cytof"), NUMBER),
    "surgical_infection": (("proteomics", "cytof"), {"label": "label"}),
    "breast_tcga": (("mrna", "mirna", "protein"), {"label": "label"}),
    "adrenal": (("cnv", "mirna", "mrna"), EVENT),
}


def task_of(name: str) -> Task:
    if name == "one strong marker":
        settings = {"target": "continuous", "subjects": 100, "visits": 1, "markers": 1}
        return dcltool.example("simulated", **settings, effect=8, missing=0), NUMBER
    return dcltool.read(DATA / f"{name}.h5ad"), EVENT if "survival" in name else NUMBER


def scores(task: Task, seed: int, peer: bool = False) -> list[float]:
    """Of `discover`, and of `cv.glmnet` on the same prepared values in the same folds."""
    whole = validation_of(task, seed)
    samples, model = whole.samples, whole.models[0].uncalibrated()
    results = [[run_fold(model, samples, fold) for fold in whole.folds]]
    if peer:
        fits = (
            (f, model.fit(samples.take(f.train), f.seed)[0].prepared(samples.X))
            for f in whole.folds
        )
        pairs = zip(results[0], glmnet_scores(samples, fits), strict=True)
        results.append([replace(own, predicted=said[:, 0], scores=said) for own, said in pairs])
    return [samples.target.primary.value(pool(samples, whole.splitter, each)) for each in results]


def row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def glmnet() -> None:
    for metric, names in SETS.items():
        heading(metric, "`discover`", "`cv.glmnet`", "Difference")
        means = []
        for name in names:
            runs = Parallel(-1)(delayed(scores)(task_of(name), s, True) for s in range(SEEDS))
            means.append([*(pair := np.mean(runs, axis=0)), pair[0] - pair[1]])
            row(name.partition("/")[2], *means[-1])
        row("**Mean**", *np.mean(means, axis=0))


def constants() -> None:
    """What each constant of robust-ridge buys."""
    changes = {
        "As it is": {},
        "No allowance for selection": {"CAUTION": 1, "RISK_CAUTION": 1},
        "The same allowance for a risk": {"RISK_CAUTION": linear.CAUTION},
        "No limit on the penalty": {"MOST_PENALTY": np.inf},
        "Always the highest penalty": {"CAUTION": 1e9},
    }
    groups = SETS | {"R², one strong marker": ("one strong marker",)}
    heading("", *groups)
    for title, values in changes.items():
        with patch.dict(vars(linear), values):
            row(
                title,
                *(
                    np.mean([scores(task_of(n), s) for n in g for s in range(SEEDS)])
                    for g in groups.values()
                ),
            )


def omics() -> None:
    """A modality alone is its own file, and so has only the patients who have it."""
    heading(
        "Set",
        "Together",
        "Each alone",
        "Together less the best",
        "The same, without the allowance for luck",
    )
    for name, (modalities, roles) in OMICS.items():
        paths = [DATA / "omics" / f"{name}.{each}.h5ad" for each in modalities]
        joined = dcltool.import_data(*paths, modality=modalities)
        files = [flat(joined), *map(dcltool.read, paths)]
        together, *alone = (np.mean([scores((f, roles), s) for s in range(SEEDS)]) for f in files)
        each = ", ".join(f"{m} {value:.3f}" for m, value in zip(modalities, alone, strict=True))
        with patch.object(forward, "_beyond_luck", lambda _, codes, fdr: np.ones(len(codes))):
            plain = np.mean([scores((files[0], roles), seed) for seed in range(SEEDS)])
        row(name, together, each, together - max(alone), plain - max(alone))
        if name == "labor":
            found = dcltool.discover(
                joined, **roles, cohort="cohort", test_cohort="validation", permutations=0
            )
    heading("labor, validation cohort", "Share of the score", "R² alone", "It adds")
    for name, own in (outside := found.summary["external"]["metrics"])["by_modality"].items():
        share = found.summary["discovery"]["modalities"][name]["share"]
        row(name, f"{share:.0%}", *(with_interval(own[k]["r2"]) for k in ("alone", "added")))
    row("together", "100%", with_interval(outside["r2"]), "")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for part in sys.argv[1:] or ("glmnet", "constants", "omics"):
        {"glmnet": glmnet, "constants": constants, "omics": omics}[part]()
