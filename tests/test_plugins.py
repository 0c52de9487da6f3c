"""Finding plugins, and what the engine hands to their methods."""

import json
import os
import subprocess
import sys
from typing import ClassVar

import numpy as np
import pytest
from sklearn.base import BaseEstimator

import dcltool
from dcltool.engine.splits import subject_folds
from dcltool.plugin import Method, Param, hookimpl
from dcltool.plugin.calls import call, configured


def declare(name, *params, **more):
    return hookimpl(lambda: [Method(name.lower(), "A test.", f"{__name__}:{name}", params, **more)])


def test_the_listing_has_built_in_and_installed_methods(cli):
    listed = {
        (m["kind"], m["name"]): m for m in json.loads(cli("plugins --json").stdout)["methods"]
    }
    assert listed["selector", "kruskal"]["package"] == "dcltool-example"
    assert listed["reducer", "dcldl"]["params"][1]["name"] == "lam"
    assert "kruskal" in cli("plugins").stdout and "kruskal" in cli("select --help").stdout
    assert "per_subject=true" in cli("plugins kruskal").stdout


def test_an_installed_plugin_runs_in_worker_processes(cohort):
    dcltool.select(cohort, "kruskal", label="label", n_features=5)
    assert dcltool.evaluate(cohort, classifier="knn", jobs=2).metrics["bsr"]["value"] > 0.9


def test_broken_plugins_are_named_and_skipped(tmp_path):
    head = "from dcltool.plugin import *\n@hookimpl\n"
    sources = {
        "crashes": "raise RuntimeError('no licence')",
        "clashes": head + "def dcltool_reducers(): return [Method('pca', 's', 'a:B')]",
        "misspelt": head + "def dcltool_reducer(): return []",
        "careless": head + "def dcltool_reducers(): return ['pca']",
    }
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source)
        (info := tmp_path / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[dcltool]\n{name} = {name}\n")
    run = subprocess.run(
        [sys.executable, "-m", "dcltool", "plugins", "--json"],
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    listed = json.loads(run.stdout)
    assert listed["failed"].keys() == sources.keys() and "no licence" in run.stderr
    assert listed["methods"] == json.loads(json.dumps(dcltool.plugins()["methods"]))


def test_a_missing_dependency_says_what_to_install(cohort, plug_in):
    method = Method("fancy", "A test.", "absent_module:Fancy", install="Run pip install absent.")
    plug_in(
        dcltool_reducers=hookimpl(lambda: [method]), dcltool_evaluators=hookimpl(lambda: [method])
    )
    with pytest.raises(dcltool.DclError, match="Run pip install absent"):
        dcltool.reduce(cohort, "fancy", label="label")
    notes = dcltool.evaluate(cohort, label="label", repeats=1).summary["notes"]
    assert any("Skipped an evaluator" in note for note in notes)


class Spy(BaseEstimator):
    calls: ClassVar[list] = []

    def fit(self, X, y, groups, batch):
        self.calls.append((len(X), y, groups, batch))
        return self

    def transform(self, X, batch):
        assert len(batch) == len(X)
        return X


def test_methods_get_subjects_and_batches_and_unsupervised_ones_no_labels(cohort, plug_in):
    spy = declare("Spy", supervised=False)
    plug_in(dcltool_reducers=spy, dcltool_corrections=declare("Spy", supervised=False))
    dcltool.preprocess(cohort, label="label", batch="batch", correct="spy")
    Spy.calls.clear()
    dcltool.evaluate(cohort, reducer="spy", folds=4, repeats=1)
    assert len(Spy.calls) == 8
    for size, y, groups, batch in Spy.calls:
        assert (size, y, len(set(groups)), len(set(batch))) == (36, None, 18, 3)


class Vote(dcltool.ANOVA):
    """Composed of another selector, which it fits on inner folds."""

    def __init__(self, base=None):
        self.base = base

    def fit(self, X, y, groups):
        folds = subject_folds(y, groups, 3, seed=0)
        ranks = [call(configured(self.base).fit, X[f.train], y[f.train]).ranking_ for f in folds]
        self.ranking_ = np.argsort(np.argsort(np.sum(ranks, axis=0))) + 1
        self.support_ = self.ranking_ <= 4
        self.pair_support_ = self.ranking_[None] <= 2
        return self


class Pairwise(dcltool.Logistic):
    seen: ClassVar[list] = []

    def fit(self, X, y, pair_support=None):
        self.seen.append((pair_support.shape, pair_support.sum()))
        return super().fit(X, y)


def test_composed_methods_and_feature_sets_per_pair(cohort, plug_in):
    base = Param("base", "selector", "anova", "The selector that votes.")
    plug_in(dcltool_selectors=declare("Vote", base), dcltool_classifiers=declare("Pairwise"))
    dcltool.select(cohort, "vote", label="label", base="svm-rfe")
    assert cohort.var["true_marker"][cohort.var["selected"]].all()
    assert cohort.varm["pair_support_vote"].sum() == 2
    dcltool.evaluate(cohort, classifier="pairwise", repeats=1)
    assert Pairwise.seen == [((1, 4), 2)] * 5


class Accuracy:
    def __init__(self, offset=0.0):
        self.offset = offset

    def statistics(self, held_out):
        return {"accuracy": float(np.mean(held_out.predicted == held_out.y)) + self.offset}

    def evaluate(self, held_out):
        return {"accuracy": {"value": self.statistics(held_out)["accuracy"]}}


def test_an_evaluators_metric_is_reported_and_tested(cohort, plug_in):
    plug_in(dcltool_evaluators=declare("Accuracy", Param("offset", "float", 0.0, "Added.")))
    result = dcltool.evaluate(cohort, label="label", permutations=4, params={"accuracy.offset": 1})
    right = (result.predictions["label"] == result.predictions["predicted"]).mean()
    assert result.metrics["accuracy"]["value"] == pytest.approx(right + 1)
    assert result.metrics["accuracy"]["p_value"] == 0.2 and "accuracy" in repr(result)


class Shape:
    def accepts(self, path):
        return path.read_bytes().startswith(b"shape")

    def read(self, path):
        return dcltool.example("iris")[: int(path.read_text().split()[1])].copy()

    def write(self, adata, path):
        path.write_text(f"shape {adata.n_obs}")


def test_readers_and_writers(cli, cohort, plug_in):
    plug_in(dcltool_readers=declare("Shape"), dcltool_writers=declare("Shape"))
    dcltool.write(cohort, "in.dat", format="shape")
    cli("reduce in.dat --method pca -o out.h5ad")
    assert dcltool.read("out.h5ad").obsm["X_pca"].shape == (48, 2)
