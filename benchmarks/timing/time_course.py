"""A simulated challenge study like that of Sharma et al. As a script, it writes one to a file."""

import sys

import numpy as np
import pandas as pd
from anndata import AnnData

HOURS = np.array([4, 12, 20, 28, 36, 44, 60, 84, 108])


def simulate(samples: int, probes: int, gaps: float = 0.0) -> AnnData:
    """Each subject is sampled once in each bin. Two in a hundred probes rise and fall with time.

    People differ in their levels, in their pace, and in 50 modules of probes that move together.
    """
    rng = np.random.default_rng(0)
    subject, visit = np.divmod(np.arange(samples), len(HOURS))
    X = rng.normal(0, 0.3, (samples, probes)) + rng.normal(7, 1.5, probes)
    X += rng.normal(0, 0.25, (subject.max() + 1, probes))[subject]
    X += rng.normal(0, 0.2, (samples, 50))[:, rng.integers(50, size=probes)]
    responding = rng.choice(probes, max(5, probes // 50), replace=False)
    felt = np.log(HOURS[visit] * rng.lognormal(0, 0.3, subject.max() + 1)[subject])
    peaks, heights = rng.uniform(2, 5, len(responding)), rng.normal(0, 0.6, len(responding))
    X[:, responding] += heights * np.exp(-2 * (felt[:, None] - peaks) ** 2)
    if gaps:
        X[rng.random(X.shape) < gaps] = np.nan
    obs = pd.DataFrame({"hours": HOURS[visit], "subject": [f"P{number}" for number in subject]})
    obs.index = [f"S{number}" for number in range(samples)]
    return AnnData(X, obs, pd.DataFrame(index=[f"probe{number}" for number in range(probes)]))


if __name__ == "__main__":
    samples, probes, gaps, path = sys.argv[1:]
    simulate(int(samples), int(probes), float(gaps)).write_h5ad(path)
