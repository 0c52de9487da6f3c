"""Folds, permutations, test cohorts and reproducibility."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from cohorts import labelled_samples, noise, table
from hypothesis import given, strategies as st
from scipy import sparse

import dcltool
from dcltool.engine.classes.target import Classes
from dcltool.engine.model import Model
from dcltool.engine.splits import Splitter, matched_folds, subject_folds


@st.composite
def designs(draw):
    """Labels and subjects with uneven classes and visits, and some subjects in several classes."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    sizes = draw(st.lists(st.integers(2, 9), min_size=2, max_size=4))
    labels = np.repeat(np.arange(len(sizes)), sizes)
    subjects = np.repeat(np.arange(len(labels)), rng.integers(1, 5, len(labels)))
    varying = len(labels) + np.repeat(np.arange(draw(st.integers(0, 3))), len(sizes))
    y = np.r_[labels[subjects], np.resize(np.arange(len(sizes)), len(varying))]
    return y, np.r_[subjects, varying].astype(int)


@given(designs(), st.sampled_from(["kfold", "loso"]))
def test_folds_keep_subjects_whole_and_test_each_sample_once(design, name):
    y, subjects = design
    folds = Splitter(name, seed=0, folds=5, repeats=2).split(labelled_samples(y, subjects))
    for fold in folds:
        assert not set(subjects[fold.train]) & set(subjects[fold.test])
        assert set(y[fold.train]) == set(y)
    for repeat in {fold.repeat for fold in folds}:
        tested = np.concatenate([fold.test for fold in folds if fold.repeat == repeat])
        assert sorted(tested) == list(range(len(y)))


def test_folds_are_stratified_and_differ_between_repeats():
    subjects = np.repeat(np.arange(30), np.arange(30) % 4 + 1)
    y = (subjects >= 10).astype(int)
    first, second = (subject_folds(y, subjects, 5, 0, repeat) for repeat in (1, 2))
    assert [np.bincount(np.unique(subjects[f.test]) >= 10).tolist() for f in first] == [[2, 4]] * 5
    assert {tuple(f.test) for f in first} != {tuple(f.test) for f in second}


def test_matched_folds_all_train_on_the_same_make_up():
    y = np.repeat([0, 1, 2], [3, 7, 4])
    assert {tuple(np.bincount(y[f.train])) for f in matched_folds(y, np.arange(14), 0)} == {
        (2, 6, 3)
    }


def test_a_held_out_batchs_subjects_leave_the_training_fold():
    subjects, batch = np.array([0, 1, 2, 3, 4, 4, 5, 5]), np.array(list("aabbabab"))
    folds = Splitter("batch", 0).split(labelled_samples(subjects % 2, subjects, batch))
    assert [(f.train.tolist(), f.test.tolist()) for f in folds] == [
        ([2, 3], [0, 1, 4, 6]),
        ([0, 1], [2, 3, 5, 7]),
    ]


def test_few_subjects_lower_the_fold_count(cli):
    noise(0, subjects=6).write_h5ad("few.h5ad")
    assert "Using 3 folds, not 5" in cli("evaluate few.h5ad --label label -o out").stderr
    assert set(pd.read_csv("out/predictions.tsv", sep="\t")["fold"]) == {1, 2, 3}


def test_shuffles_move_whole_subjects_or_stay_within_one():
    subjects = np.repeat(np.arange(8), 3)
    y = np.r_[np.repeat([0, 0, 0, 1, 1, 2], 3), 0, 1, 2, 0, 0, 1]
    shuffle = partial(labelled_samples(y, subjects).target.shuffled, subjects, np.zeros_like(y))
    results = np.array([shuffle(np.random.default_rng(seed)).y for seed in range(100)])
    whole, varying = results[:, :18].reshape(100, 6, 3), results[:, 18:].reshape(100, 2, 3)
    assert (np.ptp(whole, axis=2) == 0).all()
    assert (np.sort(whole[:, :, 0]) == [0, 0, 0, 1, 1, 2]).all()
    assert (np.sort(varying) == [[0, 1, 2], [0, 0, 1]]).all()
    assert (np.ptp(results, axis=0) > 0).all()


def test_a_shuffle_is_scored_as_if_it_were_the_true_labels(cohort, monkeypatch):
    drawn, shuffled = [], Classes.shuffled
    monkeypatch.setattr(Classes, "shuffled", lambda *a: drawn.append(shuffled(*a)) or drawn[-1])
    dcltool.select(cohort, "rf-mdg", label="label", n_features=5, n_trees=10)
    result = dcltool.evaluate(cohort, permutations=2, repeats=1)
    assert len(drawn) == 2
    for index, target in enumerate(drawn):
        cohort.obs["label"] = np.array(result.summary["classes"])[target.y]
        again = dcltool.evaluate(cohort, repeats=1).metrics
        assert [again[m]["value"] for m in ("bsr", "auc")] == [
            result.metrics[m]["null"][index] for m in ("bsr", "auc")
        ]


