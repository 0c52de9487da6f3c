"""The checks that lead a report."""

import numpy as np
import pandas as pd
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
    assert {check["status"] for check in checks.values()} <= {"ok", "note"}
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


@pytest.mark.parametrize(("people", "repeats", "spread"), [(12, 9, 0.05), (30, 2, 0.6)])
def test_many_replicates_and_noisy_ones_are_found(people, repeats, spread):
    rng, who = np.random.default_rng(0), np.repeat(np.arange(people), repeats)
    X = rng.normal(size=(people, 500))[who] + rng.normal(0, spread, (len(who), 500))
    assert run(table(X, label=who % 2))[0]["input"]["subjects"] == people


def tight_classes(rng):
    return rng.normal(size=(4, 1000))[np.arange(16) % 4] + rng.normal(0, 0.1, (16, 1000))


@pytest.mark.parametrize("values", [tight_classes, lambda rng: rng.random((100, 400)) < 0.03])
def test_strangers_are_not_taken_for_twins(values):
    X = values(np.random.default_rng(0))
    assert run(table(X * 1.0, label=np.arange(len(X)) % 4))[0]["input"]["subjects"] == len(X)


def test_a_test_cohort_with_a_remeasured_sample_is_refused():
    training, test = noise(0, visits=1), noise(1, visits=1)
    test.obs_names = "new-" + test.obs_names
    assert run(training, test=test)[0]["test"]["samples"] == 40
    test.X[3] = training.X[5] + np.random.default_rng(0).normal(0, 0.5, 300)
    with pytest.raises(dcltool.DclError, match=r"or nearly, under the names 'new-s003'\."):
        run(training, test=test)


def test_other_copies_of_the_label():
    adata, rng = noise(0), np.random.default_rng(0)
    copy = (adata.obs["label"] == "a").to_numpy() * 1.0
    adata.X[:, 0], adata.X[:, 1] = copy + rng.normal(0, 0.15, 120), rng.integers(2, size=120)
    assert run(adata)[1]["label_copy"]["features"] == ["f0000"]
    adata.X[:, 0] = np.where(np.arange(120) % 30, copy, np.nan)
    assert run(adata)[1]["label_copy"]["features"] == ["f0000"]
    adata.obs["label"] = adata.X[:, 0] = rng.uniform(0, 10, 120)
    assert run(adata, bins="0,5,10")[1]["label_copy"]["features"] == ["f0000"]


def test_a_few_on_off_features_among_thousands():
    adata = noise(0, 60, 1, 5000)
    adata.X[np.random.default_rng(0).random(adata.shape) < 0.2] = np.nan
    adata.X[(adata.obs["label"] == "a").to_numpy(), 1:4] = np.nan
    assert run(adata)[1]["missingness"]["status"] == "note"


def test_classes_that_were_measured_in_different_months():
    adata = noise(0, 60, 1)
    months = np.where(adata.obs["label"] == "a", "Jan", "Jun")
    adata.obs["Run date"] = [f"{i % 28 + 1} {month} 2024" for i, month in enumerate(months)]
    assert warned(run(adata)[1]) == ["batch"]


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        *(("run_date", each) for each in ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y-%m-%d")),
        *(("date", each) for each in ("%d-%m-%Y %H:%M", "%d%m%Y", "%Y%m%d", "%d-%b-%y")),
        ("Datum", "%d.%m.%Y"),
        ("acquired", "%B %d, %Y"),
    ],
)
@pytest.mark.parametrize("first", ["2024-03-01", "2023-12-17"])
def test_dates_in_any_spelling(name, spelling, first):
    adata = noise(0, 30, 1, 12)
    days = np.argsort(np.argsort(adata.obs["label"].to_numpy(), kind="stable"))
    dates = pd.Timestamp(first) + pd.to_timedelta(days * 1.4, "D")
    adata.obs[name] = dates.strftime(spelling)
    assert warned(run(adata, repeats=1)[1]) == ["batch"]
    adata.obs[name] = dates[np.random.default_rng(1).permutation(30)].strftime(spelling)
    assert run(adata, repeats=1)[1]["batch"]["status"] == "ok"


def test_dates_that_read_both_ways_and_numbered_runs():
    adata = noise(0, 36, 1, 12)
    order = np.argsort(np.argsort(adata.obs["label"].to_numpy(), kind="stable"))
    for values in ("{1:02}/{0:02}/2024", "{0:02}/{1:02}/2024", "inj_{2}"):
        adata.obs["run"] = [values.format(i // 6 + 1, i % 6 + 1, i) for i in order]
        assert warned(run(adata, repeats=1)[1]) == ["batch"]


@pytest.mark.parametrize(
    "spell",
    [
        lambda i, date: date.strftime("%Y-%m-%d" if i % 3 else "%d/%m/%Y"),
        lambda i, date: date.strftime("%d.%m.%Y") if i % 5 else "unknown",
        lambda i, date: int(date.strftime("%Y%m%d")),
        lambda i, date: date.strftime("%b-%y"),
    ],
)
def test_untidy_dates_under_any_name(spell):
    adata = noise(0, 60, 1, 12)
    days = np.argsort(np.argsort(adata.obs["label"].to_numpy(), kind="stable"))
    dates = pd.Timestamp("2023-03-01") + pd.to_timedelta(days * 17, "D")
    adata.obs["drawn"] = [spell(*each) for each in enumerate(dates)]
    assert warned(run(adata, repeats=1)[1]) == ["batch"]


@pytest.mark.parametrize(("name", "batch"), [("Testing lab", 1), ("lab_id", 1), ("lab_crp", 0)])
def test_a_laboratory_value_is_no_batch(name, batch):
    adata = noise(0, 40, 1, 12)
    adata.obs[name] = 1 + (adata.obs["label"] == "a")
    assert warned(run(adata, repeats=1)[1]) == ["batch"] * batch


def test_dates_in_the_samples_names():
    adata = noise(0, 30, 1, 12)
    days = np.argsort(np.argsort(adata.obs["label"].to_numpy(), kind="stable"))
    dates = pd.Timestamp("2024-03-02") + pd.to_timedelta(days * 2, "D")
    for spelling, expected in (("%d/%m/%Y", 1), ("%Y-%m-%d_plasma", 1), ("%y-%m-%d", 0)):
        adata.obs_names = dates.strftime(spelling)
        assert warned(run(adata, repeats=1)[1]) == ["batch"] * expected


def test_the_case_of_day_first_dates(case):
    summary = dcltool.discover(dcltool.read(case("dayfirst.csv")), label="label").summary
    assert summary["verdict"]["headline"] == "Better than chance, but perhaps for the wrong reason"


@pytest.mark.parametrize("fill", [np.nanmin, np.nanmedian, lambda X, axis: 0, lambda X, axis: -50])
def test_gaps_that_were_filled_in_before(fill):
    adata = noise(0, 60, 1, 40)
    cases = (adata.obs["label"] == "a").to_numpy()
    adata.X[(np.random.default_rng(0).random(adata.shape) < 0.3) & cases[:, None]] = np.nan
    adata.X = np.where(np.isnan(adata.X), fill(adata.X, axis=0), adata.X)
    assert "missingness" in warned(run(adata)[1])
