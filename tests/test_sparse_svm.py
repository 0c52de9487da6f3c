from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import linprog
from sklearn.svm import SVC

import dcltool
from dcltool.methods.solvers import l1_program
from dcltool.methods.solvers.l1_program import L1Program


def full_program(X, signs, costs):
    """The optimum over w⁺, w⁻, ξ and b, with every feature present."""
    n, d = X.shape
    signed = sparse.csr_array(signs[:, None] * X)
    A = sparse.hstack([signed, -signed, sparse.eye(n), -signs[:, None]])
    bounds = [(0, None)] * (2 * d + n) + [(None, None)]
    return linprog(np.r_[np.ones(2 * d), costs, 0], -A, -np.ones(n), bounds=bounds).fun


def objective(X, signs, costs, w, b):
    return np.abs(w).sum() + costs @ np.maximum(0, 1 - signs * (X @ w + b))


@pytest.mark.filterwarnings("ignore:.*used no feature")
@given(
    seed=st.integers(0, 10_000),
    n=st.integers(4, 40),
    d=st.integers(1, 300),
    C=st.sampled_from([0.001, 0.1, 1, 100]),
    scale=st.sampled_from([0.001, 1, 1000]),
    balanced=st.booleans(),
    tied=st.booleans(),
)
def test_the_objective_equals_linprogs(seed, n, d, C, scale, balanced, tied):
    rng = np.random.default_rng(seed)
    y = np.r_[0, 1, rng.random(n - 2) < 0.3].astype(int)
    X = scale * (3 + (rng.integers(3, size=(n, d)) if tied else rng.normal(size=(n, d))))
    costs = C * (n / 2 / np.bincount(y)[y] if balanced else np.ones(n))
    model = dcltool.SparseSVM(C, class_weight="balanced" if balanced else None).fit(X, y)
    expected = pytest.approx(full_program(X, 2 * y - 1, costs), rel=1e-6, abs=1e-9)
    assert model.objective_ == expected
    assert objective(X, 2 * y - 1, costs, model.coef_[0], model.intercept_[0]) == expected


def test_the_objective_equals_linprogs_on_leukemia(real):
    adata = dcltool.read(real("leukemia"))
    X, y = adata.X.astype(float), (adata.obs["label"] == "NEG").to_numpy()
    model = dcltool.SparseSVM().fit(X, y)
    assert model.objective_ == pytest.approx(full_program(X, 2 * y - 1, np.ones(79)), abs=1e-6)
    assert 0 < np.count_nonzero(model.coef_) < 79


def test_solving_again_after_removal_reaches_the_optimum_of_what_is_left():
    rng = np.random.default_rng(0)
    X, signs, costs = rng.normal(size=(20, 60)), np.resize([1.0, -1], 20), np.ones(20)
    program, left = L1Program(X, signs, costs), np.ones(60, dtype=bool)
    for _ in range(8):
        w, _, value = program.solve()
        assert not w[~left].any()
        assert value == pytest.approx(full_program(X * left, signs, costs), rel=1e-6)
        program.forbid(np.flatnonzero(w))
        left &= w == 0


def test_a_weight_per_class_multiplies_c():
    X, y = np.random.default_rng(0).normal(size=(30, 2)), np.resize(["a", "b"], 30)
    model = dcltool.SparseSVM(2, class_weight={"b": 3}).fit(X, y)
    expected = full_program(X, np.where(y == "b", 1, -1), np.where(y == "b", 6, 2))
    assert model.objective_ == pytest.approx(expected)


def test_stopping_short_is_an_error(monkeypatch):
    monkeypatch.setattr(l1_program, "_MOST_PASSES", 1)
    with pytest.raises(dcltool.DclError, match="did not converge"):
        dcltool.SparseSVM().fit(np.random.default_rng(0).normal(size=(20, 5000)), [0, 1] * 10)


@pytest.mark.parametrize(
    ("model", "binary"),
    [
        (dcltool.LinearSVM(), SVC(kernel="linear", class_weight="balanced")),
        (dcltool.SparseSVM(), dcltool.SparseSVM()),
    ],
)
def test_each_pair_is_fitted_on_its_own_samples_and_features(model, binary):
    rng = np.random.default_rng(0)
    X, y, support = rng.normal(size=(40, 12)), np.arange(40) % 4, rng.random((6, 12)) < 0.5
    model.fit(X, y, pair_support=support)
    assert not model.coef_[~support].any()
    for pair, classes in enumerate(combinations(range(4), 2)):
        rows = np.isin(y, classes)
        expected = binary.fit(X[rows][:, support[pair]], y[rows]).decision_function(
            X[:, support[pair]]
        )
        assert_allclose(X @ model.coef_[pair] + model.intercept_[pair], expected, atol=0.02)


def test_a_tied_vote_goes_by_a_fair_seeded_coin_of_each_row():
    X = np.random.default_rng(0).normal(size=(3000, 2))

    def circular(seed):
        model = dcltool.LinearSVM(random_state=seed).fit(X[:8], np.arange(8) % 4)
        # 0 beats 1, 1 beats 2 and 2 beats 0, whatever the sample. All of them beat 3.
        model.coef_[:], model.intercept_ = 0, np.array([-1, 5, -1, -1, -1, -1.0])
        return model

    winners = circular(0).predict(X)
    assert_allclose(np.bincount(winners, minlength=4) / 3000, [1 / 3] * 3 + [0], atol=0.03)
    assert_array_equal(circular(0).predict(X[:50][::-1]), winners[:50][::-1])
    assert np.mean(circular(1).predict(X) == winners) < 0.4


def test_a_model_that_uses_no_feature_says_so():
    with pytest.warns(UserWarning, match="used no feature"):
        dcltool.SparseSVM().fit([[0], [0.01], [0.02], [0.03]], [0, 0, 1, 1])
