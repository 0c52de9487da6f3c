import json
from pathlib import Path

import numpy as np
import pytest
from cohorts import noise
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

import dcltool
from dcltool.engine.splits import subject_folds


@pytest.mark.parametrize("seed", range(3))
def test_the_choice_is_that_of_a_plain_search_over_subject_folds(seed):
    adata = dcltool.example("simulated", seed=seed, subjects=30, features=80, effect=0.9)
    y, subjects = (np.unique(adata.obs[c], return_inverse=True)[1] for c in ("label", "subject"))
    folds = [(fold.train, fold.test) for fold in subject_folds(y, subjects, 5, seed=0)]

    def score(size):
        steps = dcltool.Preprocessor(label_free=True), dcltool.ANOVA(size), dcltool.Logistic()
        predicted = cross_val_predict(make_pipeline(*steps), adata.X, y, cv=folds)
        return round(balanced_accuracy_score(y, predicted), 9)

    sizes = [1, 3, 8, 20, 60]
    dcltool.select(adata, "anova", label="label", tune={"n_features": sizes})
    assert adata.var["selected"].sum() == max(sizes, key=score)


def test_candidates_are_stored_and_chosen_again_in_each_fold(cli, cohort):
    cohort.write_h5ad("in.h5ad")
    cli("preprocess in.h5ad --label label --tune impute=min,median -o a.h5ad")
    assert (
        "Tuning chose" in cli("select a.h5ad --method anova --tune n_features=1,9 -o b.h5ad").stderr
    )
    stdout = cli("evaluate b.h5ad --repeats 1 --tune C=0.1,10 -o out").stdout
    found = json.loads(Path("out/metrics.json").read_text())
    tuned = found["validation"]["tuned"]
    assert list(tuned) == ["preprocess.impute", "selector.n_features", "classifier.C"]
    assert all(sum(counts.values()) == 5 for counts in tuned.values())
    assert found["recipe"]["selector"]["candidates"] == {"n_features": [1, 9]}
    assert "anova (n_features=1 or 9)" in stdout and "Tuned classifier.C" in stdout
    fixed = dcltool.evaluate(dcltool.read("b.h5ad"), n_features=4, repeats=1).summary["validation"]
    assert list(fixed["tuned"]) == ["preprocess.impute"] and fixed["features_used"] == [4, 4]


def test_layer_sizes_can_be_tuned_from_a_file(cli, cohort):
    cohort.write_h5ad("in.h5ad")
    cli("reduce in.h5ad --label label --method dcldl -p n_models=1 --tune hidden=8,8-4 -o a.h5ad")
    assert "dcldl (hidden=8 or 8-4" in cli("evaluate a.h5ad --repeats 1 --folds 2 -o out").stdout


def test_earlier_steps_are_fitted_once_for_all_later_candidates(cohort, monkeypatch):
    fit, fits = dcltool.ANOVA.fit, []
    monkeypatch.setattr(dcltool.ANOVA, "fit", lambda *args: fits.append(1) or fit(*args))
    tune = {"n_features": [2, 5], "C": [0.1, 1, 10]}
    dcltool.evaluate(cohort, label="label", selector="anova", tune=tune, folds=2, repeats=1)
    assert len(fits) == 2 * (5 * 2 + 1)


def test_tuning_on_noise_scores_at_chance():
    tune = {"n_features": [1, 2, 4, 8, 16, 32], "C": [0.01, 1]}
    scores = [
        dcltool.evaluate(noise(seed), label="label", selector="anova", tune=tune, repeats=1)
        for seed in range(4)
    ]
    assert abs(np.mean([score.metrics["bsr"]["value"] for score in scores]) - 0.5) < 0.15


def test_too_few_subjects_to_tune_on_is_said():
    result = dcltool.evaluate(noise(0, subjects=4), label="label", tune={"C": [3, 1]})
    assert result.summary["validation"]["tuned"] == {"classifier.C": {"3.0": 6}}
    assert any("too few subjects to tune" in note for note in result.summary["notes"])


def test_tuning_with_a_correction_for_batches_of_two():
    adata = noise(0, subjects=20, visits=1, features=20)
    adata.obs["label"], adata.obs["pair"] = ["a", "b"] * 10, np.arange(20) // 2
    dcltool.preprocess(adata, label="label", batch="pair", correct="center")
    assert len(dcltool.evaluate(adata, tune={"C": [0.1, 1]}, repeats=1).predictions) == 20
