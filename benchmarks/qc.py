"""How often `qc` finds a planted fault, how often it flags a sound sample, and how long it takes.

python benchmarks/qc.py planted|clean|real|time
"""

import logging
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

import dcltool

DATA = Path(os.environ.get("DCLTOOL_DATA", Path(__file__).parents[2] / "shared" / "data"))
RUNS = 50
# Log2 values or intensities, whose faults are planted in log2.
HOSTS = {"alzheimer_csf": "cohorts", "leukemia": "h5ad", "covid_olink": "h5ad"}


def simulated(seed, samples=60, features=500):
    sizes = {
        "subjects": samples,
        "visits": 1,
        "features": features,
        "batches": 1 + 2 * (samples > 12),
    }
    return dcltool.example("simulated", seed=seed, **sizes)


def counts(seed, samples=60, features=2000):
    """Negative binomial, with depths whose standard deviation is a factor of 1.35."""
    rng = np.random.default_rng(seed)
    means = rng.lognormal(3, 2, features) * rng.lognormal(0, 0.3, (samples, 1))
    X = rng.poisson(means * rng.gamma(10, 0.1, means.shape)).astype(float)
    return AnnData(X, pd.DataFrame(index=[f"s{i}" for i in range(samples)]))


def lose(share):
    return lambda x, sd, rng: np.where(x < np.nanquantile(x, share), np.nan, x)


def noise(times):
    return lambda x, sd, rng: x + times * sd * rng.normal(size=len(x))


# Each takes a sample's log2 values and the features' standard deviations.
OUTLIERS = {
    "Its lowest 30% of values lost": lose(0.3),
    "Its lowest 50% of values lost": lose(0.5),
    "A quarter of the material": lambda x, sd, rng: x - 2,
    "Noise of 1 SD added": noise(1),
    "Noise of 2 SD added": noise(2),
    "Its values shuffled among the features": lambda x, sd, rng: rng.permutation(x),
}
COPIES = {
    "An exact copy": noise(0),
    "A copy with noise of 0.25 SD": noise(0.25),
    "A copy with noise of 0.5 SD": noise(0.5),
}


def found(adata, fault, copied, rng):
    """Whether the fault is flagged, once it is put into one sample."""
    adata, (row, other) = adata.copy(), rng.choice(adata.n_obs, 2, replace=False)
    X = np.array(adata.X, dtype=float)
    unlogged = np.nanmax(X) > 100
    logs = np.log2(np.where(X > 0, X, np.nan)) if unlogged else X
    changed = fault(logs[other if copied else row], pd.DataFrame(logs).std().to_numpy(), rng)
    X[row] = np.exp2(changed) if unlogged else changed
    adata.X = X
    sets = (table := dcltool.qc(adata).samples)["duplicate_set"]
    return sets[[row, other]].count() == 2 if copied else table["outlier"][row]


def planted():
    real = {name: dcltool.read(DATA / folder / f"{name}.h5ad") for name, folder in HOSTS.items()}
    print(f"| Planted in one sample | Simulated | {' | '.join(real)} |", "|---" * 5 + "|", sep="\n")
    for name, fault in (OUTLIERS | COPIES).items():
        rng = np.random.default_rng(0)
        hosts = [map(simulated, range(RUNS)), *([each] * RUNS for each in real.values())]
        hits = (np.mean([found(a, fault, name in COPIES, rng) for a in own]) for own in hosts)
        print(f"| {name} | {' | '.join(f'{share:.0%}' for share in hits)} |", flush=True)


def clean(runs=100):
    names = ("outliers", "duplicates", "batch_effect", "weak_batch")
    print(f"| Files with a warning of | {' | '.join(names)} |", "|---" * 5 + "|", sep="\n")
    for draw in (simulated, counts):
        for samples in (6, 12, 60, 300):
            warned = Counter()
            for seed in range(runs):
                adata = draw(seed, samples)
                # These batches have no effect.
                adata.obs = pd.DataFrame({"batch": np.arange(samples) // 2 % 2}, adata.obs_names)
                checks = dcltool.qc(adata).summary["checks"]
                warned.update({c["name"] for c in checks if c["status"] == "warning"})
            shares = " | ".join(f"{warned[name] / runs:.1%}" for name in names)
            print(f"| {draw.__name__}, {samples} samples | {shares} |", flush=True)


def real():
    rows = {}
    for path in sorted(DATA.glob("*/*.h5ad")):
        adata = dcltool.read(path)
        roles = {k: k for k in ("label", "outcome", "time", "event", "cohort") if k in adata.obs}
        summary = dcltool.qc(adata, **roles).summary
        rows[path.stem] = adata.n_obs, len(summary["outliers"]), len(summary["duplicates"])
    table = pd.DataFrame(rows, ["samples", "outliers", "sets of duplicates"]).T
    print(table.to_string(), table.sum(), f"of {len(table)} files", (table > 0).sum(), sep="\n")


def timed():
    for samples in (200, 2000, 20_000):
        adata, start = simulated(0, samples, 3000), time.process_time()
        report = dcltool.qc(adata, label="label")
        with tempfile.TemporaryDirectory() as folder:
            report.write(folder)
        seconds, headline = time.process_time() - start, report.summary["verdict"]["headline"]
        print(f"{samples:,} × 3,000: {seconds:.0f} s. {headline}", flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    {"planted": planted, "clean": clean, "real": real, "time": timed}[sys.argv[1]]()
