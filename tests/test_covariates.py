"""Covariates at the gate, and their encoding. The correction here only stands in for one."""

import numpy as np
import pandas as pd
import pytest
from cohorts import analysis_of, table
from sklearn.base import BaseEstimator

import dcltool
from dcltool.data.covariates import extract
from dcltool.data.roles import Roles
from dcltool.plugin import Method, Param, hookimpl
from dcltool.preprocessing.covariates import encode, learn_encoding

COLUMNS = Param("covariates", "columns", (), "Columns.")
N = 60
GRADE = np.arange(N) % 3


class Unchanged(BaseEstimator):
    def __init__(self, covariates=()):
        self.covariates = covariates

    def fit(self, X, y, covariates):
        assert covariates.shape == (len(X), len(self.covariates))
        return self

    def transform(self, X, covariates):
        assert covariates.shape == (len(X), len(self.covariates))
        return X


@pytest.fixture
def correct(plug_in):
    method = Method("unchanged", "A test.", f"{__name__}:Unchanged", (COLUMNS,), supervised=False)
    plug_in(dcltool_corrections=hookimpl(lambda: [method]))
    return lambda adata, **more: dcltool.preprocess(
        adata, correct="unchanged", batch="batch", copy=True, **more
    )


def study(extra, seed=0):
    X = np.random.default_rng(seed).normal(size=(N, 12))
    adata = table(X, label=np.array([*"abc"])[GRADE], batch=np.arange(N) // 30, extra=extra)
    adata.obs_names = f"{seed}-" + adata.obs_names
    return adata


def test_columns_are_parsed_from_text_and_from_lists():
    assert COLUMNS.parse(" age, sex,age") == ("age", "sex") and COLUMNS.parse("none") == ()
    assert COLUMNS.parse(["weight, kg"]) == ("weight, kg",)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (GRADE, "gives 'label' away"),
        (np.array(["x", "y", "y"])[GRADE], "gives 'label' away"),
        ([f"type {i % 6}" for i in range(N)], "gives 'label' away"),
        (np.where(np.arange(N) == 0, 1, GRADE), "gives 'label' away"),
        (np.where(np.arange(N) < 30, np.nan, GRADE), "gives 'label' away"),
        (GRADE * 100 + np.arange(N), "gives 'label' away"),
        ([f"id{i}" for i in range(N - 2)] + ["id0", "id1"], "level of its own"),
        ([*map(str, range(N - 1)), "unknown"], "mostly numbers.*'unknown'"),
        ([f"{i % 7},5" for i in range(N)], "mostly numbers.*decimal point"),
        (["f", "F", "m", "m"] * 15, "Spell them alike"),
        ([np.nan] * N, "is empty"),
    ],
    ids=[
        "codes",
        "coarser",
        "finer",
        "slip",
        "gaps",
        "ranges",
        "names",
        "word",
        "commas",
        "spelling",
        "empty",
    ],
)
def test_unusable_covariates_are_refused(correct, extra, message):
    with pytest.raises(dcltool.DclError, match=message):
        dcltool.evaluate(correct(study(extra), covariates="extra"), label="label")


def test_a_value_that_only_one_class_has_is_refused(correct):
    adata = study(np.where(GRADE == 0, np.arange(N), np.nan))
    with pytest.raises(dcltool.DclError, match="gives 'label' away"):
        correct(adata, covariates="extra", label="label", only="label=a,b")


def test_a_covariate_may_differ_between_the_classes(correct):
    age = 50 + 8 * GRADE + np.random.default_rng(0).normal(0, 8, N).round()
    result = dcltool.evaluate(correct(study(age), covariates="extra"), label="label", repeats=1)
    assert any("'batch', 'extra' by unchanged" in note for note in result.summary["notes"])


@pytest.mark.parametrize("retrain", [False, True])
def test_the_test_cohorts_covariates_are_checked(correct, retrain):
    train = correct(study(np.arange(N) % 4), covariates="extra", label="label")
    with pytest.raises(dcltool.DclError, match=r"In the test cohort.*gives 'label' away"):
        dcltool.evaluate(train, test=study(GRADE, seed=1), selector="anova", retrain=retrain)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": "label"}, "'label' is the label"),
        ({"covariates": "batch"}, "both the batch and a covariate"),
        ({"covariates": "extr"}, "Did you mean 'extra'"),
        ({"tune": {"covariates": "extra,batch"}}, "cannot be tuned"),
    ],
)
def test_wrong_columns_are_refused(correct, options, message):
    with pytest.raises(dcltool.DclError, match=message):
        correct(study(np.arange(N) % 4), label="label", **options)


@pytest.mark.parametrize("correction", ["", "--correct center --batch batch"])
def test_covariates_need_a_correction_that_takes_them(cli, cohort, correction):
    dcltool.write(cohort, "in.h5ad")
    result = cli("preprocess in.h5ad --covariates visit -o out.h5ad", correction, ok=False)
    assert "--covariates needs a correction that takes them" in result.stderr


def test_a_word_among_held_out_numbers_is_refused():
    encoding = learn_encoding(np.array([["40"], ["60"]]), ["age"])
    with pytest.raises(dcltool.DclError, match=r"'age' is a number.*'old'"):
        encode(np.array([["old"]]), encoding)


def test_the_checksum_without_covariates_is_the_one_in_stored_results():
    adata = table(np.arange(8.0).reshape(4, 2), label=[*"abab"], batch=[*"xxyy"])
    cohort = analysis_of(adata, batch="batch").cohort
    assert cohort.checksum.startswith("d143c359f51f4d6c")


def test_a_factor_of_numbers_is_groups_in_training_and_in_new_samples():
    obs = pd.DataFrame({"site": pd.Categorical(["1", "2", "3", None]), "dose": [1, 2, 3, 4]})
    known = extract(obs, ["site", "dose"], Roles(), ())
    encoding = learn_encoding(known, ["site", "dose"])
    assert encode(known, encoding)[:3].tolist() == [[0, 0, 1], [1, 0, 2], [0, 1, 3]]
    assert encode(np.array([["3", "7"]]), encoding).tolist() == [[0, 1, 7]]