@pytest.mark.parametrize("scheme", [{"repeats": 1}, {"cv": "batch", "batch": "batch"}, "test"])
def test_a_real_signal_gets_the_smallest_p_value(cohort, scheme):
    if scheme == "test":
        scheme = {"test": dcltool.example("simulated", seed=1, features=60, effect=2)}
    bsr = dcltool.evaluate(cohort, label="label", permutations=19, **scheme).metrics["bsr"]
    assert bsr["p_value"] == 1 / 20
    assert np.mean(bsr["null"]) == pytest.approx(0.5, abs=0.1)


def test_p_values_on_noise_are_spread_evenly():
    settings = {"label": "label", "permutations": 9, "repeats": 1, "folds": 3}
    p = [
        dcltool.evaluate(noise(s, 12, 3, 30), **settings).metrics["bsr"]["p_value"]
        for s in range(20)
    ]
    assert 0.35 < np.mean(p) < 0.8 and np.mean(np.array(p) <= 0.1) <= 0.25


def test_jobs_change_nothing_and_the_seed_does(cohort):
    recipe = {"label": "label", "selector": "rf-mdg", "reducer": "dcldl", "permutations": 2}
    recipe |= {"params": {"n_trees": 10, "n_models": 3}, "repeats": 1}
    one, two = (dcltool.evaluate(cohort, jobs=jobs, **recipe) for jobs in (1, 2))
    assert one.summary == two.summary and one.predictions.equals(two.predictions)
    assert not dcltool.evaluate(cohort, seed=1, **recipe).predictions.equals(one.predictions)


@pytest.mark.parametrize(
    "stored",
    [
        lambda X: X.astype(np.float32),
        lambda X: X.astype(np.uint16),
        sparse.csr_matrix,
        sparse.csc_array,
    ],
)
def test_the_matrixs_storage_and_order_change_nothing(stored):
    rng = np.random.default_rng(0)
    adata = table(rng.poisson(2, (20, 30)).astype(float), label=["a", "b"] * 10)
    other = adata[rng.permutation(20)][:, rng.permutation(30)].copy()
    other = type(other)(stored(other.X), obs=other.obs, var=other.var)
    first, second = (
        dcltool.evaluate(each, label="label", selector="svm-rfe", repeats=1).predictions
        for each in (adata, other)
    )
    assert second["sample"].tolist() == other.obs_names.tolist()
    assert second.sort_values("sample", ignore_index=True).equals(first)


@pytest.fixture
def second():
    return dcltool.example("simulated", seed=1, subjects=20, features=60, effect=2)


def test_a_test_cohort_is_matched_by_name(cohort, second):
    expected = dcltool.evaluate(cohort, label="label", test=second)
    assert expected.predictions["sample"].tolist() == second.obs_names.tolist()
    assert expected.metrics["bsr"]["value"] > 0.85
    found = dcltool.evaluate(cohort, label="label", test=second[:, ::-1].copy())
    assert found.predictions.equals(expected.predictions)


def test_a_feature_that_the_test_cohort_lacks_gets_its_training_median(cohort, second):
    lacking = dcltool.evaluate(cohort, label="label", test=second[:, 1:].copy())
    second.X[:, 0] = np.exp2(np.nanmedian(np.log2(cohort.X[:, 0])))
    filled = dcltool.evaluate(cohort, label="label", test=second)
    pd.testing.assert_frame_equal(lacking.predictions, filled.predictions)
    assert any("lacks 1 of the" in note for note in lacking.summary["notes"])


def test_a_test_cohort_may_lack_a_class():
    train, test = (
        dcltool.example("simulated", seed=s, classes=3, features=40, effect=4) for s in (0, 1)
    )
    result = dcltool.evaluate(train, label="label", test=test[test.obs["label"] != "type1"])
    assert list(result.metrics["bsr"]["per_class"]) == ["control", "type2"]
    assert result.metrics["bsr"]["value"] > 0.85


def test_row_numbers_are_not_taken_for_repeated_samples(cohort, second):
    for adata in cohort, second:
        adata.obs_names = [str(i) for i in range(adata.n_obs)]
    assert len(dcltool.evaluate(cohort, label="label", test=second).predictions) == 40


