"""The mathematics of the linear search and of its classifier, against plain references."""

import numpy as np
import pytest
from cohorts import table
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression, LogisticRegression

import dcltool
from dcltool.engine import evidence
from dcltool.engine.evidence import fences, weigh_evidence
from dcltool.methods.classifiers.lda import best_factor
from dcltool.methods.discriminant.blend import log_densities
from dcltool.methods.discriminant.moments import Moments
from dcltool.methods.search import forward_search


def moments(seed=0, features=25):
    rng, y = np.random.default_rng(seed), np.arange(90) % 3
    X = rng.normal(size=(90, features)) @ rng.normal(size=(features, features)) / 5
    X += rng.normal(0, 0.5, (3, features))[y]
    return X, y, Moments.of(X, y, np.arange(90)), within(X, y)


def within(X, y):
    pooled = LinearDiscriminantAnalysis(store_covariance=True).fit(X, y).covariance_
    return pooled * len(y) / (len(y) - len(set(y)))


def test_the_search_matches_one_that_inverts_every_matrix():
    X, y, data, pooled = moments()
    covariance = 0.4 * pooled + np.diag(0.6 * np.diag(pooled) + 3 * 2)
    gaps = np.array([X[y == a].mean(0) - X[y == b].mean(0) for a, b in ((0, 1), (0, 2), (1, 2))])

    def bound(panel):
        inverse = np.linalg.inv(covariance[np.ix_(panel, panel)])
        return sum(np.exp(-gap[panel] @ inverse @ gap[panel] / 8) for gap in gaps)

    panel = []
    for _ in range(10):
        panel.append(min(set(range(25)) - set(panel), key=lambda new: bound([*panel, new])))
    assert forward_search(gaps, data.residuals, np.full(25, 2), 0.4, 10).tolist() == panel


def test_for_a_number_the_search_is_least_squares_forward_selection():
    X = moments()[0]
    X, y = X - X.mean(0), X[:, :8].sum(1) + np.random.default_rng(1).normal(size=90)
    found = forward_search((y @ X)[None], X, np.zeros(25), 1, 6)
    everyone = [(np.arange(90), np.arange(90))]
    reference = SequentialFeatureSelector(LinearRegression(), n_features_to_select=6, cv=everyone)
    assert sorted(found) == reference.fit(X, y).get_support(indices=True).tolist()


def test_without_moderation_the_evidence_is_that_of_nested_least_squares(monkeypatch):
    monkeypatch.setattr(evidence, "PRIOR", 0)
    X, y, *_ = moments()
    plain = weigh_evidence(X, np.eye(3)[y], X[:, :0])
    reference = stats.f_oneway(*(X[y == c] for c in range(3)))
    assert_allclose(plain.statistic, reference.statistic)
    assert_allclose(plain.fdr, stats.false_discovery_control(reference.pvalue))

    X, given = X[:, 2:], X[:, :2]
    small, large = (
        np.square(X - LinearRegression().fit(columns, X).predict(columns)).sum(0)
        for columns in (given, np.column_stack([given, y == 1, y == 2]))
    )
    assert_allclose(weigh_evidence(X, np.eye(3)[y], given).statistic, (small / large - 1) * 85 / 2)


def test_moderation_pools_variances_in_measured_units():
    X, y, *_ = moments()
    variances = np.array([X[y == c].var(0) for c in range(3)]).sum(0) * 30 / 87
    moderated = (87 * variances + 4 * np.median(variances)) / 91
    reference = stats.f_oneway(*(X[y == c] for c in range(3))).statistic * variances / moderated
    spread = X.std(0)
    assert_allclose(weigh_evidence(X / spread, np.eye(3)[y], X[:, :0], spread).statistic, reference)


def test_visits_are_no_further_evidence():
    rng, y = np.random.default_rng(0), np.arange(30) % 2
    X = rng.uniform(size=(30, 40)) + 0.2 * y[:, None]
    once, who = dcltool.Forward().fit(X, y).fdr_, np.repeat(np.arange(30), 4)
    assert_allclose(dcltool.Forward().fit(X[who], y[who], who).fdr_, once)


