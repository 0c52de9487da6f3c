"""What only a time to an event has: its columns, its horizons, and its clinical baseline."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from cohorts import ROLES, graded
from numpy.testing import assert_allclose
from scipy.stats import binomtest

import dcltool
from dcltool.engine.survival.curves import KaplanMeier

SURVIVAL = ROLES["survival"]


def coded(name, no, yes):
    adata = graded("survival")
    adata.obs[name] = np.where(adata.obs.pop("event"), yes, no)
    return adata


@pytest.fixture(scope="module")
def weights():
    return dcltool.fit(graded("survival"), **SURVIVAL).formula["weight"]


@pytest.mark.parametrize(
    ("name", "no", "yes"),
    [
        *(("status", 0.0, 1.0), ("died", False, True), ("relapse", "No", "YES")),
        *(("vital_status", "Alive", "Dead"), ("OS_STATUS", "0:LIVING", "1:DECEASED")),
        *(("censoring", "censored", "event"), ("status", "0.0", "1.0")),
    ],
)
def test_a_clear_event_column_is_read(name, no, yes, weights):
    model = dcltool.fit(coded(name, no, yes), time="time", event=name)
    assert_allclose(model.formula["weight"], weights)


@pytest.mark.parametrize(
    ("name", "no", "yes"),
    [
        *(("status", 1, 2), ("status", 2, 1), ("censored", 1, 0), ("CNSR", 1, 0)),
        *(("no_event", 1, 0), ("NED", 1, 0), ("ongoing", 1, 0), ("in_remission", "Yes", "No")),
        *(("alive", "yes", "no"), ("status", "A", "D"), ("state", "in remission", "came back")),
    ],
)
def test_an_unclear_one_is_refused_and_the_advice_works(name, no, yes, weights, cli):
    dcltool.write(coded(name, no, yes), "in.h5ad")
    said = " ".join(cli(f"fit in.h5ad --time time --event {name} -o m", ok=False).output.split())
    assert "unclear" in said and f"--event {shlex.quote(f'{name}={yes}')}" in said
    model = dcltool.fit(coded(name, no, yes), time="time", event=f"{name}={yes}")
    assert_allclose(model.formula["weight"], weights)


@pytest.mark.parametrize(
    ("column", "values", "cause"),
    [
        ("time", [-2.5], "negative for 1 sample"),
        ("time", ["2021-03-04"], "must hold numbers.*From dates"),
        ("time", [9999] * 3, "code for a missing value"),
        ("event", [2], "unclear"),
        ("event", [0] * 50, r"too few events.* of 60 had one"),
    ],
)
def test_refusals(column, values, cause):
    adata = graded("survival")
    adata.obs[column] = [*values, *adata.obs[column][len(values) :]]
    with pytest.raises(dcltool.DclError, match=cause):
        dcltool.evaluate(adata, **SURVIVAL)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"time": "time"}, "takes two columns"),
        ({"event": "event", "outcome": "time"}, "takes two columns"),
        (SURVIVAL | {"label": "event"}, "each say what to predict"),
        (SURVIVAL | {"event": "event=7"}, "Unknown value of 'event'"),
        (SURVIVAL | {"horizons": "1,x"}, "times above 0"),
        (SURVIVAL | {"include": "event"}, "is the outcome"),
        (SURVIVAL | {"include": "months"}, "gives 'time' away"),
        (SURVIVAL | {"classifier": "cox", "folds": 2}, "fewer features than events"),
    ],
)
def test_wrong_options(options, cause):
    adata = graded("survival")
    adata.obs["months"] = 12 * adata.obs["time"]
    with pytest.raises(dcltool.DclError, match=cause):
        dcltool.evaluate(adata, **options)


def test_a_new_time_needs_its_own_event():
    dcltool.preprocess(adata := graded("survival"), **SURVIVAL)
    adata.obs["pfs"] = adata.obs["time"] / 2
    with pytest.raises(dcltool.DclError, match="Give both"):
        dcltool.evaluate(adata, time="pfs")


def test_gaps_are_left_out_and_no_censoring_is_needed():
    adata = graded("survival")
    adata.obs["event"] = ["NA", "", *["1"] * 58]
    adata.obs.iloc[2, 0] = np.nan
    result = dcltool.evaluate(adata, **SURVIVAL, repeats=1)
    assert result.summary["input"]["left_out"] == {"with no time": 1, "with no event status": 2}
    assert result.metrics["c_index"]["value"] > 0.6


@pytest.mark.parametrize("recipe", [{}, {"selector": "forward", "classifier": "robust-ridge"}])
def test_predicted_survival_comes_true_in_new_patients(recipe):
    model = dcltool.fit(graded("survival", subjects=400), **SURVIVAL, horizons=[0.5, 2], **recipe)
    rows = dcltool.predict(model, new := graded("survival", 1, subjects=4000))
    y = dcltool.survival_y(new.obs["time"], new.obs["event"])
    for _, group in rows.groupby("risk_group"):
        seen = KaplanMeier.of(y[group.index]).survival([0.5, 2])
        assert_allclose(group[["survival_at_0.5", "survival_at_2"]].mean(), seen, atol=0.07)
        assert 0.27 < len(group) / 4000 < 0.40


def test_a_model_of_noise_claims_little():
    model = dcltool.fit(
        graded("survival", signal=0, features=500), **SURVIVAL, selector="univariate"
    )
    rows = dcltool.predict(model, graded("survival", 1, signal=0, features=500))
    assert rows.filter(like="survival_at").std().max() < 0.1


def test_a_horizon_beyond_the_follow_up_is_not_scored(tmp_path):
    result = dcltool.evaluate(graded("survival"), **SURVIVAL, horizons="0.5,900", repeats=1)
    assert "auc_at_0.5" in result.metrics and "auc_at_900" not in result.metrics
    assert "No score at time 900" in repr(result)
    result.write(tmp_path)


def aged(own_markers):
    """Age sets the risk, and three features follow the age."""
    adata, rng = graded("survival", subjects=300), np.random.default_rng(5)
    known = adata.X[:, : 1 if own_markers else 3].sum(axis=1)
    adata.obs["Age (years)"] = (60 + 5 * (known - known.mean())).round(1)
    adata.obs["sex"] = rng.choice(["f", "m"], 300)
    adata.obs["age_at_death"] = adata.obs["Age (years)"] + adata.obs["time"]
    return adata


@pytest.mark.parametrize("options", [{}, {"include": "Age (years),sex"}])
def test_the_verdict_is_about_what_the_panel_adds(options):
    copying, adding = (
        dcltool.discover(aged(own), **SURVIVAL, permutations=0, **options) for own in (0, 1)
    )
    assert copying.metrics["covariates"]["columns"] == ["Age (years)", "sex"]
    assert re.search(
        "but the measurements are not shown to add", copying.summary["verdict"]["headline"]
    )
    assert copying.model.doubts and not adding.model.doubts
    assert (
        adding.summary["verdict"]["headline"]
        == "Better than chance, and adds to the clinical columns"
    )


def test_the_comparison_can_be_declined():
    result = dcltool.evaluate(aged(False), **SURVIVAL, covariates="none")
    assert result.summary["verdict"]["headline"] == "Better than chance"


def test_import_takes_the_outcome_out_of_a_table(cli):
    adata = graded("survival")
    pd.concat([adata.obs[["time", "event"]] + [0, 1], adata.to_df()], axis=1).to_csv("t.csv")
    assert (
        "event column" in cli("import t.csv --time time --event event -o in.h5ad", ok=False).output
    )
    cli("import t.csv --time time --event event=2 -o in.h5ad")
    imported = dcltool.read("in.h5ad")
    assert list(imported.var_names) == list(adata.var_names)
    assert_allclose(
        *(m.formula["weight"] for m in (dcltool.fit(imported), dcltool.fit(adata, **SURVIVAL)))
    )


def test_the_advice_for_a_code_among_the_times_works(cli):
    adata = graded("survival")
    adata.obs.iloc[:3, 0] = 999
    dcltool.write(adata, "in.h5ad")
    said = " ".join(cli("fit in.h5ad --time time --event event -o m", ok=False).output.split())
    cli("import in.h5ad", re.search(r"with (--time .*--missing=999)", said)[1], "-o new.h5ad")
    assert dcltool.fit(dcltool.read("new.h5ad")).header["samples"] == 57


def test_the_summary_says_how_the_events_were_read():
    adata = coded("status", "Alive", "Dead")
    adata.obs.iloc[:4, -1] = "DOD"
    result = dcltool.evaluate(adata, time="time", event="status=dead", repeats=1)
    assert "'Dead' means an event, and 'Alive', 'DOD' none" in repr(result)


def test_other_units_of_time_are_noticed():
    train, local = graded("survival"), graded("survival", 1)
    local.obs["time"] *= 12
    with pytest.raises(dcltool.DclError, match="other units"):
        dcltool.calibrate(dcltool.fit(train, **SURVIVAL), local, **SURVIVAL)
    assert "other units" in " ".join(
        dcltool.evaluate(train, test=local, **SURVIVAL).summary["notes"]
    )


def test_no_event_in_a_few_patients_is_no_certainty():
    curve = KaplanMeier.of(dcltool.survival_y(np.arange(27) + 5, np.ones(27)))
    assert_allclose(curve.interval(2), binomtest(27, 27).proportion_ci())


def test_predict_scores_by_the_coding_that_the_file_remembers():
    model, new = dcltool.fit(graded("survival"), **SURVIVAL), graded("survival", 1)
    new.obs["event"] += 1
    rows = dcltool.predict(model, new)
    assert "import_data" in dcltool.describe_predictions(model, new, rows)
    dcltool.preprocess(new, time="time", event="event=2")
    assert "the C-index is" in dcltool.describe_predictions(model, new, rows)
