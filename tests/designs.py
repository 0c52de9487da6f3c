"""Cohorts whose subjects give several samples, and their differential tables."""

import numpy as np
from cohorts import table

import dcltool


def differences(adata, method="anova", **options):
    """The differential table, in the file's order."""
    dcltool.select(adata, method, **{"label": "label"} | options)
    return dcltool.feature_table(adata).set_index("feature").loc[adata.var_names]


def visits(seed, design, features=30):
    """`design` has the class of each visit, and how many subjects have those. No class matters."""
    rng, people = np.random.default_rng(seed), [c for c, n in design.items() for _ in range(n)]
    who, personal = np.repeat(range(len(people)), [*map(len, people)]), rng.random(features)
    X = np.sqrt(personal) * rng.normal(size=(len(people), features))[who]
    X += 20 + np.sqrt(1 - personal) * rng.normal(size=X.shape)
    return table(X, label=[*"".join(people)], subject=[f"p{i:02}" for i in who])
