"""The classical methods, each against an independent reference."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats
from scipy.spatial.distance import cdist
from sklearn import manifold
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

import dcltool


def data(seed=0, classes=3, samples=40, features=80):
    rng = np.random.default_rng(seed)
    y = np.r_[np.arange(classes), rng.integers(classes, size=samples - classes)]
    return rng.normal(size=(samples, features)) + 1.5 * (y[:, None] == np.arange(features)), y


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("features", [6, 80])
def test_classifiers_match_scikit_learn(classes, features):
    (X, y), new = data(0, classes, features=features), data(1, classes, features=features)[0]
    theirs = LogisticRegression(class_weight="balanced", tol=1e-9, max_iter=9999).fit(X, y)
    ours = dcltool.Logistic().fit(X, y)
    assert_allclose(ours.predict_proba(new), theirs.predict_proba(new), atol=1e-3)

    theirs = SVC(kernel="linear", class_weight="balanced", break_ties=True).fit(X, y)
    ours = dcltool.LinearSVM().fit(X, y)
    assert_allclose(ours.decision_function(new), theirs.decision_function(new), atol=1e-2)
    votes = np.sort(theirs.decision_function(new).round().reshape(len(new), -1))
    clear = votes[:, -1] > votes[:, -2] if classes > 2 else slice(None)
    assert_array_equal(ours.predict(new)[clear], theirs.predict(new)[clear])

    theirs = RandomForestClassifier(30, class_weight="balanced", random_state=0).fit(X, y)
    ours = dcltool.RandomForest(n_trees=30).fit(X, y)
    assert_allclose(ours.predict_proba(new), theirs.predict_proba(new), atol=1e-12)


def test_gaussian_separates_classes_that_differ_only_in_spread_and_lda_does_not():
    y = np.arange(2400) % 2
    X = np.random.default_rng(0).normal(size=(2400, 4)) * np.array([1, 3])[y, None]
    known, new = (X[:400], y[:400]), (X[400:], y[400:])
    assert dcltool.Gaussian().fit(*known).score(*new) > 0.85  # The true densities give 0.93.
    assert dcltool.LDA().fit(*known).score(*new) < 0.6


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("step", [1, 7])
def test_svm_rfe_matches_scikit_learns_rfe(classes, step):
    X, y = data(classes=classes)
    theirs = RFE(SVC(kernel="linear", class_weight="balanced"), n_features_to_select=10, step=step)
    ours = dcltool.SVMRFE(10, step=step).fit(X, y)
    assert_array_equal(ours.get_support(), theirs.fit(X, y).get_support())


def test_svm_rfe_keeps_its_digits_after_a_huge_feature_goes():
    X, y = data(classes=2, features=30)
    X[:, -1] *= 1e3
    theirs = RFE(SVC(kernel="linear", C=0.01, class_weight="balanced"), n_features_to_select=5)
    ours = dcltool.SVMRFE(5, step=1, C=0.01).fit(X, y)
    assert_array_equal(ours.get_support(), theirs.fit(X, y).get_support())


def test_forest_selectors_match_scikit_learn():
    X, y = data(features=12)
    forest = RandomForestClassifier(40, class_weight="balanced", random_state=0)
    assert_allclose(
        dcltool.RFMDG(n_trees=40).fit(X, y).scores_, forest.fit(X, y).feature_importances_
    )
    ours = dcltool.RFRFE(4, n_trees=40, step=2).fit(X, y)
    assert_array_equal(
        ours.support_, RFE(forest, n_features_to_select=4, step=2).fit(X, y).support_
    )


def test_anova_matches_scipy_and_copes_with_degenerate_columns():
    X, y = data()
    expected = stats.f_oneway(*(X[y == c] for c in range(3))).statistic
    assert_allclose(dcltool.ANOVA().fit(X, y).scores_, expected)
    X[:, 10], X[:, 11] = 0.1, 0.3 * y
    assert dcltool.ANOVA().fit(X, y).ranking_[[10, 11]].tolist() == [80, 1]


@pytest.mark.parametrize("features", [5, 200])
def test_pca_matches_the_svd(features):
    X, new = (data(seed, samples=60, features=features)[0] for seed in (0, 1))
    axes = np.linalg.svd(X - X.mean(axis=0))[2][:2]
    expected = (new - X.mean(axis=0)) @ axes.T
    assert_allclose(abs(dcltool.PCA().fit(X).transform(new)), abs(expected), atol=1e-8)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(dcltool.Isomap, manifold.Isomap), (dcltool.LLE, manifold.LocallyLinearEmbedding)],
)
def test_placement_matches_scikit_learns_transform(ours, theirs):
    X, new = data(features=6)[0], data(1, features=6)[0]
    expected = theirs(n_neighbors=10, eigen_solver="dense").fit(X).transform(new)
    assert_allclose(abs(ours().fit(X).transform(new)), abs(expected), atol=1e-6)


def test_mds_places_a_sample_at_a_minimum_of_its_stress():
    X, new = data(features=4)[0], data(1, features=4)[0][:5]
    model = dcltool.MDS().fit(X)
    for point, distances in zip(model.transform(new), cdist(new, X), strict=True):

        def stress(p, distances=distances):
            return np.square(np.linalg.norm(model.embedding_ - p, axis=1) - distances).sum()

        assert stress(point) == pytest.approx(optimize.minimize(stress, point).fun, rel=1e-4)


@pytest.mark.parametrize("name", ["MDS", "Isomap", "LLE", "TSNE", "UMAP"])
def test_a_training_sample_keeps_its_place(name):
    X = data()[0]
    model = getattr(dcltool, name)().fit(X)
    assert_array_equal(model.transform(X), model.embedding_)
