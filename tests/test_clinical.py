"""Thresholds, covariates, calibration and paired differences."""

from dataclasses import replace

import numpy as np
import pytest
from cohorts import analysis_of, noise, table
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from scipy.stats import norm
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import dcltool
from dcltool.validation.baseline import Baseline
from dcltool.validation.classes.clinical import AtSpecificity
from dcltool.validation.folds import run_fold
from dcltool.validation.ladder import BySize
from dcltool.validation.protocols import cross_validation


def shifted(size, shift=1.5, features=1, seed=0):
    rng, y = np.random.default_rng(seed), np.arange(size) % 2
    X = rng.normal(size=(size, features))
    X[:, 0] += shift * y
    age = rng.normal(50, 10, size) + 10 * y
    return table(
        X, label=np.array(["control", "case"])[y], age=age, sex=rng.choice(["f", "m"], size)
    )


def test_sensitivity_at_a_specificity_matches_the_normal_model():
    found = dcltool.evaluate(shifted(2000), label="label", specificity=0.9, repeats=1).metrics
    rates = found["at_specificity"]["per_class"]["case"]
    assert rates["specificity"]["value"] == pytest.approx(0.9, abs=0.015)
    assert rates["sensitivity"]["value"] == pytest.approx(norm.sf(norm.ppf(0.9) - 1.5), abs=0.04)


def test_the_threshold_holds_for_a_model_that_overfits():
    """A threshold from the model's own training scores would pass about half of the controls."""
    found = dcltool.evaluate(shifted(120, 0, 500), label="label", specificity=0.9).metrics
    assert found["at_specificity"]["per_class"]["case"]["specificity"]["value"] > 0.8


def test_covariates_alone_match_scikit_learn():
    adata = shifted(200)
    result = dcltool.evaluate(adata, label="label", covariates="age,sex", repeats=1)
    X = np.column_stack([adata.obs["age"], adata.obs["sex"] == "m"])
    y, folds = (adata.obs["label"] == "case").to_numpy(), result.predictions["fold"].to_numpy()
    scores = np.empty(200)
    for held in (folds == fold for fold in range(1, 6)):
        model = make_pipeline(
            StandardScaler(), LogisticRegression(class_weight="balanced", tol=1e-8)
        )
        scores[held] = model.fit(X[~held], y[~held]).predict_proba(X[held])[:, 1]
    found = result.metrics["covariates"]
    assert found["alone"]["auc"]["value"] == pytest.approx(roc_auc_score(y, scores), abs=1e-3)
    gain = found["together"]["auc"]["value"] - found["alone"]["auc"]["value"]
    assert (
        found["added"]["auc"]["value"] == pytest.approx(gain) and found["added"]["auc"]["ci"][0] > 0
    )
    assert "add to what is known from age and sex" in str(result)


def test_a_panel_of_noise_does_not_crowd_out_the_covariates():
    found = dcltool.evaluate(
        shifted(100, 0, 500), label="label", selector="anova", covariates="age"
    )
    assert abs(found.metrics["covariates"]["added"]["auc"]["value"]) < 0.08


def test_a_feature_that_only_measures_age_adds_nothing():
    adata = shifted(200, 0)
    adata.X[:, 0] += adata.obs["age"].to_numpy()
    result = dcltool.evaluate(adata, label="label", covariates=["age"])
    assert result.summary["verdict"][
        "signal"
    ] and "are not shown to add to what is known from age" in str(result)


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ({"covariates": "label"}, "is the label"),
        ({"covariates": "agee"}, "Did you mean 'age'"),
        ({"specificity": 90}, "at most 0.999"),
    ],
)
def test_bad_options(options, phrase):
    with pytest.raises(dcltool.DclError, match=phrase):
        dcltool.evaluate(shifted(20), label="label", **options)


