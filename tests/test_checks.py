"""The checks that lead a report."""

import numpy as np
import pytest
from cohorts import noise, table

import dcltool


def run(adata, **options):
    summary = dcltool.evaluate(adata, label="label", selector="anova", **options).summary
    return summary, {check["name"]: check for check in summary["checks"]}


def warned(checks):
    return [name for name, check in checks.items() if check["status"] == "warning"]


@pytest.mark.parametrize("seed", range(4))
def test_a_clean_cohort_gets_no_warning(seed):
    summary, checks = run(dcltool.example("simulated", seed=seed))
    assert {check["status"] for check in checks.values()} == {"ok"}
    assert summary["verdict"]["headline"] == "Better than chance"


@pytest.mark.parametrize("gap", [np.nan, 0])
def test_gaps_that_follow_the_class(gap):
    adata = noise(0)
    adata.X = np.exp(adata.X / 10)
    adata.X[(adata.obs["label"] == "a").to_numpy(), :150] = gap
    assert "missingness" in warned(run(adata)[1])


@pytest.mark.parametrize(("column", "options"), [("PlateID", {}), ("tray", {"batch": "tray"})])
def test_a_batch_that_follows_the_class(column, options):
    adata = dcltool.example("simulated", effect=2, missing=0)
    swapped = adata.obs["subject"].cat.codes % 10 == 0
    adata.obs[column] = np.where((adata.obs["label"] == "case") ^ swapped, "p1", "p2")
    summary, checks = run(adata, **options)
    assert warned(checks) == ["batch"] and checks["batch"]["columns"] == [column]
    assert summary["verdict"]["doubts"] and "wrong reason" in summary["verdict"]["headline"]


@pytest.mark.parametrize(("spread", "slips"), [(0, 0), (0.01, 0), (0, 6)])
def test_a_copy_of_the_label(spread, slips):
    adata = noise(0)
    copy = (adata.obs["label"] == "a").to_numpy() ^ (np.arange(120) < slips)
    adata.X[:, 7] = copy + np.random.default_rng(0).normal(0, spread, 120)
    assert run(adata)[1]["label_copy"]["features"] == ["f0007"]


def test_near_duplicates_are_named_and_never_split():
    """Each of 30 people was measured twice, at another loading, and filed as someone new."""
    rng = np.random.default_rng(0)
    people = rng.normal(20, 1, (30, 300))
    X = np.exp2(np.vstack([people, people + 1]) + rng.normal(0, 0.25, (60, 300)))
    X[rng.random(X.shape) < 0.1] = np.nan
    result = dcltool.evaluate(table(X, label=list("ab") * 30), label="label")
    (check,) = (c for c in result.summary["checks"] if c["name"] == "duplicates")
    assert sorted(check["sets"]) == [[f"s{i:03}", f"s{i + 30:03}"] for i in range(30)]
    folds = result.predictions.query("repeat == 1")["fold"].to_numpy()
    assert (folds[:30] == folds[30:]).all() and result.metrics["bsr"]["value"] < 0.75


def test_real_confounding_is_named(real):
    _, checks = run(dcltool.read(real("covid_cohort1")))
    assert warned(checks) == ["missingness"] and checks["missingness"]["patterns"] == 7
    _, checks = run(dcltool.read(real("bladder")), repeats=1)
    assert warned(checks) == ["batch"]
