"""Predictive values, the decision curve, the ROC curve's band, and the allowance in intervals."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import precision_score, roc_curve

import dcltool
from dcltool.engine.classes.metrics import AUC, BSR, ROC_GRID, roc_band
from dcltool.engine.classes.target import Classes


@pytest.fixture(scope="module")
def uneven():
    adata = dcltool.example("simulated", subjects=120, visits=1, features=50, effect=0.6)
    return adata[(adata.obs["label"] == "control") | (np.arange(120) % 2 == 0)].copy()


@pytest.mark.parametrize("prevalence", [None, 0.02])
def test_predictive_values_and_net_benefit_are_those_of_reweighted_patients(uneven, prevalence):
    result = dcltool.evaluate(uneven, label="label", prevalence=prevalence)
    found, table = result.metrics["clinical_use"], result.predictions
    case, called = table["label"] == "case", table["predicted"] == "case"
    share = prevalence or case.mean()
    weights = np.where(case, share / case.sum(), (1 - share) / (~case).sum())
    assert found["prevalence"] == pytest.approx(share)
    for name, side in (("ppv", True), ("npv", False)):
        expected = precision_score(case, called, pos_label=side, sample_weight=weights)
        assert found[name]["value"] == pytest.approx(expected)
        assert found[name]["ci"][0] < expected < found[name]["ci"][1]

    score = table["score_case"]
    risk, curve = (
        share * score / (share * score + (1 - share) * (1 - score)),
        found["decision_curve"],
    )
    for threshold, model, everyone in zip(*curve.values(), strict=True):
        gains = weights * np.where(case, 1, -threshold / (1 - threshold))
        assert_allclose([model, everyone], [gains[risk >= threshold].sum(), gains.sum()], atol=1e-9)


def test_no_false_alarm_among_few_controls_promises_little_in_screening(cohort):
    found = dcltool.evaluate(cohort, label="label", selector="anova", n_features=8, prevalence=0.01)
    assert found.metrics["tnr"]["value"] == found.metrics["clinical_use"]["ppv"]["value"] == 1
    assert found.metrics["clinical_use"]["ppv"]["ci"][0] < 0.05


def test_a_prevalence_needs_a_known_class_to_detect(cohort):
    with pytest.raises(dcltool.DclError, match="needs two classes"):
        dcltool.evaluate(dcltool.example("iris"), label="label", prevalence=0.1)
    cohort.obs["label"] = cohort.obs["label"].cat.rename_categories(["T1", "T2"])
    with pytest.raises(dcltool.DclError, match="needs the class to detect"):
        dcltool.evaluate(cohort, label="label", prevalence=0.1)


def held_out(seed, shift=1.2, people=100):
    y = np.arange(people) % 2
    score = np.random.default_rng(seed).normal(size=people) + shift * (y - 0.5)
    scores = np.column_stack([-score, score])[None]
    target = Classes(y, "label", ["a", "b"], positive=1)
    return target.held_out(np.arange(people), 0, (score > 0)[None] * 1, ranking_scores=scores)


def test_the_band_holds_the_true_curve():
    true, covered, widths = stats.norm.cdf(1.2 + stats.norm.ppf(ROC_GRID)), [], []
    for seed in range(40):
        low, high = roc_band(held := held_out(seed), 1).values()
        covered.append(((low <= true) & (true <= high))[[20, 60, 100]])
        widths.append(high[60] - low[60])
    assert np.mean(covered) > 0.9 and np.mean(widths) < 0.45
    own = np.interp(0.31, *roc_curve(held.y, held.ranking_scores[0, :, 1])[:2])
    assert low[62] < own < high[62]


@pytest.mark.parametrize("metric", [BSR, AUC])
def test_the_allowance_for_smaller_folds_makes_no_signal_of_noise(metric):
    for seed in range(30):
        held = held_out(seed, shift=seed / 20)
        plain = metric.estimate(held)
        steady, unsettled = (
            metric.estimate(replace(held, shortfall=0.2, sizes=each)) for each in ((5, 5), (2, 9))
        )
        assert plain["value"] == unsettled["value"] >= unsettled["ci"][0]
        assert plain["ci"][1] < steady["ci"][1] < unsettled["ci"][1] <= 1
        assert metric.beats(unsettled, 0.5) <= metric.beats(plain, 0.5)