def test_a_panel_replaces_the_selector_and_is_marked(cohort):
    dcltool.select(cohort, "anova", label="label", n_features=30)
    del cohort.var["rank_anova"]  # Its top ten are the true markers, and would be refused.
    truth = cohort.var["true_marker"]
    good, bad = (dcltool.evaluate(cohort, features=cohort.var_names[m]) for m in (truth, ~truth))
    assert good.metrics["bsr"]["value"] > 0.9 > 0.7 > bad.metrics["bsr"]["value"]
    assert good.summary["recipe"]["selector"] is None
    assert good.summary["panel"]["features"] == cohort.var_names[truth].tolist()
    assert "chosen elsewhere" in repr(good) and "if the panel was chosen on other" in repr(good)


def test_a_correction_rescues_shifted_batches_and_is_named():
    adata = dcltool.example("simulated", features=60, effect=1.5, batch_sd=4, missing=0)
    plain = dcltool.evaluate(adata, label="label", batch="batch", cv="batch")
    dcltool.preprocess(adata, label="label", batch="batch", correct="center")
    corrected = dcltool.evaluate(adata, cv="batch")
    assert corrected.metrics["bsr"]["value"] > plain.metrics["bsr"]["value"] + 0.15
    assert "Corrected for: batch" in repr(corrected)


def test_normalisation_uses_the_features_that_both_cohorts_have(cohort, second):
    abundant = np.nanmedian(cohort.X, axis=0) > np.nanmedian(cohort.X)
    settings = {"label": "label", "test": second[:, abundant], "params": {"normalize": "median"}}
    found, expected = (dcltool.evaluate(a, **settings) for a in (cohort, cohort[:, abundant]))
    pd.testing.assert_frame_equal(found.predictions, expected.predictions)


def test_a_test_cohort_on_another_scale_is_pointed_out(cohort, second):
    def warned():
        notes = dcltool.evaluate(cohort, label="label", test=second).summary["notes"]
        return any("outside all training values" in note for note in notes)

    assert not warned()
    second.X = np.log2(second.X)
    assert warned()


def test_leave_one_out_with_a_correction_for_batches_of_two():
    adata = noise(0, subjects=16, visits=1, features=20)
    adata.obs["label"], adata.obs["pair"] = ["a", "b"] * 4 + ["b"] * 8, np.arange(16) // 2
    dcltool.preprocess(adata, label="label", batch="pair", correct="center")
    assert len(dcltool.evaluate(adata, cv="loso", permutations=5).auc_scores) == 16


def test_the_downward_bias_of_leave_one_out_is_reported():
    adata = noise(0, subjects=12, visits=1, features=3000)
    result = dcltool.evaluate(adata, label="label", cv="loso")
    assert result.metrics["bsr"]["matched"] > result.metrics["bsr"]["value"] + 0.1
    assert any("prefer --cv kfold" in note for note in result.summary["notes"])


@pytest.mark.parametrize(
    "recipe, gaps, shared",
    [
        ({"reducer": "pca"}, False, ["preprocessor", "reducer"]),
        ({"selector": "anova", "reducer": "pca"}, False, ["preprocessor"]),
        ({"reducer": "pca", "params": {"max_missing": 0.1}}, True, []),
        ({"reducer": "pca", "tune": {"n_components": [1, 5]}}, False, []),
    ],
)
def test_permutations_share_only_what_no_label_can_change(monkeypatch, recipe, gaps, shared):
    adata = dcltool.example("simulated", subjects=24, features=40, missing=0.2 if gaps else 0)
    options = {"label": "label", "batch": "batch", "cv": "batch", "permutations": 6, **recipe}
    fits, fit, said, blind_slots = [], dcltool.PCA.fit, [], Model.blind_slots
    monkeypatch.setattr(dcltool.PCA, "fit", lambda *args: fits.append(1) or fit(*args))
    monkeypatch.setattr(Model, "blind_slots", lambda *a: said.append(blind_slots(*a)) or said[0])
    together = dcltool.evaluate(adata, **options)
    assert said == [shared] and (len(fits) < 3 * (1 + 6)) == ("reducer" in shared)
    monkeypatch.setattr(Model, "blind_slots", lambda *_: [])
    assert dcltool.evaluate(adata, **options).summary == together.summary


def test_a_method_that_writes_to_its_input_passes_nothing_to_the_next_shuffle(monkeypatch):
    adata, fit = (
        dcltool.example("simulated", subjects=24, features=40, missing=0),
        dcltool.Logistic.fit,
    )

    def careless(self, X, y):
        X[:, 0] += 3 * y
        return fit(self, X, y)

    monkeypatch.setattr(dcltool.Logistic, "fit", careless)
    options = {"label": "label", "batch": "batch", "cv": "batch", "permutations": 7}
    together = dcltool.evaluate(adata, **options)
    monkeypatch.setattr(Model, "blind_slots", lambda *_: [])
    assert dcltool.evaluate(adata, **options).summary == together.summary
