"""No held-out sample, and no held-out label, may reach a fitted step.

Each guard is also run against a leak put in on purpose, to show that it can fail.
"""

from dataclasses import replace

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy
from cohorts import analysis_of, methods, noise, quick, reads, table

import dcltool
from dcltool.engine import splits, tuning
from dcltool.engine.model import Model
from dcltool.preprocessing import counts
from dcltool.preprocessing.preprocessor import Preprocessor
from dcltool.validation import scoring
from dcltool.validation.folds import run_fold
from dcltool.validation.ladder import BySize

SLOTS = ("selector", "reducer", "classifier")
# One cohort's BSR has a standard deviation of about 0.09, so the mean of four has 0.045.
COHORTS, BOUND = 4, 0.15


def chain_score(kind, name):
    """The mean BSR on noise, of a step fitted on all labels and then evaluated."""
    scores = []
    for seed in range(COHORTS):
        adata, params = noise(seed), quick(kind, name)
        if kind == "classifier":
            dcltool.select(adata, "anova", label="label")
            result = dcltool.evaluate(adata, classifier=name, params=params, repeats=1)
        else:
            step = dcltool.select if kind == "selector" else dcltool.reduce
            step(adata, name, label="label", params=params)
            result = dcltool.evaluate(adata, repeats=1)
        scores.append(result.metrics["bsr"]["value"])
    return np.mean(scores)


@pytest.mark.parametrize(("kind", "name"), methods(*SLOTS, supervised=True))
def test_noise_scores_at_chance(kind, name):
    assert abs(chain_score(kind, name) - 0.5) < BOUND


def test_the_whole_chain_scores_noise_at_chance(cli):
    scores = []
    for seed in range(COHORTS):
        noise(seed).write_h5ad("noise.h5ad")
        cli("select noise.h5ad --method svm-rfe --label label --n-features 50 -o a.h5ad")
        cli("reduce a.h5ad --method dcldl -p n_models=3 -o b.h5ad")
        cli("evaluate b.h5ad --repeats 1 -o out")
        scores.append(pd.read_json("out/metrics.json", typ="series").metrics["bsr"]["value"])
    assert abs(np.mean(scores) - 0.5) < BOUND


def leak_all_samples_into(monkeypatch, slot):
    """Refit one step on every sample, as a tool that stores its results does."""
    fit = Model.fit

    def leaky_fold(model, samples, fold, _, extras):
        if "sizes" in extras:  # A frozen classifier cannot take fewer features.
            return run_fold(model, samples, fold, extras=extras)

        def leaky_fit(model, train, seed, memo, spare):
            everything, _ = fit(model, samples, seed)
            frozen = Frozen(getattr(everything, slot))
            return fit(replace(model, **{slot: frozen}), train, seed)

        with monkeypatch.context() as patch:
            patch.setattr(Model, "fit", leaky_fit)
            return run_fold(model, samples, fold, extras=extras)

    monkeypatch.setattr(scoring, "run_fold", leaky_fold)


class Frozen:
    """A fitted step that ignores being fitted again."""

    def __init__(self, fitted):
        self.fitted = fitted

    def __getattr__(self, name):
        return getattr(self.fitted, name)

    def __sklearn_clone__(self):
        return self

    def set_params(self, **params):
        return self

    def fit(self, X, y=None):
        return self

    def calibrate(self, *_):
        pass

    def fit_transform(self, X, y, **context):
        return self.fitted.transform(X)


@pytest.mark.parametrize(("kind", "name"), [("selector", "svm-rfe"), ("reducer", "dcldl")])
def test_the_chance_test_catches_a_step_fitted_on_all_samples(monkeypatch, kind, name):
    leak_all_samples_into(monkeypatch, kind)
    assert chain_score(kind, name) > 0.5 + BOUND


def test_the_chance_test_catches_folds_that_split_subjects(monkeypatch):
    by_subject = splits.subject_folds
    monkeypatch.setattr(
        splits, "subject_folds", lambda y, _, *rest: by_subject(y, np.arange(len(y)), *rest)
    )
    assert chain_score("selector", "anova") > 0.5 + BOUND


