"""Cox fits, concordance and curves against R's survival, on times that are mostly ties."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import ROLES, graded, table
from numpy.testing import assert_allclose
from sklearn.metrics import brier_score_loss, roc_auc_score
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import SurvfuncRight

import dcltool
from dcltool.engine.ordered.response import Response
from dcltool.engine.survival.cox import hazard_ratio
from dcltool.engine.survival.curves import KaplanMeier, known_at
from dcltool.engine.survival.metrics import C_INDEX, auc_at, brier_at
from dcltool.engine.survival.target import Survival

EXACT = {"rtol": 0, "atol": 1e-6}


def tied(seed, size=150):
    rng = np.random.default_rng(seed)
    d = pd.DataFrame(rng.normal(size=(size, 3)) * [1, 5, 0.2] + [0, 60, 1], columns=[*"abc"])
    time, lost = rng.exponential(5 * np.exp(-0.8 * d["a"])), rng.uniform(0, 12, size)
    d["time"], d["event"] = np.minimum(time, lost).round(), 1 * (time < lost)
    return d.assign(
        risk=d["a"].round(1), site=rng.integers(3, size=size), w=rng.gamma(2, size=size)
    )


@pytest.fixture(scope="module", params=[0, 1])
def both(request, tmp_path_factory):
    present = shutil.which("Rscript") and ["Rscript", "-e", "library(survival); library(jsonlite)"]
    if not present or subprocess.run(present, capture_output=True).returncode:
        pytest.skip("R with survival and jsonlite is absent; run scripts/setup-r")
    (d := tied(request.param)).to_csv(path := tmp_path_factory.mktemp("r") / "d.csv")
    script = Path(__file__).with_name("survival_reference.R")
    said = subprocess.run(["Rscript", script, path], capture_output=True, text=True, check=True)
    return d, dcltool.survival_y(d["time"], d["event"]), json.loads(said.stdout)


def test_cox_coefficients(both):
    d, y, r = both
    X, each = d[[*"abc"]].to_numpy(), np.arange(len(d))
    assert_allclose(dcltool.Cox().fit(X, y).coef_, r["coef"], **EXACT)
    assert_allclose(dcltool.Cox().fit(X, y, d["site"].to_numpy()).coef_, r["apart"], **EXACT)
    assert_allclose(dcltool.Ridge(penalty=0.4).fit(X, y).coef_, r["ridge"], **EXACT)
    assert_allclose(hazard_ratio(y, X, each, 0 * each)[:, 1:], r["ends"], rtol=1e-5)
    assert_allclose(Response(y).residuals, r["martingale"], **EXACT)


def test_the_formula_of_cox_has_the_coefficients_of_coxph(both):
    d, _, r = both
    adata = table(d[[*"abc"]].to_numpy(), time=d["time"].to_numpy(), event=d["event"].to_numpy())
    model = dcltool.fit(adata, **ROLES["survival"], classifier="cox")
    assert_allclose(model.formula["weight"][1:], r["coef"], **EXACT)


def test_concordance(both):
    d, y, r = both
    held = Survival(y, "time").held_out(np.arange(len(d)), 0, d["risk"].to_numpy()[None])
    assert_allclose(C_INDEX.value(held), r["concordance"], **EXACT)
    assert_allclose(C_INDEX.weighted(held, 0, d["w"].to_numpy()[None]), r["weighted"], **EXACT)


def test_kaplan_meier(both):
    _, y, r = both
    curve, times = KaplanMeier.of(y), [1, 3, 4.5, 7]
    assert_allclose(curve.survival(times), r["survival"], **EXACT)
    assert_allclose(curve.interval(times), [r["low"], r["high"]], **EXACT)
    assert curve.remaining(times).tolist() == r["at_risk"]
    followed = Survival(y, "time").describe(np.arange(len(y)))["median_follow_up"]
    assert followed == pytest.approx(r["follow_up"][0], abs=0.011)


def test_the_auc_and_brier_score_at_a_horizon(both):
    d, y, r = both
    risk, case = d["risk"].to_numpy(), y["event"] & (y["time"] <= 4.5)
    scores = np.column_stack([risk, np.exp(-0.7 * np.exp(risk))])[None]
    held = Survival(y, "time").held_out(np.arange(len(d)), 0, risk[None], scores=scores)
    assert_allclose(known_at(y, 4.5), r["known"], **EXACT)
    assert_allclose(auc_at(4.5).value(held), roc_auc_score(case, risk, sample_weight=r["known"]))
    expected = brier_score_loss(~case, scores[0, :, 1], sample_weight=r["known"])
    assert_allclose(brier_at(4.5, 1).value(held), expected)


@pytest.mark.parametrize("ratio", [1, 0.5])
def test_the_elastic_net_is_at_the_optimum_of_another_librarys_likelihood(ratio):
    d, rng = tied(2), np.random.default_rng(0)
    X = np.column_stack([d["a"], d["a"] + rng.normal(size=len(d)), rng.normal(size=(len(d), 20))])
    y = dcltool.survival_y(d["time"], d["event"])
    w = dcltool.ElasticNetRegressor(penalty=0.08, l1_ratio=ratio).fit(X, y).coef_
    pull = (
        PHReg(d["time"] + 1, X, d["event"], ties="efron").score(w) / len(d) - 0.08 * (1 - ratio) * w
    )
    assert 0 < np.count_nonzero(w) < 20 and np.abs(pull).max() < 0.0801 * ratio
    assert_allclose(pull[w != 0], 0.08 * ratio * np.sign(w[w != 0]), rtol=2e-3)


def test_the_reported_curves_and_ratios_are_those_of_the_table():
    result = dcltool.evaluate(graded("survival", subjects=150), **ROLES["survival"], repeats=1)
    rows = result.predictions
    for name, own in result.metrics["risk_groups"].items():
        group, curve = rows[rows["risk_group"] == name], own["curve"]
        theirs = SurvfuncRight(group["time"], group["event"])
        assert 35 < own["subjects"] == len(group) < 65
        assert_allclose(
            np.interp(theirs.surv_times, curve["time"], curve["survival"]), theirs.surv_prob
        )
    terms = 1.0 * pd.get_dummies(rows["risk_group"])[["middle", "high"]]
    ratios = np.exp(PHReg(rows["time"], terms, rows["event"], ties="efron").fit().params)
    found = [result.metrics["hazard_ratios"][name]["value"] for name in terms]
    assert_allclose(found, ratios, rtol=1e-5)