def test_further_measures_see_no_held_out_label_and_no_other_held_out_row():
    adata = noise(0, subjects=24, features=60)
    validation = cross_validation(analysis_of(adata, selector="anova", repeats=1))
    (model,), samples, fold = validation.models, validation.samples, validation.folds[0]
    ages = np.random.default_rng(0).normal(size=(72, 1)).astype(str)

    def answers(samples, ages):
        extras = {"a": AtSpecificity(0.8), "b": Baseline(["age"], ages), "c": BySize([1, 5])}
        return run_fold(model, samples, fold, extras=extras).extras

    X, y, other_ages = samples.X.copy(), samples.target.y.copy(), ages.copy()
    X[fold.test[3:]] *= 50
    y[fold.test], other_ages[fold.test[3:]] = 1 - y[fold.test], "99"
    before, after = (
        answers(samples, ages),
        answers(replace(samples, X=X, outcome=replace(samples.target, y=y)), other_ages),
    )
    for name in before:
        assert_allclose(after[name][:3], before[name][:3], atol=1e-12)
    assert not np.allclose(after["b"][3:], before["b"][3:])


def test_calibration_matches_scikit_learn():
    result = dcltool.evaluate(shifted(600), label="label", repeats=1)
    y, said = result.predictions["label"] == "case", result.predictions["score_case"]
    assert result.metrics["brier"]["value"] == pytest.approx(brier_score_loss(y, said))
    observed, predicted = calibration_curve(y, said, n_bins=5)
    curve = result.metrics["calibration"]
    assert_allclose([curve["observed"], curve["predicted"]], [observed, predicted])
    assert curve["error"] < 0.05
    assert_allclose(said, expit(1.5 * (shifted(600).X[:, 0] - 0.75)), atol=0.12)


def test_margins_get_no_calibration():
    assert "brier" not in dcltool.evaluate(shifted(40), label="label", classifier="svm").metrics


def test_compare_scores_each_recipe_as_evaluate_does(cli, cohort):
    cohort.write_h5ad("in.h5ad")
    recipes = {
        "small": {"selector": "anova", "n_features": 1},
        "svm": {"classifier": "svm"},
        "tuned": {"selector": "anova", "tune": {"n_features": [2, 8]}},
    }
    texts = [
        "name=small,selector=anova,n_features=1",
        "classifier=svm",
        "selector=anova;n_features=2,8;name=tuned",
    ]
    said = cli(
        "compare in.h5ad --label label -o out", *(f"--recipe {text}" for text in texts)
    ).stdout
    assert "optimistic" in said and "discover" in said
    found = dcltool.compare(cohort, texts, label="label", jobs=2)
    scores = found.table.set_index("recipe")["bsr"]
    for name, options in recipes.items():
        alone = dcltool.evaluate(cohort, label="label", **options)
        assert scores[name] == alone.metrics["bsr"]["value"] and f"{scores[name]:.2f}" in said
        own = found.predictions.query("recipe == @name")
        assert_array_equal(own[["fold", "predicted"]], alone.predictions[["fold", "predicted"]])
    assert scores.is_monotonic_decreasing and len(found.differences) == 3
    for row in found.differences.itertuples():
        assert row.bsr == pytest.approx(scores[row.first] - scores[row.second])
        assert row.bsr_low < row.bsr < row.bsr_high


def test_pairing_narrows_the_interval_and_finds_a_real_difference():
    adata = shifted(300, 1, 2)
    adata.X[:, 1] += (adata.obs["label"] == "case").to_numpy() * 0.9
    texts = [
        "name=a",
        "name=b C=1.1",
        "name=blind reducer=pca n_components=1 preprocess.scale=none",
    ]
    adata.X[:, 1] += np.random.default_rng(1).normal(0, 20, 300)
    found = dcltool.compare(adata, texts, label="label")
    pairs = found.differences.set_index("second")
    twins = pairs.drop("blind").iloc[0]
    own = found.table.iloc[0]
    assert twins.bsr_low < 0 < twins.bsr_high < twins.bsr_low + (own.bsr_high - own.bsr_low) / 2
    assert (pairs.loc["blind", "bsr_low"] > 0).all()


