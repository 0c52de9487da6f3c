from dataclasses import replace

import numpy as np
import pytest
from cohorts import noise, table
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from scipy.stats import binomtest
from sklearn import metrics as reference

import dcltool
from dcltool.engine.classes.metrics import weighted_auc
from dcltool.methods.evaluators.rates import SuccessRates
from dcltool.methods.evaluators.roc import ROC
from dcltool.plugin.held_out import HeldOut


def mean_over_repeats(predictions, metric):
    return np.mean([metric(rows) for _, rows in predictions.groupby("repeat")], axis=0)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("classifier", ["logistic", "knn"])
def test_metrics_match_scikit_learn(classes, classifier):
    adata = dcltool.example("simulated", classes=classes, subjects=31, features=50, effect=0.7)
    result = dcltool.evaluate(adata[3:], label="label", classifier=classifier)
    names, found = result.summary["classes"], result.metrics

    def expect(metric):
        return pytest.approx(mean_over_repeats(result.predictions, metric))

    def auc(rows):
        if classes == 2:
            return reference.roc_auc_score(rows.label == "case", rows.score_case)
        scores = rows[[f"score_{name}" for name in names]]
        return reference.roc_auc_score(rows.label, scores, multi_class="ovr")

    assert 0.4 < found["bsr"]["value"] < 0.95
    assert found["bsr"]["chance"] == 1 / classes
    assert found["bsr"]["value"] == expect(
        lambda rows: reference.balanced_accuracy_score(rows.label, rows.predicted)
    )
    assert [found["bsr"]["per_class"][name]["value"] for name in names] == expect(
        lambda rows: reference.recall_score(rows.label, rows.predicted, average=None)
    )
    assert np.array(found["confusion"]["shares"]) == expect(
        lambda rows: reference.confusion_matrix(rows.label, rows.predicted, normalize="true")
    )
    assert found["auc"]["value"] == expect(auc)
    for name, curve in found["roc"]["tpr"].items():
        area = np.trapezoid(curve, found["roc"]["fpr"])
        assert area == pytest.approx(found["auc"]["per_class"][name]["value"], abs=0.005)


@pytest.mark.parametrize(("named", "positive"), [(None, "case"), ("control", "control")])
def test_the_four_rates_follow_the_positive_class(named, positive):
    adata = dcltool.example("simulated", subjects=30, features=50, effect=0.5)
    result = dcltool.evaluate(adata, label="label", positive=named)
    truth, called = (result.predictions[c] == positive for c in ("label", "predicted"))
    expected = reference.confusion_matrix(truth, called, normalize="true").ravel()
    assert result.summary["positive"] == positive and expected[0] != expected[3]
    assert_allclose([result.metrics[k]["value"] for k in ("tnr", "fpr", "fnr", "tpr")], expected)


@given(st.integers(0, 10_000))
def test_weighted_auc_matches_scikit_learn_with_ties(seed):
    rng = np.random.default_rng(seed)
    scores, target, weights = rng.integers(5, size=20), np.arange(20) < 7, rng.random((2, 20))
    expected = [reference.roc_auc_score(target, scores, sample_weight=w) for w in weights]
    assert_allclose(weighted_auc(scores, target, np.zeros(20), weights), expected)


def held_out(y, predicted, subjects):
    scores = np.eye(2)[predicted][None]
    ones = np.ones((1, len(y)), dtype=int)
    return HeldOut(
        ["a", "b"], 1, y, subjects, ones, predicted[None], scores, scores, ones[0], "", 0
    )


@pytest.mark.parametrize(("right", "total"), [(5, 5), (0, 8), (7, 10), (45, 50)])
@pytest.mark.parametrize("visits", [1, 6])
def test_a_rates_interval_is_clopper_pearson_on_subjects(right, total, visits):
    y, predicted = np.r_[[1] * total, 0, 0], (np.arange(total + 2) < right) * 1
    samples = (np.repeat(values, visits) for values in (y, predicted, np.arange(len(y))))
    found = SuccessRates().evaluate(held_out(*samples))["tpr"]["ci"]
    assert_allclose(found, binomtest(right, total).proportion_ci(method="exact"), atol=0.025)


@pytest.mark.parametrize("subjects", [4, 20, 400])
def test_a_perfect_score_has_an_interval(subjects):
    y = np.arange(subjects) % 2
    perfect = held_out(y, y, np.arange(subjects))
    for metric in SuccessRates().evaluate(perfect)["bsr"], ROC().evaluate(perfect)["auc"]:
        assert metric["value"] == metric["ci"][1] == 1
        assert metric["ci"][0] == pytest.approx(0.025 ** (1 / subjects), rel=0.06)
        assert metric["ci"][0] < 1


def test_leave_one_out_does_not_bias_the_auc():
    ours, pooled = [], []
    for seed in range(25):
        result = dcltool.evaluate(noise(seed, 10, 1, 2000), label="label", cv="loso")
        ours.append(result.metrics["auc"]["value"])
        rows, matched = result.predictions, result.auc_scores
        pooled.append(reference.roc_auc_score(rows.label == "b", rows.score_b))
        assert ours[-1] == pytest.approx(
            reference.roc_auc_score(rows.label == "b", matched.score_b)
        )
    assert np.mean(pooled) < 0.2
    assert np.mean(ours) == pytest.approx(0.5, abs=0.12)


def test_leave_one_batch_out_compares_samples_within_a_batch():
    label = ["a"] * 12 + ["b"] * 4 + ["a"] * 4 + ["b"] * 12
    X = np.random.default_rng(0).normal(size=(32, 500))
    adata = table(X, label=label, run=np.repeat([1, 2], 16))
    result = dcltool.evaluate(adata, label="label", batch="run", cv="batch")
    rows = result.predictions
    within = [reference.roc_auc_score(r.label == "b", r.score_b) for _, r in rows.groupby("fold")]
    assert result.metrics["auc"]["value"] == pytest.approx(np.mean(within))
    assert reference.roc_auc_score(rows.label == "b", rows.score_b) < np.mean(within) - 0.1


def test_intervals_for_subjects_in_both_classes_hold_chance_on_noise_but_not_on_signal():
    y, subjects, rng = np.tile([0, 1], 54), np.repeat(np.arange(9), 12), np.random.default_rng(0)

    def low(accuracy):
        predicted = np.where(rng.random(108) < accuracy, y, 1 - y)
        return SuccessRates().evaluate(replace(held_out(y, predicted, subjects), dependence=2))[
            "bsr"
        ]["ci"][0]

    assert np.mean([low(0.5) > 0.5 for _ in range(60)]) <= 0.05
    assert 0.55 < low(0.9) < 0.8
