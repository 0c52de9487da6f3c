"""Nothing outside the class target assumes classes, and a cohort is a vector over the samples."""

import json
import re
from dataclasses import replace
from pathlib import Path

import anndata
import number_target
import numpy as np
import pandas as pd
import pytest
from cohorts import analysis_of, table
from number_target import RMSE, Numbers
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import root_mean_squared_error

import dcltool
from dcltool.data.other_cohort import joined
from dcltool.engine.splits import Splitter
from dcltool.validation.folds import pool, run_fold

SOURCE = Path(dcltool.__file__).parent


@pytest.fixture
def numbers(monkeypatch, plug_in):
    number_target.install(monkeypatch, plug_in)


def ages(seed, signal=10):
    """Sixty people of about 50, at two visits. Three features follow the age."""
    rng, who = np.random.default_rng(seed), np.repeat(np.arange(60), 2)
    X = rng.normal(size=(60, 40))
    age = 50 + signal * X[:, :3].sum(axis=1) + rng.normal(0, 5, 60)
    X = X[who] + rng.normal(0, 0.3, (120, 40))
    X[who >= 6, -1] = np.nan
    adata = table(X, age=age[who], subject=[f"{seed}-{n}" for n in who], batch=who % 3)
    adata.obs_names = f"{seed}-" + adata.obs_names
    return adata


def test_an_error_is_scored_in_its_own_units_and_direction(numbers, tmp_path):
    result = dcltool.evaluate(ages(0), label="age", selector="slope", n_features=3, permutations=19)
    (name, rmse), *others = result.metrics.items()
    assert name == "rmse" and not others
    repeats = result.predictions.groupby("repeat")
    expected = [root_mean_squared_error(r["outcome"], r["predicted"]) for _, r in repeats]
    assert rmse["value"] == pytest.approx(np.mean(expected))
    assert 4 < rmse["ci"][0] < rmse["value"] < rmse["ci"][1] < rmse["chance"]
    assert rmse["p_value"] == 0.05 and min(rmse["null"]) > rmse["value"]
    assert result.summary["verdict"]["headline"] == "Better than chance"
    result.write(tmp_path)
    for text in (repr(result), (tmp_path / "report.html").read_text().partition("<body>")[2]):
        assert "was off by" in text and not re.search(r"BSR|\bclass(es)?\b[^=]", text)


@pytest.mark.parametrize("options", [{}, {"cv": "loso"}, {"cv": "batch", "batch": "batch"}])
def test_noise_is_no_signal(numbers, options):
    verdict = dcltool.evaluate(ages(1, signal=0), label="age", **options).summary["verdict"]
    assert verdict["headline"] == "Not distinguishable from chance"


def test_max_missing_still_applies(numbers):
    adata = ages(0)
    assert dcltool.evaluate(adata, label="age").summary["validation"]["features_used"] == [39, 39]
    assert not dcltool.Preprocessor().fit(adata.X, adata.obs["age"]).kept_[-1]


def test_tuning_and_ranking_prefer_the_lower_error(numbers, tmp_path):
    adata = ages(0)
    tuned = dcltool.evaluate(adata, label="age", tune={"alpha": [1e6, 1]}, repeats=1)
    assert tuned.summary["validation"]["tuned"] == {"classifier.alpha": {"1.0": 5}}
    recipes = ["alpha=1e6 name=flat", "selector=slope n_features=3 name=good"]
    compared = dcltool.compare(adata, recipes, label="age")
    compared.write(tmp_path / "compared")
    assert list(compared.table["recipe"]) == ["good", "flat"]
    assert compared.table["behind_best_low"][1] > 2
    for number, recipe in enumerate(recipes):
        dcltool.evaluate(adata, label="age", recipe=recipe).write(tmp_path / str(number))
    collected = dcltool.collect([tmp_path / "0", tmp_path / "1"])
    collected.write(tmp_path / "collected")
    columns = ["rmse", "rmse_low", "behind_best", "behind_best_high"]
    assert_allclose(collected.table[columns], compared.table[columns])