def check_frozen_split(**recipe):
    """Train on one cohort. Whatever else is held out, the first six samples get the same scores."""
    size = {"subjects": 16, "features": 40, "missing": 0.3}
    train, test = (dcltool.example("simulated", seed=seed, **size) for seed in (0, 1))

    def predictions(cohort):
        table = dcltool.evaluate(train, label="label", test=cohort, **recipe).predictions
        return table.drop(columns="label").set_index("sample").reindex(test.obs_names[:6])

    relabelled = test.copy()
    relabelled.obs["label"] = np.where(test.obs["label"] == "case", "control", "case")
    altered = test[:-4].copy()
    altered.X[6:] = altered.X[6:, ::-1] * 50
    altered.X[8:, :15] = np.nan

    expected = predictions(test)
    assert expected["predicted"].count() >= 4  # A sample with no value in the panel gets none.
    pd.testing.assert_frame_equal(predictions(relabelled), expected, check_exact=True)
    pd.testing.assert_frame_equal(predictions(altered), expected, rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize(("kind", "name"), methods(*SLOTS))
def test_other_held_out_samples_change_no_prediction(kind, name):
    check_frozen_split(**{kind: name}, params=quick(kind, name))


@pytest.mark.parametrize(
    "params",
    [
        {"normalize": "median", "impute": "min"},
        {"normalize": "quantile", "impute": "median", "scale": "minmax"},
        {"log": "none", "normalize": "median", "impute": "zero", "scale": "minmax-feature"},
    ],
)
def test_other_held_out_samples_change_no_preprocessing(params):
    check_frozen_split(params=params)


def test_other_held_out_samples_change_no_tuning():
    check_frozen_split(selector="anova", tune={"n_features": [1, 5, 20], "impute": ["min", "zero"]})


@pytest.mark.parametrize("slot", ["preprocessor", "selector", "reducer"])
def test_the_frozen_split_catches_a_step_fitted_on_all_samples(monkeypatch, slot):
    leak_all_samples_into(monkeypatch, slot)
    with pytest.raises(AssertionError, match=r"DataFrame\.iloc"):
        check_frozen_split(selector="anova", reducer="pca", params={"max_missing": 1})


def test_the_frozen_split_catches_scaling_by_the_held_out_rows(monkeypatch):
    monkeypatch.setattr(Preprocessor, "_scaled", lambda self, X: X - X.mean(axis=0))
    with pytest.raises(AssertionError, match=r"DataFrame\.iloc"):
        check_frozen_split()


def check_frozen_counts():
    """The other held-out samples change in depth, in their genes, and in being counts at all."""
    train, test = reads(0, effect=1), reads(1, effect=1)
    altered = test[:-4].copy()
    altered.X[6:] = altered.X[6:, ::-1] * 50.3
    altered.X[-1, 0] = -1
    altered.obs["label"] = np.where(altered.obs["label"] == "case", "control", "case")
    results = [dcltool.evaluate(train, label="label", test=each) for each in (test, altered)]
    assert all(counts.UNIT in str(each.summary["validation"]["log"]) for each in results)
    scores = (each.predictions[["score_case"]][:6] for each in results)
    pd.testing.assert_frame_equal(*scores, rtol=1e-7, atol=1e-9)


def test_other_held_out_libraries_change_no_prediction():
    check_frozen_counts()


def test_that_catches_factors_that_are_scaled_among_the_held_out_libraries(monkeypatch):
    sizes = counts.effective_sizes

    def scaled(X, reference):
        return (own := sizes(X, reference)) / np.mean(own / counts.totals(X))

    monkeypatch.setattr(counts, "effective_sizes", scaled)
    with pytest.raises(AssertionError, match=r"DataFrame\.iloc"):
        check_frozen_counts()


def test_the_gene_filter_and_the_reference_are_those_of_the_training_fold():
    analysis = analysis_of(reads(0))
    samples, fold = analysis.cohort.samples, splits.Fold(1, 1, np.arange(20), np.arange(20, 40))
    X = samples.X.copy()
    X[21:] = X[21:, ::-1] * 50
    before, after = (
        run_fold(analysis.model(), replace(samples, X=v), fold) for v in (samples.X, X)
    )
    assert len(before.used) < X.shape[1] and np.array_equal(before.used, after.used)
    np.testing.assert_allclose(before.scores[0], after.scores[0], rtol=1e-10)
    assert not np.allclose(before.scores[1:], after.scores[1:])


def test_shuffles_do_not_share_a_gene_filter_since_it_knows_the_sizes_of_the_classes():
    for params, shared in (({}, []), ({"normalize": "none"}, ["preprocessor"])):
        analysis = analysis_of(reads(0), params=params)
        assert analysis.model().blind_slots(analysis.cohort.samples.X) == shared


def test_a_subjects_own_label_does_not_change_its_cross_validated_prediction(cohort):
    dcltool.select(cohort, "svm-rfe", label="label", n_features=5)
    own = (cohort.obs["subject"] == cohort.obs["subject"].iloc[0]).to_numpy()
    before = dcltool.evaluate(cohort, cv="loso").predictions
    cohort.obs.loc[own, "label"] = "case" if cohort.obs["label"].iloc[0] == "control" else "control"
    after = dcltool.evaluate(cohort, cv="loso").predictions
    assert before["score_case"][own].equals(after["score_case"][own])
    assert not before["score_case"][~own].equals(after["score_case"][~own])


def test_stored_results_are_never_read(cohort):
    dcltool.preprocess(cohort, label="label")
    dcltool.select(cohort, "anova", n_features=5)
    dcltool.reduce(cohort, "pca")
    expected = dcltool.evaluate(cohort).predictions
    cohort.obsm["X_pca"][:] = cohort.layers["preprocessed"][:] = 0
    cohort.var[["selected", "selected_anova"]] = True
    assert dcltool.evaluate(cohort).predictions.equals(expected)


def _renamed(adata):
    adata.var_names = [f"gene{i}" for i in range(adata.n_vars)]
    return adata


def _without_var(adata):
    adata.var = adata.var[[]]
    return adata


@pytest.mark.parametrize(
    "then",
    [
        lambda a: a,
        _renamed,
        _without_var,
        lambda a: anndata.AnnData(a.X, obs=a.obs, var=a.var),
        lambda a: anndata.AnnData(a.to_df(), obs=a.obs),
        lambda a: anndata.concat([a[:20], a[20:]]),
        lambda a: dcltool.preprocess(a, copy=True),
        lambda a: dcltool.select(a, "anova", n_features=3, copy=True),
        lambda a: dcltool.reduce(_without_var(a), "dcldl", n_models=1, copy=True),
    ],
    ids=[
        "as is",
        "renamed",
        "new var",
        "no uns",
        "rebuilt",
        "concat",
        "preprocess",
        "select",
        "reduce",
    ],
)
def test_a_file_subset_to_its_selection_is_refused(cohort, then, tmp_path):
    dcltool.select(cohort, "anova", label="label", n_features=10)
    dcltool.write(then(cohort[:, cohort.var["selected"]].copy()), tmp_path / "subset.h5ad")
    with pytest.raises(dcltool.DclError, match="lost 50 of the 60 features"):
        dcltool.evaluate(dcltool.read(tmp_path / "subset.h5ad"), label="label", selector="none")


def test_a_subset_file_gets_no_held_out_plot_and_is_no_test_cohort(cohort):
    dcltool.select(cohort, "anova", label="label", n_features=40)
    subset = dcltool.reduce(cohort[:, cohort.var["selected"]], "pca", copy=True)
    with pytest.raises(dcltool.DclError, match="lost 20 of the 60"):
        dcltool.plot_embedding(subset)
    other = dcltool.example("simulated", seed=1, features=60)
    with pytest.raises(dcltool.DclError, match="The test cohort has lost 20"):
        dcltool.evaluate(other, label="label", test=subset)


@pytest.mark.parametrize(
    "edit", [lambda a: a[:, ::-1].copy(), _renamed, _without_var, lambda a: a[4:].copy()]
)
def test_edits_that_lose_no_feature_are_accepted(cohort, edit):
    dcltool.select(cohort, "anova", label="label", n_features=10)
    assert dcltool.evaluate(edit(cohort)).metrics["bsr"]["value"] > 0.8


def test_an_embedding_cannot_stand_in_for_the_matrix(cohort):
    dcltool.reduce(cohort, "dcldl", label="label", n_models=1)
    with pytest.raises(dcltool.DclError, match="lost 58 of the 60"):
        dcltool.evaluate(anndata.AnnData(cohort.obsm["X_dcldl"], obs=cohort.obs), label="label")


def test_a_file_subset_by_scanpys_ranking_is_refused():
    adata = noise(0)
    adata.X += 20
    adata.obs["label"] = adata.obs["label"].astype("category")
    scanpy.tl.rank_genes_groups(adata, "label", method="t-test")
    assert dcltool.evaluate(adata, label="label").metrics["bsr"]["value"] < 0.7
    best = adata[:, adata.uns["rank_genes_groups"]["names"]["a"][:10]].copy()
    with pytest.raises(dcltool.DclError, match="lost 290 of the 300"):
        dcltool.evaluate(best, label="label")


@pytest.mark.parametrize("scale", ["zscore", "none"])
def test_the_prepared_layer_cannot_stand_in_for_the_matrix(cohort, scale):
    dcltool.preprocess(cohort, label="label", scale=scale)
    cohort.X = cohort.layers["preprocessed"].astype(np.float32)
    for adata in cohort, dcltool.preprocess(cohort, scale="minmax", copy=True):
        with pytest.raises(dcltool.DclError, match="fitted on all samples"):
            dcltool.evaluate(adata)


def test_preprocessing_that_changes_nothing_is_accepted():
    iris = dcltool.example("iris")
    dcltool.preprocess(iris, label="label", scale="none")
    assert dcltool.evaluate(iris).metrics["bsr"]["value"] > 0.9


@pytest.mark.parametrize("gap", [np.nan, 0])
def test_a_correction_writes_no_batch_code_into_the_gaps(gap):
    """Pure noise, in batches that mostly hold one class."""
    scores = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X = np.where(rng.random((60, 200)) < 0.3, gap, rng.lognormal(10, 1, (60, 200)))
        batch = np.arange(60) // 15
        adata = table(X, batch=batch, label=(batch % 2 == 0) ^ (np.arange(60) % 15 == 0))
        dcltool.preprocess(adata, label="label", batch="batch", correct="center")
        result = dcltool.evaluate(adata, classifier="rf", params={"n_trees": 60}, repeats=1)
        scores.append(result.metrics["bsr"]["value"])
        assert any("confounded" in note for note in result.summary["notes"])
    assert np.mean(scores) < 0.62


def test_one_pass_over_noise_is_never_called_better_than_chance():
    results = [
        dcltool.evaluate(noise(s, 16, 1), label="label", selector="anova", n_features=1, cv="loso")
        for s in range(25)
    ]
    assert max(result.metrics["bsr"]["value"] for result in results) > 0.8
    assert not any("Better than chance" in repr(result) for result in results)


def test_the_files_own_panel_is_not_a_panel_from_elsewhere(cohort):
    dcltool.select(cohort, "anova", label="label", n_features=10)
    panel = cohort.var_names[cohort.var["selected"]]
    for own in panel, dcltool.feature_table(cohort)["feature"][:4]:
        with pytest.raises(dcltool.DclError, match="what `select` ranked first"):
            dcltool.evaluate(cohort, features=own)
    test = dcltool.example("simulated", seed=1, features=60, effect=2)
    assert dcltool.evaluate(cohort, features=panel, test=test).metrics["bsr"]["value"] > 0.8


def test_copied_samples_stay_on_one_side():
    adata = noise(0, visits=1)
    doubled = anndata.concat([adata, adata], index_unique="-")
    del doubled.obs["subject"]
    result = dcltool.evaluate(doubled, label="label")
    folds = result.predictions["fold"].to_numpy().reshape(3, 2, -1)
    assert (folds[:, 0] == folds[:, 1]).all()
    assert result.summary["input"]["subjects"] == 40


def test_features_carried_between_noise_studies_score_at_chance():
    recipe = {"label": "label", "selector": "anova", "retrain": True, "cv": "kfold", "repeats": 1}
    results = [dcltool.evaluate(noise(s), test=second_study(s), **recipe) for s in range(COHORTS)]
    assert abs(np.mean([result.metrics["bsr"]["value"] for result in results]) - 0.5) < BOUND


def second_study(seed):
    adata = noise(COHORTS + seed)
    adata.obs_names = "second-" + adata.obs_names
    return adata


def with_clinic(adata, seed=0):
    rng = np.random.default_rng(seed)
    adata.obs["age"] = np.where(
        rng.random(adata.n_obs) < 0.2, np.nan, rng.normal(60, 9, adata.n_obs)
    )
    adata.obs["sex"] = rng.choice(["F", "M"], adata.n_obs)
    return adata


def check_discovery_ignores_the_second_cohort():
    """The evidence, the limits, the clinical terms and the calibration are those of training."""
    size = {"subjects": 24, "features": 40, "effect": 2}
    train, test = (with_clinic(dcltool.example("simulated", seed=s, **size), s) for s in (0, 1))
    altered = test[:-4].copy()
    altered.X[6:] = altered.X[6:, ::-1] * 50
    altered.obs["age"] += 30 * (np.arange(altered.n_obs) >= 6)
    altered.obs["label"] = np.where(altered.obs["label"] == "case", "control", "case")
    options = {"label": "label", "include": "age,sex", "repeats": 1, "permutations": 0}
    options["params"] = {"n_features": 3}
    first, second = (dcltool.discover(train, test=each, **options) for each in (test, altered))
    pd.testing.assert_frame_equal(first.formula, second.formula, check_exact=True)
    scores = (found.test_predictions[["score_case"]][:6] for found in (first, second))
    pd.testing.assert_frame_equal(*scores, rtol=1e-7, atol=1e-9)


def test_other_held_out_samples_change_nothing_of_a_discovery():
    check_discovery_ignores_the_second_cohort()


@pytest.mark.parametrize("slot", ["clinical", "classifier"])
def test_that_catches_clinical_terms_or_a_classifier_fitted_on_all_samples(monkeypatch, slot):
    leak_all_samples_into(monkeypatch, slot)
    with pytest.raises(AssertionError, match=r"DataFrame\.iloc"):
        check_discovery_ignores_the_second_cohort()


def test_a_subjects_own_label_reaches_neither_its_calibration_nor_its_ladder(cohort):
    def first_fold():
        analysis = analysis_of(cohort, selector="forward", classifier="lda", include="age,sex")
        samples = analysis.cohort.samples
        fold = splits.Fold(1, 1, np.flatnonzero(samples.subjects > 3), np.arange(8))
        found = run_fold(analysis.model(), samples, fold, extras={"sizes": BySize([1, 2, 5])})
        return found.scores, found.extras["sizes"]

    with_clinic(cohort)
    before, swap = first_fold(), {"case": "control", "control": "case"}
    cohort.obs.loc[cohort.obs_names[:8], "label"] = cohort.obs["label"][:8].astype(str).map(swap)
    assert all(map(np.array_equal, before, first_fold()))
    cohort.obs.loc[cohort.obs_names[8:12], "label"] = (
        cohort.obs["label"][8:12].astype(str).map(swap)
    )
    assert not np.array_equal(before[0], first_fold()[0])


def confidence_on_noise():
    """The mean probability of the likelier class, from 20 features that the labels picked."""
    options = {"label": "label", "selector": "anova", "classifier": "lda", "repeats": 1}
    tables = (dcltool.evaluate(noise(seed), **options).predictions for seed in range(2))
    return np.mean([table[["score_a", "score_b"]].max(axis=1).mean() for table in tables])


def test_calibration_selects_afresh_and_by_subject(monkeypatch):
    assert confidence_on_noise() < 0.62
    by_subject = tuning.subject_folds
    monkeypatch.setattr(
        tuning, "subject_folds", lambda y, _, *rest: by_subject(y, np.arange(len(y)), *rest)
    )
    assert confidence_on_noise() > 0.7


def test_noise_scores_at_chance_on_every_rung_with_clinical_columns():
    options = {"label": "label", "include": "age,sex", "selector": "anova", "permutations": 0}
    runs = [
        dcltool.discover(with_clinic(noise(s), s), repeats=1, **options) for s in range(COHORTS)
    ]
    rungs = np.mean([[r["value"] for r in run.metrics["bsr_by_size"]] for run in runs], axis=0)
    assert np.abs(rungs - 0.5).max() < BOUND
