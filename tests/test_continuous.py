"""What only a number has: its metrics, its prediction intervals and its regressions."""

import numpy as np
import pandas as pd
import pytest
from cohorts import ROLES, graded
from numpy.testing import assert_allclose
from scipy.stats import spearmanr
from sklearn import linear_model, metrics
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import dcltool
from dcltool.engine.ordered.response import Response
from dcltool.engine.ordered.target import shuffled_rows

NUMBER = ROLES["continuous"]
REFERENCES = {
    "r2": metrics.r2_score,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "spearman": lambda *pair: spearmanr(*pair).statistic,
}


@pytest.mark.parametrize("parts", [["repeat"], ["repeat", "cohort"]])
def test_the_metrics_are_those_of_other_libraries(parts):
    adata = graded("continuous", visits=2)
    adata.obs["outcome"], adata.obs["site"] = adata.obs["outcome"].round(-1), np.arange(120) // 50
    result = dcltool.evaluate(adata, **NUMBER, cohort="site" if parts[1:] else None)
    for name, reference in REFERENCES.items():
        each = [
            reference(r["outcome"], r["predicted"]) for _, r in result.predictions.groupby(parts)
        ]
        low, high = result.metrics[name]["ci"]
        assert (
            low < result.metrics[name]["value"] == pytest.approx(np.mean(each))
            and np.mean(each) < high
        )


@pytest.mark.parametrize("features", [10, 200])
def test_the_regressions_are_those_of_scikit_learn(features):
    adata = graded("continuous", features=features)
    X, y = adata.X, adata.obs["outcome"].to_numpy()
    y = y / y.std()
    forest = RandomForestRegressor(9, max_features="sqrt", min_samples_leaf=3, random_state=0)
    pairs = [
        (dcltool.Ridge(penalty=0.3), linear_model.Ridge(0.3 * 60)),
        (dcltool.LassoRegressor(penalty=0.1), linear_model.Lasso(0.1, tol=1e-10)),
        (dcltool.ElasticNetRegressor(penalty=0.2), linear_model.ElasticNet(0.2, tol=1e-10)),
        (dcltool.RandomForestRegressor(n_trees=9), forest),
    ]
    for own, theirs in pairs:
        assert_allclose(
            own.fit(X, y).predict(X[::-1] + 0.1), theirs.fit(X, y).predict(X[::-1] + 0.1), atol=1e-3
        )


def test_ridge_takes_the_penalty_that_refitting_without_each_subject_would():
    adata = graded("continuous", subjects=25, visits=3, features=100)[:-1]
    X, y, who = np.array(adata.X), adata.obs["outcome"].to_numpy(), adata.obs["subject"]
    alphas, how = np.square(X - X.mean(0)).sum() * np.geomspace(10, 1e-6, 29), LeaveOneGroupOut()
    said = (cross_val_predict(linear_model.Ridge(a), X, y, groups=who, cv=how) for a in alphas)
    best = alphas[np.argmin([metrics.mean_squared_error(y, each) for each in said])]
    assert dcltool.Ridge().fit(X, y, who).penalty_ * len(y) == pytest.approx(best)


def test_a_strong_marker_is_not_shrunk():
    adata = graded("continuous", subjects=100, signal=0)
    adata.obs["outcome"] = 30 * adata.X[:, 0] + adata.obs["outcome"]
    assert dcltool.evaluate(adata, **NUMBER, recipe="discover").metrics["r2"]["value"] > 0.85


@pytest.mark.parametrize("recipe", ["classifier=ridge", "discover", "classifier=lasso"])
def test_the_units_of_the_outcome_change_nothing(recipe):
    adata = graded("continuous")
    plain = dcltool.evaluate(adata, **NUMBER, recipe=recipe, repeats=1).predictions
    adata.obs["outcome"] = adata.obs["outcome"] * 1e-6 - 3
    small = dcltool.evaluate(adata, **NUMBER, recipe=recipe, repeats=1)
    assert_allclose(
        (small.predictions[["predicted", "high"]] + 3) * 1e6, plain[["predicted", "high"]], 1e-4
    )
    assert "0.00 " not in next(line for line in repr(small).splitlines() if "RMSE" in line)


