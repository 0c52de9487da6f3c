"""Verdicts on read counts whose depth goes with the outcome, and in which nothing else does.

python benchmarks/counts.py verdicts [SEEDS] | check [SEEDS]
"""

import logging
import sys
from itertools import product

import anndata
import numpy as np
import pandas as pd

import dcltool
from dcltool.data.cohort import gather
from dcltool.data.roles import Roles
from dcltool.engine.notes import Notes
from dcltool.validation.checks import run_checks

ROLES = {
    "classes": {"label": "label"},
    "number": {"outcome": "number"},
    "survival": {"time": "time", "event": "event"},
}


def simulated(seed: int, ratio: float, samples: int = 60, genes: int = 1000) -> anndata.AnnData:
    """Half of the samples are sequenced `ratio` times less deeply. They are the cases, their number
    is higher by two standard deviations of the rest, and their hazard is four times as high."""
    rng, case = np.random.default_rng([seed, int(10 * ratio)]), np.arange(samples) % 2
    depth = rng.lognormal(0, 0.3, samples) / ratio**case
    means = depth[:, None] * rng.lognormal(4, 2, genes)
    X = rng.poisson(means * rng.gamma(8, 1 / 8, means.shape)).astype(float)
    time, lost = rng.exponential(4.0**-case), rng.exponential(2, samples)
    obs = {"label": np.array(["control", "case"])[case], "number": rng.normal(2 * case)}
    obs |= {"time": np.minimum(time, lost), "event": time < lost}
    return anndata.AnnData(X, pd.DataFrame(obs, index=[f"s{i}" for i in range(samples)]))


def warned(checks: list[dict], name: str) -> bool:
    return any(check["name"] == name and check["status"] == "warning" for check in checks)


def verdicts(seeds: int) -> pd.DataFrame:
    """`unchecked` counts the verdicts that would be clean without the check of depth."""
    runs = [("evaluate", "classes", "none"), ("discover", "classes", "auto")]
    rows, runs = [], runs + [("evaluate", target, "auto") for target in ROLES]
    for (command, target, normalize), ratio, seed in product(runs, (1.3, 2, 5, 33), range(seeds)):
        options = ROLES[target] | {"params": {"normalize": normalize}}
        summary = getattr(dcltool, command)(simulated(seed, ratio), **options).summary
        signal, checks = summary["verdict"]["signal"], summary["checks"]
        others = any(c["status"] == "warning" and c["name"] != "depth" for c in checks)
        rows.append(
            {"command": command, "target": target, "normalize": normalize, "ratio": ratio}
            | {"signal": signal, "depth": warned(checks, "depth")}
            | {"unchecked": signal and not others}
            | {"clean": signal and not summary["verdict"]["doubts"]}
        )
    return pd.DataFrame(rows).groupby(["command", "target", "normalize", "ratio"]).sum()


def check(seeds: int) -> pd.DataFrame:
    """How often it warns where depth has nothing to do with the outcome."""
    rows = []
    for target, samples, seed in product(ROLES, (20, 60), range(seeds)):
        adata = simulated(seed, 1, samples, 300)
        cohort = gather(adata, Roles(**ROLES[target]), Notes(quiet=True))
        checks = run_checks(cohort, seed)
        ran = any(each["name"] == "depth" for each in checks)
        rows.append({"target": target, "n": samples, "ran": ran, "warned": warned(checks, "depth")})
    return pd.DataFrame(rows).groupby(["target", "n"]).sum()


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    run, usual = {"verdicts": (verdicts, 10), "check": (check, 200)}[sys.argv[1]]
    print(run(int(sys.argv[2]) if sys.argv[2:] else usual).to_string())