@pytest.mark.parametrize("kind", ["small units", "rarely detected"])
def test_an_unusual_marker_is_found(kind):
    rng, y = np.random.default_rng(0), (np.arange(100) < 20) * 1
    X = rng.normal(size=(100, 200))
    X[:, 0] = (X[:, 0] + 2.5 * y) / 10_000 if kind == "small units" else y * rng.uniform(2, 4, 100)
    assert "f0000" in dcltool.fit(table(X, label=y), label="label", selector="forward").panel


@pytest.mark.parametrize("features", [6, 150])
def test_the_discriminant_matches_plain_algebra(features):
    X, y, *_ = moments(features=features)
    first, third = np.sort(X, axis=0)[[22, 67]]
    assert_allclose(fences(X), [2 * first - third, 2 * third - first])
    Z = X.clip(2 * first - third, 2 * third - first)
    pooled, heed = within(Z, y), 90 / 190
    covariance = heed * pooled + np.diag((1 - heed) * np.diag(pooled) + 0.01 * Z.var(0))
    normals = [stats.multivariate_normal(Z[y == c].mean(0), covariance) for c in range(3)]
    expected = softmax(np.column_stack([normal.logpdf(Z) for normal in normals]), axis=1)
    assert_allclose(dcltool.LDA().fit(X, y).predict_proba(X), expected, atol=1e-9)


def test_a_feature_gets_no_credit_for_following_a_clinical_column():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    age = rng.uniform(-1, 1, 60) + y
    follower = np.sin(np.arange(60) // 2) / 2 + age
    both = dcltool.LDA().fit(np.column_stack([follower, age]), y, n_given=1)
    assert abs(both.coef_[0, 0]) < 0.15 * both.coef_[0, 1]
    assert (
        dcltool.LDA().fit(np.column_stack([follower, age]), y).coef_[0, 0] > 0.4 * both.coef_[0, 1]
    )


def test_with_many_subjects_the_factor_is_the_logistic_slope():
    rng, y = np.random.default_rng(0), np.arange(20_000) % 2
    score = 5 * (rng.normal(size=len(y)) + y - 0.5)
    slope = LogisticRegression(C=1e9, fit_intercept=False).fit(score[:, None], y).coef_.item()
    logits = np.column_stack([np.zeros(len(y)), score])
    assert best_factor(logits, y, np.arange(len(y))) == pytest.approx(slope, rel=0.01)


@pytest.mark.parametrize("selector", ["forward", "anova"])
def test_probabilities_come_true_in_new_patients(selector):
    """The slope of their log-odds is 1 if they do, and far below if selection flatters them."""
    disease, odds, truth = {"visits": 1, "features": 300, "effect": 0.8, "batch_sd": 0}, [], []
    new = dcltool.example("simulated", seed=99, subjects=600, **disease)
    for seed in range(12):
        adata = dcltool.example("simulated", seed=seed, **disease)
        model = dcltool.fit(adata, label="label", selector=selector, classifier="lda")
        odds += stats.logistic.ppf(dcltool.predict(model, new)["score_case"]).tolist()
        truth += (new.obs["label"] == "case").tolist()
    known = np.isfinite(odds)
    odds, truth = np.array(odds)[known], np.array(truth)[known]
    assert 0.8 < LogisticRegression(C=1e9).fit(odds[:, None], truth).coef_.item() < 1.4
    sure = expit(np.abs(odds)) > 0.9
    assert ((odds > 0) == truth)[sure].mean() > 0.9


def test_the_gaussian_log_densities_match_scipy():
    X, y, data, pooled = moments(features=4)
    covariance = 0.9 * pooled + 0.1 * np.diag(np.diag(pooled) + 0.02)
    normals = [stats.multivariate_normal(X[y == c].mean(0), covariance) for c in range(3)]
    expected = np.column_stack([normal.logpdf(X) for normal in normals])
    assert_allclose(log_densities(X, data)[1] - 2 * np.log(2 * np.pi), expected)


def test_gaussian_is_the_blend_that_it_scored():
    X, y = np.random.default_rng(0).uniform(size=(90, 4)), np.arange(90) % 3
    X += 0.2 * np.eye(4)[y]
    Z, fitted = (X - X.mean(0)) / X.std(0), dcltool.Gaussian().fit(X, y)
    logits = np.tensordot(fitted.blend_, log_densities(Z, Moments.of(Z, y, np.arange(90))), 1)
    assert_allclose(fitted.predict_proba(X), softmax(logits, axis=1), atol=1e-9)
