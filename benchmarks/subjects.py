"""How often a column of people is found without a telling name, and how often others are mistaken.

Each cohort is simulated. No column's name helps, so only the way it groups the samples can.
"""

import logging
from collections import Counter

import numpy as np
import pandas as pd

from dcltool.data.roles import Roles
from dcltool.data.subjects import unnamed_subject
from dcltool.errors import DclError

COHORTS, FEATURES = 200, 200


def people(rng, count, visits, likeness, labels_vary=False):
    """`likeness` is the correlation of one person's samples, and `visits` the most that one has."""
    who = np.repeat(np.arange(count), rng.integers(1, visits + 1, count))
    X = np.sqrt(likeness) * rng.normal(size=(count, FEATURES))[who]
    X += np.sqrt(1 - likeness) * rng.normal(size=X.shape)
    y = rng.integers(2, size=len(who)) if labels_vary else rng.permutation(count)[who] % 2
    order = rng.permutation(len(who))
    return X[order], y[order], (1000.0 + who)[order]


def strangers(rng, count, column):
    """One sample each. The column moves a third of the features."""
    y, X = np.arange(count) % 2, rng.normal(size=(count, FEATURES))
    values = column(rng, y)
    if values.dtype.kind == "U":
        codes = pd.factorize(values)[0]
        X[:, ::3] += rng.normal(size=(codes.max() + 1, FEATURES))[codes, ::3]
    else:
        X[:, ::3] += (values / values.std())[:, None] * rng.normal(size=FEATURES)[::3]
    return X, y, values


def groups(count):
    return lambda rng, y: rng.integers(count, size=len(y)).astype(str).astype("U4") + "g"


ROWS = {
    "40 people, 1–4 samples, correlation 0.5": lambda rng: people(rng, 40, 4, 0.5),
    "The same, correlation 0.05": lambda rng: people(rng, 40, 4, 0.05),
    "The same, correlation 0.3, and a class for each sample": lambda r: people(r, 40, 4, 0.3, True),
    "12 people, 1–4 samples, correlation 0.5": lambda rng: people(rng, 12, 4, 0.5),
    "80 strangers, two sexes": lambda rng: strangers(rng, 80, groups(2)),
    "80 strangers, 8 sites": lambda rng: strangers(rng, 80, groups(8)),
    "400 strangers, 12 batches": lambda rng: strangers(rng, 400, groups(12)),
    "200 strangers, 20 batches": lambda rng: strangers(rng, 200, groups(20)),
    "80 strangers, a whole-number measurement": lambda rng: strangers(
        rng, 80, lambda rng, y: rng.normal(60, 10, len(y)).round()
    ),
    "80 strangers, one that tells the classes apart": lambda rng: strangers(
        rng, 80, lambda rng, y: rng.normal(60 + 30 * y, 6).round()
    ),
    "400 strangers, a measurement to one decimal": lambda rng: strangers(
        rng, 400, lambda rng, y: rng.lognormal(y, 0.7).round(1)
    ),
}


def answer(X, y, values):
    obs = pd.DataFrame({"column": values}, index=[f"s{i}" for i in range(len(y))])
    try:
        return "Taken" if unnamed_subject(obs, X, y, Roles()) else "Passed over"
    except DclError:
        return "Asked"


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    answers = ("Taken", "Asked", "Passed over")
    print(f"| The column | {' | '.join(answers)} |\n|---|---|---|---|")
    for name, draw in ROWS.items():
        found = Counter(answer(*draw(np.random.default_rng(seed))) for seed in range(COHORTS))
        print(f"| {name} | {' | '.join(f'{found[each] / COHORTS:.1%}' for each in answers)} |")