def test_discover_and_predict(numbers, cli):
    for seed in (0, 1):
        dcltool.write(ages(seed), str(seed))
    cli("discover 0 --label age -p n_features=3 --test 1 --repeats 1 -o found")
    assert set(pd.read_table("found/panel.tsv")["feature"]) == set(ages(0).var_names[:3])
    said = cli("predict found/model.dcl 1 -o new.tsv").stdout
    frozen = json.loads(Path("found/metrics.json").read_text())["external"]["metrics"]["rmse"]
    assert f"the error is {frozen['value']:.2f}" in said and frozen["value"] < 10
    tables = (pd.read_table(f)["predicted"] for f in ("new.tsv", "found/test_predictions.tsv"))
    assert_allclose(*tables)


def test_what_is_for_classes_says_so(numbers):
    with pytest.raises(dcltool.DclError, match=r"anova is for classes only\. Use one of 'slope'"):
        dcltool.evaluate(ages(0), label="age", selector="anova")
    with pytest.raises(dcltool.DclError, match="needs an outcome that is a class"):
        dcltool.evaluate(ages(0), label="age", specificity=0.9)
    assert dcltool.evaluate(ages(0), label="age", reducer="pca").metrics["rmse"]["value"] > 1


def test_the_interval_of_an_unbounded_metric_covers():
    def covers(seed):
        y, each = np.random.default_rng([seed, 1]).normal(0, 7, 100), np.arange(100)
        low, high = RMSE.estimate(Numbers(y, "y").held_out(each, seed, np.zeros((1, 100))))["ci"]
        return low < 7 < high

    assert 0.88 < np.mean([covers(seed) for seed in range(300)]) < 0.99


def test_only_the_class_target_and_methods_for_classes_name_the_bsr():
    files = (file for kind in ("py", "j2") for file in SOURCE.rglob(f"*.{kind}"))
    naming = {f.relative_to(SOURCE) for f in files if "bsr" in f.read_text().lower()}
    assert Path("engine/classes/metrics.py") in naming
    assert not [file for file in naming if not re.search(r"\bclasses\b|^methods", str(file))]


def test_a_test_file_may_hold_several_cohorts():
    files = [dcltool.example("simulated", seed=s, subjects=12, features=60) for s in range(4)]
    files[3] = files[3][:, 5:].copy()
    whole = anndata.concat(files, join="outer", label="site")
    analysis = analysis_of(whole, cohort="site", test_cohort=["2", "3"])
    samples = joined(analysis.cohort, analysis.test, False, analysis.notes)
    assert np.bincount(samples.cohort).tolist() == [24] * 4 and samples.subjects.max() == 47
    assert samples.absent[:, :5].all(axis=1).tolist() == [False, False, False, True]

    def predictions(samples):
        (fold,) = (splitter := Splitter("test", 0, cohort=2)).split(samples)
        assert set(samples.cohort[fold.train]) == {0, 1}
        return pool(samples, splitter, [run_fold(analysis.model(), samples, fold)])

    held_out = predictions(samples)
    assert_array_equal(held_out.y, analysis.test.samples.target.y)
    # No rule may count on a cohort's rows being together.
    order = np.argsort(np.arange(96) % 24, kind="stable")
    places = order[order >= 48] - 48
    assert_allclose(predictions(samples.take(order)).scores, held_out.scores[:, places], atol=1e-6)
    flipped = np.where(samples.cohort == 2, 1 - samples.target.y, samples.target.y)
    relabelled = replace(samples, outcome=replace(samples.target, y=flipped))
    assert_array_equal(predictions(relabelled).scores, held_out.scores)

    one_each = replace(samples.target, y=samples.cohort)
    shuffled = one_each.shuffled(samples.subjects, samples.cohort, np.random.default_rng(0))
    assert_array_equal(shuffled.y, samples.cohort)
