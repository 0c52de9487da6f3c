"""Small cohorts that several test files build."""

import anndata
import numpy as np
import pandas as pd

from dcltool.data.analysis import prepare, record_of
from dcltool.engine.classes.target import Classes
from dcltool.engine.recipe_text import recipe_of
from dcltool.engine.samples import Samples
from dcltool.options.commands import EVALUATE
from dcltool.plugin.registry import registry

# Smaller than the defaults. Every step of each method still runs.
_QUICK = {"n_trees": 20, "n_models": 3, "repeats": 2, "hidden": 32}


def table(X, **obs):
    X = np.asarray(X)
    return anndata.AnnData(
        X,
        obs=pd.DataFrame(obs, index=[f"s{i:03}" for i in range(len(X))]),
        var=pd.DataFrame(index=[f"f{i:04}" for i in range(X.shape[1])]),
    )


def noise(seed, subjects=40, visits=3, features=300):
    """Subjects differ three times as much as visits do, and their labels are arbitrary."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(subjects), visits)
    X = 3 * rng.normal(size=(subjects, features))[who] + rng.normal(size=(len(who), features))
    labels = rng.permutation(np.resize(["a", "b"], subjects))
    return table(X, label=labels[who], subject=[f"p{seed}-{i}" for i in who])


ROLES = {"continuous": {"outcome": "outcome"}, "survival": {"time": "time", "event": "event"}}


def graded(target, seed=0, subjects=60, visits=1, signal=1.0, features=40, name=""):
    """Log2 values with strong subject effects. The first three features set the outcome."""
    rng, who = np.random.default_rng([seed, *name.encode()]), np.repeat(np.arange(subjects), visits)
    own = rng.normal(size=(subjects, features))
    score = signal * own[:, :3].sum(axis=1)
    X = 20 + own[who] + rng.normal(0, 0.3, (len(who), features))
    if target == "continuous":
        obs = {"outcome": (50 + 10 * (score + rng.normal(size=subjects)))[who]}
    else:
        time, lost = rng.exponential(np.exp(-score)), rng.exponential(3, subjects)
        obs = {"time": np.minimum(time, lost)[who], "event": 1 * (time < lost)[who]}
    adata = table(X, **obs, subject=[f"{name}{seed}-{n}" for n in who])
    adata.obs_names = f"{name}{seed}-" + adata.obs_names
    return adata


def methods(*kinds, supervised=False, target="classes"):
    return [
        (kind, method.name)
        for kind in kinds
        for method in registry().methods(kind)
        if method.takes(target) and (method.supervised or not supervised)
    ]


def quick(kind, name):
    declared = [param.name for param in registry().get(kind, name).params]
    return {f"{kind}.{key}": value for key, value in _QUICK.items() if key in declared}


def analysis_of(adata, **options):
    """What `evaluate` settles before it fits anything."""
    record = record_of(adata, options := EVALUATE.parse({"label": "label", **options}))
    recipe, _ = recipe_of(record.recipe, record.roles.target, options)
    return prepare(adata, record, {"": recipe}, options)


def labelled_samples(y, subjects, batch=None):
    target = Classes(y, "label", [*map(str, range(y.max() + 1))])
    return Samples(np.empty((len(y), 1)), target, subjects, np.zeros_like(y), batch)


def site(name, controls=30, cases=30, effect=1.5, scale=1.0, shift=0.0, seed=0, features=60):
    """Log2 values of a cohort. Six markers go up and down by turns. `shift` moves each of those
    towards the cases, and `scale` stretches every value."""
    rng = np.random.default_rng([seed, *name.encode()])
    y, way = np.repeat([0, 1], [controls, cases]), np.resize([1, -1], 6)
    X = 20 + np.linspace(-3, 3, features) + rng.normal(size=(len(y), features))
    X[:, :6] += (effect * y[:, None] + shift) * way
    adata = table(scale * X, label=np.array(["control", "case"])[y], cohort=name)
    adata.obs_names = name + adata.obs_names
    return adata


def study(*sites):
    return anndata.concat(sites)


MARKERS = [f"f{i:04}" for i in range(6)]


def reads(seed, ratio=1.0, effect=0.0, samples=40, genes=400, depth=1.0):
    """Negative binomial counts. Cases are sequenced `ratio` times less deeply, and have the first
    six genes higher by the log2 `effect`. Every seed has the same genes."""
    rng, case = np.random.default_rng(seed), np.arange(samples) % 2
    means = np.tile(np.random.default_rng(0).lognormal(3.5, 2, genes), (samples, 1))
    means[:, :6] = 200 * 2 ** (effect * case[:, None])
    means *= (depth * rng.lognormal(0, 0.3, samples) / ratio**case)[:, None]
    X = rng.poisson(means * rng.gamma(8, 1 / 8, means.shape)).astype(float)
    adata = table(X, label=np.array(["control", "case"])[case])
    adata.obs_names = f"r{seed}-" + adata.obs_names
    return adata
