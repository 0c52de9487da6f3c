"""A scikit-learn estimator in a slot of `evaluate` or `compare`."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from cohorts import noise
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import DBSCAN
from sklearn.decomposition import PCA, FactorAnalysis
from sklearn.ensemble import RandomForestClassifier, RandomTreesEmbedding, StackingClassifier
from sklearn.feature_selection import (
    SelectFromModel,
    SelectKBest,
    VarianceThreshold,
    mutual_info_classif,
)
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.manifold import TSNE
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler
from sklearn.svm import SVC

import dcltool
from dcltool import DclError
from dcltool.engine.own.step import OwnStep

KNN = KNeighborsClassifier
FITTED = LogisticRegression().fit([[0], [1]], [0, 1])


def evaluate(adata, **options):
    return dcltool.evaluate(adata, label="label", **{"repeats": 1, "folds": 3, **options})


def scores(adata, **options):
    return evaluate(adata, **options).predictions.filter(like="score_").to_numpy()


def test_estimators_give_what_the_same_built_in_methods_give(cohort):
    logistic = LogisticRegression(class_weight="balanced", tol=1e-9)
    own = scores(cohort, selector=SelectKBest(k=5), reducer=PCA(2), classifier=logistic)
    assert_allclose(own, scores(cohort, selector="anova", n_features=5, reducer="pca"), atol=1e-4)
    assert not hasattr(logistic, "coef_")


def test_dcltools_own_estimators_give_what_their_names_give(cohort):
    named = scores(cohort, selector="forward", classifier="gaussian")
    forward = dcltool.Forward(random_state=None)
    assert_allclose(scores(cohort, selector=forward, classifier="gaussian"), named)
    lasso = dcltool.Lasso(random_state=None)
    piped = scores(cohort, classifier=make_pipeline("passthrough", lasso))
    assert_allclose(piped, scores(cohort, classifier="lasso"))


@pytest.mark.parametrize(
    "slots",
    [
        {"selector": make_pipeline(VarianceThreshold(), SelectKBest(k=4))},
        {"reducer": FactorAnalysis(2), "selector": SelectKBest(k=6), "classifier": KNN(3)},
        {"reducer": RandomTreesEmbedding(30), "selector": SelectKBest(k=3)},
        {"classifier": GridSearchCV(make_pipeline(SelectKBest(), SVC()), {"svc__C": [1, 9]})},
        {"classifier": StackingClassifier([("bayes", GaussianNB())], cv=GroupKFold(3))},
    ],
    ids=str,
)
def test_composed_estimators_find_a_clear_signal(cohort, slots):
    assert evaluate(cohort, **slots).metrics["bsr"]["value"] > 0.75


def test_a_pipeline_selects_what_its_last_step_keeps(cohort):
    twice = scores(cohort, selector=make_pipeline(SelectKBest(k=20), SelectKBest(k=4)))
    assert_allclose(twice, scores(cohort, selector=SelectKBest(k=4)))


def test_a_search_by_groups_splits_the_subjects(cohort):
    splits = []

    class Recording(GroupKFold):
        def split(self, X, y, groups):
            splits.append(len(y) / len(set(groups)))
            return super().split(X, y, groups)

    search = GridSearchCV(KNN(), {"n_neighbors": [1, 3]}, cv=Recording(3))
    evaluate(cohort, classifier=make_pipeline(PCA(2), search))
    assert splits == [cohort.n_obs / 24] * 3


def test_an_estimator_that_writes_to_its_input_spoils_nothing(cohort):
    def run(copy):
        model = make_pipeline(MinMaxScaler(copy=copy), KNN())
        return evaluate(cohort, reducer=MinMaxScaler(copy=copy), classifier=model).predictions

    assert_frame_equal(run(False), run(True))


def test_estimators_that_were_fitted_on_all_samples_leak_nothing():
    adata = noise(0)
    X, y = adata.X, adata.obs["label"].to_numpy() == "b"
    fresh = {"selector": SelectKBest(), "classifier": RandomForestClassifier(9, warm_start=True)}
    expected = scores(adata, **fresh)
    fresh["classifier"].fit(fresh["selector"].fit_transform(X, y), y)
    assert_allclose(scores(adata, **fresh), expected)


def test_only_a_missing_seed_is_filled_in(cohort):
    seen = []

    class Seeded(GaussianNB):
        def __init__(self, random_state=None, device="mine"):
            super().__init__()
            self.random_state, self.device = random_state, device

        def fit(self, X, y):
            seen.append((self.random_state, self.device))
            return super().fit(X, y)

    evaluate(cohort, classifier=Seeded(7))
    assert seen == [(7, "mine")] * 3
    evaluate(cohort, classifier=make_pipeline(Seeded()))
    assert len({seed for seed, _ in seen[3:]} - {None}) == 3


def test_workers_and_shards_give_the_same_result(cohort):
    forest = make_pipeline(FunctionTransformer(lambda X: -X), RandomForestClassifier(5))
    selector = SelectKBest(mutual_info_classif, k=30)
    options = {"selector": selector, "classifier": forest, "permutations": 2}
    cohort.X = cohort.X.round()  # Ties, which the mutual information breaks at random.
    alone = evaluate(cohort, **options)
    shards = [evaluate(cohort, shard=f"{i}/2", **options) for i in (1, 2)]
    for other in (evaluate(cohort, jobs=2, **options), evaluate(cohort, merge=shards, **options)):
        assert_frame_equal(other.predictions, alone.predictions)
        assert other.metrics == alone.metrics
    forest.set_params(randomforestclassifier__max_depth=2)
    with pytest.raises(DclError, match="another recipe"):
        evaluate(cohort, merge=shards, **options)


def test_a_run_resumes_only_with_the_same_estimator(cohort, tmp_path):
    def resumed(classifier):
        progress = dcltool.Progress(tmp_path / "out")
        evaluate(cohort, classifier=classifier, progress=progress)
        return progress.ledger.resumed

    assert [resumed(KNN(3)), resumed(KNN(4)), resumed(KNN(3))] == [False, False, True]


def times(factor):
    return lambda X: X * factor


def class_that_adds(number):
    class Adds(KNN):
        def predict(self, X):
            return super().predict(X + number)

    return Adds


def test_every_difference_changes_the_identity():
    def piped(function):
        return make_pipeline(FunctionTransformer(function), KNN())

    long = np.arange(1, 2000)
    estimators = [
        *(KNN(), KNN(4), class_that_adds(1)(), class_that_adds(2)()),
        *map(piped, (times(1), times(2), lambda X: X + 1, lambda X: X - 1, np.abs, np.exp)),
        *(GridSearchCV(KNN(), {"p": p}) for p in (long, np.where(long == 999, 1, long))),
        *(GridSearchCV(KNN(), {}, cv=KFold(n)) for n in (3, 4)),
    ]
    steps = [OwnStep.holding("classifier", each) for each in estimators]
    assert len({*map(repr, steps)}) == len({str(step.to_dict()) for step in steps}) == len(steps)


SCRIPT = """
import functools, sys, dcltool, numpy as np, scipy.stats
from sklearn.feature_selection import SelectKBest, mutual_info_classif
from sklearn.model_selection import GroupKFold, RandomizedSearchCV
from sklearn.neighbors import KNeighborsClassifier