@pytest.mark.parametrize(
    ("recipes", "phrase"),
    [
        (["selector=anova"], "2 to 30 recipes"),
        (["anova", "classifier=svm"], "cannot be read"),
        (["classifier=svm", "classifier=svm"], "Two recipes are both"),
        (["classifier=svn", "classifier=rf"], "Did you mean 'svm'"),
    ],
)
def test_bad_recipes(cohort, recipes, phrase):
    with pytest.raises(dcltool.DclError, match=phrase):
        dcltool.compare(cohort, recipes, label="label")


@pytest.mark.parametrize("gap", [np.nan, "NA", "unknown"])
@pytest.mark.parametrize("options", [{}, {"cv": "loso"}])
def test_gaps_in_a_covariate_fake_no_added_value(gap, options):
    adata = shifted(80, 0)
    marker = 3.0 * (adata.obs["label"] == "case") + np.random.default_rng(1).normal(size=80)
    adata.X[:, 0] += marker.to_numpy()
    adata.obs["marker"] = marker.astype(object).where(np.arange(80) % 4 < 2, gap)
    result = dcltool.evaluate(adata, label="label", covariates="marker", **options)
    found = result.metrics["covariates"]
    assert (found["subjects"], found["left_out"]) == (40, 40)
    assert found["alone"]["auc"]["value"] == pytest.approx(
        roc_auc_score(
            (adata.obs["label"] == "case")[np.arange(80) % 4 < 2], marker[np.arange(80) % 4 < 2]
        ),
        abs=0.02,
    )
    assert abs(found["added"]["auc"]["value"]) < 0.03
    assert "among the 40 subjects" in " ".join(str(result).split())


def test_gaps_in_a_test_cohorts_covariate():
    first, second = shifted(100), shifted(60, seed=1)
    second.obs_names = "new-" + second.obs_names
    second.obs.loc[second.obs_names[:20], "age"] = np.nan
    found = dcltool.evaluate(first, label="label", test=second, covariates="age").metrics
    complete = second.obs[20:]
    expected = roc_auc_score(complete["label"] == "case", complete["age"])
    assert found["covariates"]["alone"]["auc"]["value"] == pytest.approx(expected)


@pytest.mark.parametrize(("value", "phrase"), [(np.nan, "needs three"), (-999, "holds -999")])
def test_a_covariate_that_the_controls_lack(value, phrase):
    adata = shifted(60)
    adata.obs.loc[adata.obs["label"] == "control", "age"] = value
    with pytest.raises(dcltool.DclError, match=phrase):
        dcltool.evaluate(adata, label="label", covariates="age")


def test_csf_proteins_add_nothing_to_ptau(real_file):
    adata = dcltool.read(real_file("cohorts/alzheimer_csf.h5ad"))
    result = dcltool.evaluate(adata, label="label", covariates="ptau")
    found = result.metrics["covariates"]
    assert found["subjects"] == 98 and "are not shown to add to what is known from ptau" in str(
        result
    )
    assert found["alone"]["auc"]["value"] == pytest.approx(0.97, abs=0.01)
    assert abs(found["added"]["auc"]["value"]) < 0.02


@pytest.mark.parametrize("code", [0, -1, -9])
def test_a_small_code_for_a_covariates_gaps_is_asked_about(tmp_path, code):
    adata = shifted(60)
    adata.obs["ptau"] = np.where(np.arange(60) < 20, code, np.linspace(-92, 230, 60).round())
    with pytest.raises(dcltool.DclError, match=f"holds {code} in 20 samples"):
        dcltool.evaluate(adata, label="label", covariates="ptau")
    dcltool.write(adata, tmp_path / "a.h5ad")
    real = dcltool.import_data(tmp_path / "a.h5ad", literal=str(code))
    found = dcltool.evaluate(real, label="label", covariates="ptau", repeats=1)
    assert found.metrics["covariates"]["samples"] == 60


def test_zero_pack_years_and_a_signed_code_are_values():
    adata = shifted(60)
    adata.obs["packs"] = np.maximum(np.arange(60) - 25, 0)
    adata.obs["sign"] = np.resize([-1, -1, 1], 60)
    found = dcltool.evaluate(adata, label="label", covariates="packs,sign", repeats=1)
    assert found.metrics["covariates"]["samples"] == 60
