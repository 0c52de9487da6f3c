"""The differential table's false positive rate and power with repeated subjects, in simulation.

python benchmarks/differential.py [RUNS]

The features' variances differ, and so does the share of them that is the subject's, from 0 to 0.9.
"""

import logging
import sys
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
import pandas as pd
from anndata import AnnData

import dcltool

NULL, MARKERS = 1000, 100
# The class of each visit, and how many subjects have those.
DESIGNS = {
    "20 subjects, 4 visits": {"aaaa": 10, "bbbb": 10},
    "4 visits against 1": {"aaaa": 20, "b": 8},
    "Paired, 2 visits each": {"aabb": 12},
    "Half paired": {"ab": 10, "a": 5, "b": 5},
    "3 of 27 paired": {"ab": 3, "a": 12, "b": 12},
    "3 classes, mixed": {"aabb": 10, "ccc": 8},
}
METHODS = {
    "anova": ("anova", {}, {}),
    "limma": ("limma", {}, {}),
    "limma, correlated": ("limma", {"visits": "correlated"}, {}),
    "limma, independent": ("limma", {"visits": "independent"}, {}),
    "limma, never weighted": ("limma", {}, {"UNEVEN": np.inf}),
    "limma, any pairs used": ("limma", {}, {"MOSTLY": 1e-9}),
}


def cohort(design: dict[str, int], seed: int) -> AnnData:
    """A tenth of the values are gaps. The last features are one standard deviation higher in b."""
    rng, width = np.random.default_rng(seed), NULL + MARKERS
    people = [visits for visits, count in design.items() for _ in range(count)]
    who, label = np.repeat(range(len(people)), [*map(len, people)]), np.array([*"".join(people)])
    personal = rng.uniform(0, 0.9, width)
    X = np.sqrt(personal) * rng.normal(size=(len(people), width))[who]
    X += np.sqrt(1 - personal) * rng.normal(size=X.shape)
    X[label == "b", NULL:] += 1
    X = 20 + X * np.sqrt(1 / rng.chisquare(4, width))
    X[rng.random(X.shape) < 0.1] = np.nan
    obs = pd.DataFrame({"label": label, "subject": who}, index=[f"s{i}" for i in range(len(X))])
    return AnnData(X, obs)


def rates(design: dict[str, int], method: str, params: dict, rules: dict, runs: int) -> str:
    found = []
    with ExitStack() as changed:
        for name, value in rules.items():
            changed.enter_context(patch(f"dcltool_r.differential.{name}", value))
        for seed in range(runs):
            adata = cohort(design, seed)
            dcltool.select(adata, method, label="label", subject="subject", **params)
            found.append(dcltool.feature_table(adata).sort_values("feature", key=pd.to_numeric))
    null, real = np.hsplit(np.array([table["p_value"] for table in found]), [NULL])
    return f"{np.mean(null < 0.05):.1%}, {np.mean(null < 0.001):.2%}; {np.mean(real < 0.05):.0%}"


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    runs = int(sys.argv[1]) if sys.argv[1:] else 10
    print("Null features with p < 0.05 and with p < 0.001; markers with p < 0.05")
    print("| Design |", " | ".join(METHODS), "|")
    for name, design in DESIGNS.items():
        cells = (rates(design, *method, runs) for method in METHODS.values())
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
