"""Time of exposure: bins, early against late, and the two protocols across studies."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import table
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import dcltool

TIMES = {"label": "hours", "bins": "0,10,20,30,40"}


def study(seed, sign=1, subjects=8):
    """The first three features rise with the hours, or fall if `sign` is negative."""
    rng = np.random.default_rng(seed)
    hours, who = np.tile([0, 5, 10, 20, 25, 40], subjects), np.repeat(np.arange(subjects), 6)
    X = rng.normal(size=(len(who), 30))
    X[:, :3] += sign * (hours[:, None] - 20) / 5
    adata = table(X, hours=hours, subject=[f"study{seed}-{i}" for i in who])
    adata.obs_names = f"study{seed}-" + adata.obs_names
    return adata


@pytest.mark.parametrize("classifier", ["logistic", "svm"])
def test_early_against_late_comes_from_the_binned_predictions(cli, classifier):
    study(0).write_h5ad("in.h5ad")
    options = f"--label hours --bins 0,10,20,30,40 --cut 20 --cv loso --classifier {classifier}"
    stdout = cli("evaluate in.h5ad --permutations 9 -o out", options).stdout
    found = json.loads(Path("out/metrics.json").read_text())
    rows, phases = pd.read_csv("out/predictions.tsv", sep="\t"), found["metrics"]["early_late"]
    truth, called = (rows[c].isin(["(20,30]", "(30,40]"]) for c in ("label", "predicted"))
    assert phases["value"] == pytest.approx(balanced_accuracy_score(truth, called))
    assert found["metrics"]["bsr"]["value"] < phases["value"] < 1 and phases["p_value"] == 0.1
    assert (rows["predicted_phase"] == "late").equals(called)
    assert found["input"]["left_out"] == {"outside the bins": 8} and "early against late" in stdout
    if classifier == "logistic":
        late = rows["score_(20,30]"] + rows["score_(30,40]"]
        assert phases["auc"]["value"] == pytest.approx(roc_auc_score(truth, late))


@pytest.mark.parametrize(("cut", "phrase"), [(15, "10, 20, 30"), (40, "inner edges")])
def test_the_cut_must_be_an_edge(cut, phrase):
    with pytest.raises(dcltool.DclError, match=phrase):
        dcltool.evaluate(study(0), cut=cut, **TIMES)


def test_retraining_differs_from_a_frozen_model_and_says_which_ran():
    settings = {"selector": "anova", "n_features": 3, "cut": 20, **TIMES}
    frozen, retrained = (
        dcltool.evaluate(study(0), test=study(1, sign=-1), retrain=retrain, **settings)
        for retrain in (False, True)
    )
    assert (
        frozen.metrics["early_late"]["value"] < 0.3 < 0.7 < retrained.metrics["early_late"]["value"]
    )
    assert frozen.summary["validation"]["protocol"] == "frozen-model" and "One frozen" in repr(
        frozen
    )
    validation = retrained.summary["validation"]
    assert (validation["protocol"], validation["scheme"]) == ("carried-features", "loso")
    assert validation["carried_features"] == ["f0000", "f0001", "f0002"]
    assert "not a frozen model" in " ".join(repr(retrained).split())


def test_retraining_is_leave_one_subject_out_on_features_that_the_test_study_never_chose():
    first, second = study(0), study(1)[:, ::-1].copy()
    second.X[:, :5] += second.obs[["hours"]].to_numpy()  # Better markers, in this study only.
    dcltool.select(first, "svm-rfe", n_features=4, **TIMES)
    found = dcltool.evaluate(first, test=second, retrain=True)
    panel = first.var_names[first.var["selected"]]
    expected = dcltool.evaluate(second, features=panel, cv="loso", **TIMES)
    assert found.summary["validation"]["carried_features"] == list(panel)
    pd.testing.assert_frame_equal(found.predictions, expected.predictions)


def test_each_pairs_set_is_carried_to_a_study_with_fewer_classes_and_features(monkeypatch):
    first, second = study(0), study(1)
    second = second[second.obs["hours"] != 20, 1:].copy()
    recipe = {"classifier": "svm", "test": second, "retrain": True}
    fit, given = dcltool.LinearSVM.fit, []

    def spy(self, X, y, pair_support=None):
        given.append(pair_support)
        return fit(self, X, y, pair_support)

    monkeypatch.setattr(dcltool.LinearSVM, "fit", spy)
    shared = dcltool.select(first[:, 1:], "ifr-ssvm", repeats=1, copy=True, **TIMES)
    dcltool.evaluate(first, selector="ifr-ssvm", params={"repeats": 1}, **recipe, **TIMES)
    # Of the six pairs of four classes, these three do without the second class.
    expected = shared.varm["pair_support_ifr-ssvm"][shared.var["selected"]][:, [1, 2, 5]].T
    assert len(given) == 8 and all(np.array_equal(sets, expected) for sets in given)


def test_subject_centring_removes_personal_offsets_in_both_studies():
    first, second = study(0), study(1)
    for adata in first, second:
        adata.X += 6 * np.random.default_rng(5).normal(size=(8, 30)).repeat(6, axis=0)
    plain = dcltool.evaluate(first, cv="loso", cut=20, **TIMES)
    dcltool.preprocess(first, correct="center", batch="subject", cut=20, **TIMES)
    for result in (
        dcltool.evaluate(first, cv="loso"),
        dcltool.evaluate(first, test=second),
        dcltool.evaluate(first, test=second, retrain=True, selector="anova", n_features=3),
    ):
        assert result.metrics["early_late"]["value"] > plain.metrics["early_late"]["value"] + 0.1
        assert "Corrected for: subject" in repr(result)


def test_a_remembered_cut_can_be_forgotten():
    adata = dcltool.preprocess(study(0), cut=20, copy=True, **TIMES)
    with pytest.raises(dcltool.DclError, match="cut='none'"):
        dcltool.evaluate(adata, only="hours=5,20")
    assert "early_late" not in dcltool.evaluate(adata, only="hours=5,20", cut="none").metrics


def test_features_without_values_in_the_test_study_are_not_carried():
    second = study(1)
    second.X[:, :2] = np.nan
    settings = {"selector": "anova", "n_features": 3, "retrain": True, **TIMES}
    validation = dcltool.evaluate(study(0), test=second, **settings).summary["validation"]
    assert validation["features_used"] == [3, 3] and "f0000" not in validation["carried_features"]


def test_centring_is_refused_where_nearly_all_batches_hold_one_class_in_either_cohort(cohort):
    test = dcltool.example("simulated", seed=1, features=60)
    test.obs["batch"] = test.obs["label"]
    dcltool.preprocess(cohort, label="label", batch="batch", correct="center")
    with pytest.raises(dcltool.DclError, match="In the test cohort: Every batch"):
        dcltool.evaluate(cohort, test=test)
    cohort.obs.iloc[0, 0] = "case" if cohort.obs["label"].iloc[0] == "control" else "control"
    with pytest.raises(dcltool.DclError, match="Nearly every batch"):
        dcltool.evaluate(cohort, batch="subject")


def test_carried_features_need_only_what_the_second_study_has():
    first, second = (dcltool.example("simulated", seed=s, subjects=24, classes=3) for s in (0, 1))
    first.X[:, 0] = np.linspace(-5, 5, first.n_obs)
    second = second[second.obs["label"] != "control", 1:].copy()
    options = {"selector": "anova", "params": {"log": 2}, "cv": "kfold", "specificity": 0.7}
    result = dcltool.evaluate(first, label="label", test=second, retrain=True, repeats=1, **options)
    assert list(result.metrics["at_specificity"]["per_class"]) == ["type2"]
