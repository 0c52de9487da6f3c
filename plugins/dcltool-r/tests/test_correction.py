"""The correction on held-out samples, and its covariates on every path through the engine."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import noise
from numpy.testing import assert_allclose

import dcltool
from dcltool.plugin.registry import registry

LIMMA = {"label": "label", "correct": "limma", "batch": "batch", "covariates": ["age", "sex"]}
LIMMA |= {"log": "none"}


def study(seed):
    """Age drowns the classes in every feature, unless it is removed."""
    adata, rng = noise(seed, subjects=60, visits=1, features=12), np.random.default_rng(seed)
    adata.obs_names = f"{seed}-" + adata.obs_names
    adata.obs["batch"] = np.resize(["x", "y", "z"], 60)
    adata.obs["age"] = rng.uniform(20, 80, 60).round(1)
    adata.obs["sex"] = rng.choice(["f", "m"], 60)
    adata.X += 8 * (adata.obs[["label"]] == "b").to_numpy() + 3 * adata.obs[["age"]].to_numpy()
    adata.X[rng.random(adata.shape) < 0.05] = np.nan
    return adata


def test_new_samples_get_the_training_coefficients_and_new_batches_their_own_mean():
    def values(age, offset):
        return (10 + 0.5 * np.array(age) + offset)[:, None]

    def column(age):
        return np.array(age, dtype=str)[:, None]

    age, batch = [20, 30, 50, 40], ["a", "a", "b", "b"]
    fitted = registry().build("correction", "limma", {"covariates": "age"})
    fitted.fit(values(age, [-1, -1, 1, 1]), batch=batch, covariates=column(age))
    level = fitted.transform(values([20], -1), batch=["a"], covariates=column([20]))[0, 0]
    age, batch = [70, 10, 90], ["b", "new", "new"]
    corrected = fitted.transform(values(age, [4, 98, 102]), batch=batch, covariates=column(age))
    assert_allclose(corrected.ravel() - level, [3, -2, 2])
    with pytest.raises(dcltool.DclError, match="new batch 'new' has one sample"):
        fitted.transform(values([70], 0), batch=["new"], covariates=column([70]))


@pytest.mark.parametrize(
    "options",
    [
        {"permutations": 2},
        {"cv": "batch"},
        {"selector": "anova", "tune": {"n_features": [6, 12]}, "folds": 2},
        {"test": 1},
        {"test": 1, "retrain": True, "selector": "anova", "cv": "kfold"},
    ],
    ids=lambda options: "-".join(options),
)
def test_covariates_reach_every_kind_of_evaluation(options):
    options = options | ({"test": study(1)} if "test" in options else {})
    with_them, without = (
        dcltool.evaluate(dcltool.preprocess(study(0), copy=True, **r), repeats=1, **options)
        for r in (LIMMA, LIMMA | {"covariates": None})
    )
    assert with_them.metrics["bsr"]["value"] > 0.9 > 0.75 > without.metrics["bsr"]["value"]
    assert with_them.summary["input"]["data_sha256"] != without.summary["input"]["data_sha256"]


def test_the_command_line_gives_the_same_in_two_processes(cli):
    dcltool.write(study(0), "in.h5ad")
    cli("preprocess in.h5ad --label label --correct limma --batch batch --covariates age,sex -o a")
    cli("select a --method limma --n-features 6 -o b")
    cli("reduce b --method pca --plot map.png -o c")
    for jobs in "12":
        shown = cli("evaluate c --repeats 1 --permutations 2 --jobs", jobs, "-o", jobs).stdout
    assert "Corrected for: batch, age, sex" in shown
    assert Path("1/predictions.tsv").read_text() == Path("2/predictions.tsv").read_text()
    first, second = (json.loads(Path(jobs, "metrics.json").read_text()) for jobs in "12")
    assert first["metrics"] == second["metrics"]


def test_held_out_labels_and_other_held_out_rows_change_no_prediction():
    train, test = dcltool.preprocess(study(0), copy=True, **LIMMA), study(1)

    def first_six(cohort):
        table = dcltool.evaluate(train, test=cohort, selector="limma").predictions
        return table.drop(columns="label").set_index("sample").loc[test.obs_names[:6]]

    test.obs.loc[test.obs_names[0], ["age", "sex"]] = np.nan, "unseen"
    altered = test[:-4].copy()
    altered.obs["label"] = altered.obs["label"].to_numpy()[::-1]
    altered.X[6:] = altered.X[6:, ::-1] * 50
    altered.obs.loc[altered.obs_names[6:], ["age", "sex"]] = 500.0, "f"
    pd.testing.assert_frame_equal(first_six(altered), first_six(test), rtol=1e-7, atol=1e-9)

    altered.obs.loc[altered.obs_names[1], "age"] += 30
    assert not np.allclose(first_six(altered)["score_a"], first_six(test)["score_a"])


def test_noise_scores_at_chance_with_covariates():
    scores = []
    for seed in range(4):
        adata, rng = noise(seed), np.random.default_rng(seed)
        adata.obs["batch"] = np.resize(["x", "y"], 120)
        adata.obs["age"] = rng.uniform(20, 80, 40).repeat(3)
        adata.obs["sex"] = rng.choice(["f", "m"], 40).repeat(3)
        dcltool.preprocess(adata, **LIMMA)
        scores.append(dcltool.evaluate(adata, selector="limma", repeats=1).metrics["bsr"]["value"])
    assert abs(np.mean(scores) - 0.5) < 0.15


@pytest.mark.parametrize("odd", [["other", "f", "m"], [1, 0, 0]])
def test_a_covariate_that_singles_out_a_patient_is_not_saved_unasked(odd):
    adata = study(0)
    adata.obs["sex"] = [odd[0], *np.resize(odd[1:], 59)]
    dcltool.preprocess(adata, **LIMMA)
    with pytest.raises(dcltool.DclError, match="set one subject apart"):
        dcltool.fit(adata)
    adata.obs["sex"] = [*[odd[0]] * 3, *np.resize(odd[1:], 57)]
    assert dcltool.fit(adata).panel
