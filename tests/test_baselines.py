"""The lasso, the elastic net and PLS-DA, against plain scikit-learn fits on all columns."""

import numpy as np
import pytest
from cohorts import noise
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from dcltool import PLSDA, ElasticNet, ElasticNetSelector, Lasso, LassoSelector
from dcltool.engine.splits import subject_folds
from dcltool.plugin.validation import seed_of

pytestmark = pytest.mark.filterwarnings("error")
CLASSIFIERS = [Lasso, ElasticNet, PLSDA]


def unequal_classes(classes, features):
    """The classes have 30, 15 and 10 samples. The features differ in their scale."""
    rng = np.random.default_rng(classes)
    y = np.repeat(np.arange(classes), [30, 15, 10][:classes])
    X = rng.normal(size=(len(y), features))
    X[:, :6] += 1.2 * (y[:, None] == np.arange(6) % classes)
    return X * rng.uniform(0.7, 1.4, features) + 0.3, y


def saga(X, y, penalty, l1_ratio):
    model = LogisticRegression(l1_ratio=l1_ratio, solver="saga")
    # scikit-learn's versions name the penalty in different ways.
    known, strength = model.get_params(), len(y) * penalty
    model.set_params(**{"alpha": strength} if "alpha" in known else {"C": 1 / strength})
    if known.get("penalty") == "l2":
        model.set_params(penalty="elasticnet")
    model.set_params(class_weight="balanced", tol=1e-8, max_iter=100_000, random_state=0)
    return model.fit(X, y)


@pytest.mark.parametrize("features", [8, 80])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("model", [Lasso(penalty=0.04), ElasticNet(penalty=0.06, l1_ratio=0.3)])
def test_the_weights_are_those_of_saga(model, classes, features):
    X, y = unequal_classes(classes, features)
    expected = saga(X, y, model.penalty, model.l1_ratio)
    assert_allclose(model.fit(X, y).coef_, expected.coef_, atol=1e-3)
    assert_array_equal(model.coef_ == 0, expected.coef_ == 0)
    assert_allclose(model.predict_proba(X), expected.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize("features", [8, 80])
@pytest.mark.parametrize("classes", [2, 3])
def test_pls_da_is_plain_pls_on_classes_repeated_to_one_size(classes, features):
    X, y = unequal_classes(classes, features)
    rows = np.repeat(np.arange(len(y)), y + 1)
    pls = PLSRegression(3, scale=False, tol=1e-12).fit(X[rows], np.eye(classes)[y[rows]])
    scaler, new = StandardScaler().fit(pls.x_scores_), X[::-1] / 2 + X / 3
    logistic = LogisticRegression(class_weight="balanced", tol=1e-9)
    logistic.fit(scaler.transform(pls.transform(X)), y)
    expected = logistic.predict_proba(scaler.transform(pls.transform(new)))
    assert_allclose(PLSDA(n_components=3).fit(X, y).predict_proba(new), expected, atol=1e-4)


def test_the_chosen_penalty_has_the_lowest_held_out_loss():
    (X, y), subjects = unequal_classes(2, 80), np.arange(45) // 3
    model = Lasso(random_state=0).fit(X, y, subjects)

    def loss(penalty):
        found = np.zeros((len(y), 2))
        for fold in subject_folds(y, subjects, 5, seed_of(model)):
            fitted = Lasso(penalty=penalty).fit(X[fold.train], y[fold.train])
            found[fold.test] = fitted.predict_proba(X[fold.test])
        return log_loss(y, found, sample_weight=1 / np.bincount(y)[y])

    assert loss(model.penalty_) < min(loss(model.penalty_ * f) for f in (0.3, 0.6, 1.7, 3))
    assert_allclose(model.coef_, Lasso(penalty=model.penalty_).fit(X, y).coef_)


@pytest.mark.parametrize("model", CLASSIFIERS)
def test_repeated_visits_do_not_pass_for_a_signal(model):
    def size(adata, groups):
        return np.abs(model(random_state=0).fit(adata.X, adata.obs["label"], groups).coef_).sum()

    cohorts = [noise(seed) for seed in range(4)]
    by_subject = sum(size(adata, adata.obs["subject"]) for adata in cohorts)
    assert by_subject < 0.95 * sum(size(adata, None) for adata in cohorts)


@pytest.mark.parametrize("model", CLASSIFIERS)
def test_one_subject_in_a_class_is_fitted_without_a_search(model):
    X, y = unequal_classes(2, 80)
    assert model().fit(X, y, groups=y).score(X, y) > 0.9


@pytest.mark.parametrize("model", CLASSIFIERS)
@pytest.mark.parametrize("X", [np.full((8, 20), 0.1), np.tile([[0.0], [1.0]], (4, 1))])
def test_features_that_say_nothing_give_even_odds(model, X):
    fitted = model(random_state=0).fit(X, [0, 0, 0, 0, 0, 0, 1, 1])
    assert_allclose(fitted.predict_proba(X + 1), 0.5)


@pytest.mark.parametrize(("model", "unit"), [(Lasso, 1e4), (ElasticNet, 1), (PLSDA, 1e4)])
def test_the_weights_are_in_the_units_of_the_input(model, unit):
    X, y = unequal_classes(3, 80)
    plain, raw = (model(random_state=0).fit(M, y).predict_proba(M) for M in (X, X * unit + 1e6))
    assert_allclose(raw, plain, atol=2e-3)


def test_pls_da_takes_no_more_components_than_there_are():
    X, y = unequal_classes(2, 8)
    assert PLSDA(n_components=5).fit(X[:, [0, 1, 0, 1]], y).n_components_ == 2


@pytest.mark.parametrize(
    ("selector", "model"), [(LassoSelector, Lasso), (ElasticNetSelector, ElasticNet)]
)
def test_a_selector_keeps_only_features_with_a_weight(selector, model):
    X, y = unequal_classes(3, 80)
    weights = np.abs(model(penalty=0.1).fit(X, y).coef_).max(axis=0) * X.std(axis=0)
    assert 3 < np.count_nonzero(weights) < 70
    for most in (0, 70):
        assert_array_equal(selector(most, 0.1).fit(X, y).get_support(), weights > 0)
    three = selector(3, 0.1).fit(X, y)
    assert set(three.get_support(indices=True)) == set(np.argsort(-weights)[:3])
    assert sorted(three.ranking_) == list(range(1, 81))
    empty = selector(3, 100).fit(X, y)
    assert not empty.get_support().any() and empty.ranking_.argmin() < 6


@pytest.mark.filterwarnings("ignore:No features were selected")
@parametrize_with_checks([Lasso(), ElasticNet(penalty=0.05), PLSDA(), LassoSelector(penalty=0.05)])
def test_scikit_learn_accepts_the_baselines(estimator, check, monkeypatch):
    if check.func.__name__ == "check_array_api_input":
        monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)
