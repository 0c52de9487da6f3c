import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

import dcltool
from dcltool import BatchCenter, Preprocessor

RAW = {"log": "none", "scale": "none"}


def intensities(seed):
    rng = np.random.default_rng(seed)
    return np.where(rng.random((30, 12)) < 0.15, nan, rng.lognormal(10, 2, (30, 12)))


def test_it_matches_a_scikit_learn_pipeline():
    train, new = intensities(0), intensities(1)
    steps = FunctionTransformer(np.log2), SimpleImputer(strategy="median"), MinMaxScaler()
    ours = Preprocessor(scale="minmax-feature").fit(train)
    assert_allclose(ours.transform(new), make_pipeline(*steps).fit(train).transform(new))


def test_z_scores_divide_by_the_spread_of_the_measured_values():
    train, new = intensities(0), intensities(1)
    steps = FunctionTransformer(np.log2), StandardScaler(), SimpleImputer(strategy="median")
    theirs = make_pipeline(*steps, StandardScaler(with_std=False)).fit(train)
    assert_allclose(Preprocessor().fit(train).transform(new), theirs.transform(new))


def test_the_papers_preprocessing():
    found = Preprocessor(log="10", scale="minmax").fit_transform([[0, 99], [9, 9999]])
    assert_allclose(found, [[0, 0.5], [0.25, 1]])


@pytest.mark.parametrize(
    ("name", "decision"),
    [
        ("covid_cohort1", "log2(x)"),
        ("covid_cohort2", "log2(x)"),
        ("colon", "log2(x)"),
        ("scleroderma", "log2(x + 1)"),
        *[
            (logged, "no logarithm")
            for logged in ("covid_olink", "flu_h3n2", "leukemia", "bladder", "srbct", "prostate")
        ],
    ],
)
def test_auto_log_on_real_data(real, name, decision):
    assert Preprocessor().fit(dcltool.read(real(name)).X).describe_log() == decision


def test_the_log_of_small_values_and_of_unseen_zeros():
    proportions = Preprocessor(log="10", scale="none").fit([[0], [1e-6], [1e-3]])
    assert proportions.describe_log() == "log10(x + 1e-06)"
    model = Preprocessor(log="2", scale="none").fit([[4], [8]])
    assert model.transform([[0], [-3], [1], [2.5]]).ravel().tolist() == [1, 1, 1, np.log2(2.5)]
    del model.least_  # As in a stored model without it.
    assert model.transform([[0], [1]]).ravel().tolist() == [1, 0]


def test_an_on_off_marker_passes_the_filter_in_one_class():
    X = np.array([[5, 1, nan], [6, 2, nan], [nan, 3, 1], [nan, 4, nan], [nan, 5, nan], [nan, 6, 2]])
    y = [0, 0, 1, 1, 1, 1]
    assert Preprocessor().fit(X).kept_.tolist() == [False, True, False]
    assert Preprocessor().fit(X, y).kept_.tolist() == [True, True, True]
    assert Preprocessor(max_missing=0.4).fit(X, y).kept_.tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("settings", "fill"),
    [
        ({}, 4),
        ({"label_free": True}, 2),
        ({"label_free": True, "impute": "median"}, 4),
        ({"impute": "min"}, 3),
        ({"impute": "zero"}, 0),
    ],
)
def test_what_fills_a_gap(settings, fill):
    model = Preprocessor(log="2", scale="none", **settings)
    assert model.fit_transform([[8], [16], [512], [nan]])[-1, 0] == fill


@pytest.mark.parametrize("log", ["2", "none"])
def test_median_normalisation_removes_a_loading_factor_and_keeps_zeros(log):
    X = np.nan_to_num(intensities(0)) * 1e4
    model = Preprocessor(log=log, scale="none", normalize="median").fit(X)
    assert_allclose(model.transform(X * 8), model.transform(X), rtol=1e-5)
    assert (model.transform(X * 8)[X == 0] == 0).all()


def test_quantile_normalisation_matches_the_textbook_recipe():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(6, 9)))
    reference = np.sort(X, axis=1).mean(axis=0)
    expected = reference[X.rank(axis=1).to_numpy(int) - 1]
    assert_allclose(Preprocessor(normalize="quantile", **RAW).fit_transform(X), expected)


def test_quantile_normalisation_spreads_a_sample_with_gaps_over_the_reference():
    model = Preprocessor(normalize="quantile", **RAW).fit([[1, 2, 3, 4, 5], [5, 4, 1, 3, 2]])
    assert model.transform([[70, nan, 90, nan, 80]])[0, [0, 2, 4]].tolist() == [1, 5, 3]


def test_centring_is_least_squares_with_sum_to_zero_batch_effects():
    rng = np.random.default_rng(0)
    codes = np.repeat([0, 1, 2], [3, 7, 5])
    X = rng.normal(size=(15, 4)) + 5 * codes[:, None]
    contrasts = np.array([[1, 0], [0, 1], [-1, -1]])[codes]
    effects = np.linalg.lstsq(np.c_[np.ones(15), contrasts], X)[0][1:]
    model = BatchCenter().fit(X, batch=codes)
    expected = X - contrasts @ effects
    assert_allclose(model.transform(X, batch=codes), expected)
    assert_allclose(model.transform(X[:3] + 100, batch=["new"] * 3), expected[:3])
    with pytest.raises(dcltool.DclError, match="'new' has one sample"):
        model.transform(X[:1], batch=["new"])