@pytest.mark.parametrize("recipe", [{}, {"selector": "forward", "classifier": "robust-ridge"}])
def test_prediction_intervals_hold_for_new_subjects_after_repeated_visits(recipe):
    def share(seed):
        model = dcltool.fit(graded("continuous", seed, 40, visits=4), **NUMBER, **recipe)
        rows = dcltool.predict(model, new := graded("continuous", 99, subjects=500))
        return np.mean((rows["low"] < (y := new.obs["outcome"].to_numpy())) & (y < rows["high"]))

    assert 0.92 < np.mean([share(seed) for seed in range(12)]) < 0.98


def test_repeated_visits_are_not_taken_for_more_evidence():
    adata = graded("continuous", subjects=30, visits=5, signal=0, features=4000)
    found = Response(adata.obs["outcome"].to_numpy()).evidence(adata.X, np.arange(150) // 5)
    assert 0.03 < np.mean(found.p < 0.05) < 0.06


def test_a_shuffle_moves_whole_subjects_within_their_cohort():
    subjects = np.repeat(np.arange(12), [1, 2, 3] * 4)
    cohort, y = subjects // 6, 10.0 * subjects + np.where(subjects % 3, np.arange(24) / 100, 0)
    rng = np.random.default_rng(0)
    draws = np.array([shuffled_rows(y, subjects, cohort, rng) for _ in range(50)])
    for rows in draws:
        assert sorted(rows) == [*range(24)] and (cohort[rows] == cohort).all()
        assert (pd.Series(subjects[rows]).groupby(subjects).nunique() == 1).all()
    assert {*draws[:, 3]} == {3, 4, 5, 9, 10, 11}


def test_a_signal_between_subjects_beats_the_shuffles_though_visits_differ():
    adata = graded("continuous", visits=3)
    adata.obs["outcome"] += np.random.default_rng(0).normal(size=180)
    result = dcltool.evaluate(adata, **NUMBER, repeats=1, permutations=19)
    assert max(result.metrics["r2"]["null"]) < 0.2 < result.metrics["r2"]["value"]
    assert result.metrics["rmse"]["p_value"] == 0.05


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([0, 1] * 30, "only 2 values.*`label` in place"),
        (["low", "high"] * 30, "must hold numbers.*For classes"),
        (["<5", *range(59)], "holds '<5'"),
        ([-999, *range(59)], "code for a missing value"),
        ([1, 2, 3, *[np.nan] * 57], "Only 3 subjects"),
    ],
)
def test_refusals(values, cause):
    (adata := graded("continuous")).obs["outcome"] = values
    with pytest.raises(dcltool.DclError, match=cause):
        dcltool.evaluate(adata, **NUMBER)


def test_an_outcome_that_is_mostly_zero_can_be_scored(tmp_path):
    adata = graded("continuous", subjects=100)
    adata.obs["outcome"] = (adata.obs["outcome"] - 65).clip(0)
    (found := dcltool.discover(adata, **NUMBER, permutations=0)).write(tmp_path)
    assert found.metrics["spearman"]["value"] > 0.3


def test_a_regressor_of_ones_own_is_scored():
    adata = graded("continuous")
    pair = {"classifier": linear_model.Ridge(48)}, {"params": {"penalty": 1}}
    assert_allclose(
        *(dcltool.evaluate(adata, **NUMBER, **o).predictions["high"][:60] for o in pair), 0.03
    )
    with pytest.raises(dcltool.DclError, match="LogisticRegression is for classes only"):
        dcltool.evaluate(adata, **NUMBER, classifier=linear_model.LogisticRegression())


@pytest.mark.parametrize(("permutations", "signal"), [(0, False), (39, True)])
def test_a_clear_order_with_an_uncertain_r2_is_not_called_chance(permutations, signal, real):
    adata = dcltool.read(real("flu_h3n2"))
    found = dcltool.discover(
        adata, outcome="hours", repeats=1 if signal else 3, permutations=permutations
    )
    assert found.metrics["r2"]["ci"][0] < 0
    assert found.summary["verdict"]["signal"] == signal
    assert "chance" in (said := found.summary["verdict"]["headline"]) and "Not" not in said