class OnlyHere(KNeighborsClassifier):
    def fit(self, X, y):
        assert self.weights in {"uniform", "distance", "other"}
        return super().fit(X, y)

options = dict(label="label", repeats=1, folds=2)
options["selector"] = SelectKBest(functools.partial(mutual_info_classif, n_neighbors=2), k=3)
options["classifier"] = RandomizedSearchCV(
    OnlyHere(), {"p": scipy.stats.uniform(1, 2)}, n_iter=2, cv=GroupKFold(2),
    scoring=lambda model, X, y: model.score(X, y), random_state=np.random.RandomState(0),
)
adata = dcltool.example("simulated", subjects=24, features=20)
dcltool.evaluate(adata, shard=f"{sys.argv[1]}/2", **options).write(f"{sys.argv[1]}.shard")
if sys.argv[1] == "2":
    dcltool.evaluate(adata, merge=["1.shard", "2.shard"], **options).write("out")
"""


def test_shards_of_two_processes_merge_and_a_third_collects_them(tmp_path):
    for number in "12":
        env = os.environ | {"PYTHONHASHSEED": number}
        subprocess.run([sys.executable, "-c", SCRIPT, number], cwd=tmp_path, env=env, check=True)
    (name,) = dcltool.collect(tmp_path / "out").table["recipe"]
    assert "estimator=OnlyHere()" in name and "0x" not in name


def test_the_results_name_the_class_and_its_parameters(cohort, tmp_path):
    evaluate(cohort, classifier=KNN(3)).write(tmp_path)
    stored = json.loads((tmp_path / "metrics.json").read_text())["recipe"]["classifier"]
    assert stored["class"].startswith("sklearn.neighbors.KNeighborsClassifier 1.")
    assert stored["params"].items() >= {"n_neighbors": "3", "weights": "'uniform'"}.items()
    assert (
        "The model was the estimator sklearn.neighbors.KNeighborsClassifier, version "
        f"{stored['class'].split()[1]} (n_neighbors=3)."
    ) in (tmp_path / "report.html").read_text()


def test_parameters_are_set_and_tuned(cohort):
    expected = scores(cohort, classifier=KNN(3))
    assert_allclose(scores(cohort, classifier=KNN(), params={"n_neighbors": 3}), expected)
    model, name = make_pipeline(GaussianNB()), "gaussiannb__priors"
    tuned = evaluate(cohort, classifier=model, tune={name: [[1 - 1e-300, 0], None]})
    assert tuned.summary["validation"]["tuned"] == {f"classifier.{name}": {"None": 3}}
    with pytest.raises(DclError, match="needs a list"):
        evaluate(cohort, classifier=KNN(), tune={"n_neighbors": "1,3"})
    with pytest.raises(DclError, match="Did you mean 'n_neighbors'"):
        evaluate(cohort, classifier=KNN(), params={"neighbors": 3})


def test_compare_keeps_estimators_of_one_class_apart(cohort):
    cuts = [FunctionTransformer(lambda X: X[:, :5]), FunctionTransformer(lambda X: X[:, 5:])]
    recipes = [
        {"name": "knn", "selector": "anova", "n_features": 3, "classifier": KNN()},
        *({"classifier": KNN(k)} for k in (1, 9)),
        *({"reducer": cut} for cut in cuts),
    ]
    given = [*recipes, GaussianNB(), "classifier=svm"]
    found = dcltool.compare(cohort, given, label="label", repeats=1, folds=3)
    tables = dict(list(found.predictions.groupby("recipe", sort=False)))
    assert len(tables) == 7 and {"knn", "GaussianNB()", "svm"} < tables.keys()
    for recipe, table in zip(recipes, tables.values(), strict=False):
        alone = scores(cohort, **{key: recipe[key] for key in recipe.keys() - {"name"}})
        assert_allclose(table.filter(like="score_"), alone)


@pytest.mark.parametrize(
    ("recipes", "message"),
    [
        ([KNN(3), KNN(3)], "Two recipes are both"),
        ([KNN(3), {"clasifier": KNN()}], "Did you mean 'classifier'"),
        ([KNN(3), {"params": "C=1"}], "must be a dictionary"),
        (RandomForestClassifier(), "compare takes 2 to"),
    ],
    ids=range(4),
)
def test_compare_refuses(cohort, recipes, message):
    with pytest.raises(DclError, match=message):
        dcltool.compare(cohort, recipes, label="label")


class CallsOnly(ClassifierMixin, BaseEstimator):
    def __init__(self, shift=0):
        self.shift = shift

    def fit(self, X, y):
        self.model_ = GaussianNB().fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(X) + self.shift


def test_a_classifier_without_scores_is_scored_by_its_calls(cohort):
    found = evaluate(cohort, classifier=CallsOnly())
    assert found.metrics["bsr"] == evaluate(cohort, classifier=GaussianNB()).metrics["bsr"]
    assert found.metrics["auc"]["value"] == pytest.approx(found.metrics["bsr"]["value"])
    assert "brier" not in found.metrics
    assert any("CallsOnly gives a class but no score" in note for note in found.summary["notes"])


@pytest.mark.parametrize(
    ("slot", "estimator", "message"),
    [
        ("classifier", KNN, r"is a class.*KNeighborsClassifier\(\)"),
        ("classifier", 3, "neither a method's name nor"),
        ("classifier", LinearRegression(), "is for a continuous outcome only"),
        (
            "classifier",
            make_pipeline(PCA(), LinearRegression()),
            "is for a continuous outcome only",
        ),
        ("classifier", DBSCAN(), "calls it a clusterer"),
        ("classifier", SelectKBest(), "wrong slot: it is a selector"),
        ("selector", PCA(), "wrong slot: it is a reducer"),
        ("reducer", KNN(), "wrong slot: it is a classifier"),
        ("reducer", TSNE(), "no method transform"),
        ("classifier", FrozenEstimator(FITTED), r"earlier fit \(FrozenEstimator"),
        ("classifier", CalibratedClassifierCV(FrozenEstimator(FITTED)), "FrozenEstimator"),
        ("classifier", StackingClassifier([("a", FITTED)], cv="prefit"), "cv='prefit'"),
        ("selector", SelectFromModel(FITTED, prefit=True), "prefit=True"),
        ("reducer", FunctionTransformer(FITTED.predict_proba), "a method of LogisticRegression"),
        (
            "classifier",
            GridSearchCV(make_pipeline(SVC()), [{"svc": [FrozenEstimator(FITTED)]}]),
            "FrozenEstimator",
        ),
        ("selector", make_pipeline(PCA(), SelectKBest()), "selects among new features"),
        ("classifier", KNN(-1), "KNeighborsClassifier failed in a fold.*n_neighbors"),
        ("classifier", CallsOnly(0.5), "values that are not classes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_evaluate_refuses(cohort, slot, estimator, message):
    with pytest.raises(DclError, match=message):
        evaluate(cohort, **{slot: estimator})


def test_commands_that_store_a_recipe_refuse_an_estimator(cohort):
    slots = {"selector": SelectKBest(), "reducer": PCA(), "classifier": RandomForestClassifier()}
    for slot, estimator in slots.items():
        with pytest.raises(DclError, match=r"holds no pickle or code\. Name one of"):
            dcltool.fit(cohort, label="label", **{slot: estimator})
    with pytest.raises(DclError, match="only evaluate and compare"):
        dcltool.select(cohort, SelectKBest(), label="label")
