"""Bad input exits non-zero with its cause, no traceback, and no file left behind."""

import os
from pathlib import Path

import anndata
import h5py
import numpy as np
import pytest

import dcltool
from dcltool.engine.model import Model

pytestmark = pytest.mark.filterwarnings("ignore:.*names are not unique")


@pytest.fixture
def refused(cli, monkeypatch):
    def check(command, *phrases, early=True):
        if early:
            monkeypatch.setattr(Model, "fit", lambda *_: pytest.fail("fitted before refusing"))
        before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
        entries = set(Path().rglob("*"))
        result = cli(command, ok=False)
        message = result.stderr[result.stderr.index("Error: ") :]
        for phrase in phrases:
            assert phrase in message
        assert len(message) < 500 and not result.stdout
        assert set(Path().rglob("*")) == entries
        assert all(path.read_bytes() == content for path, content in before.items())

    return check


def put(column, value, rows=slice(None)):
    def edit(adata):
        adata.obs[column] = adata.obs[column].astype(object)
        adata.obs.loc[adata.obs_names[rows], column] = value

    return edit


def infinite(adata):
    adata.X[3, 5] = -np.inf


def duplicate(axis):
    return lambda adata: setattr(adata, axis, ["twin", "twin", *getattr(adata, axis)[2:]])


def continuous(adata):
    adata.obs["label"] = np.arange(adata.n_obs) / 7


def two_subject_columns(adata):
    adata.obs["donor"] = np.arange(adata.n_obs) % 5


def newer_format(adata):
    adata.uns["dcltool"]["format"] = 2


def damaged_recipe(adata):
    adata.uns["dcltool"]["recipe"] = "{"


@pytest.mark.parametrize(
    "command",
    ["select in.h5ad --method anova", "reduce in.h5ad --method dcldl", "evaluate in.h5ad"],
)
@pytest.mark.parametrize(
    ("edit", "options", "phrases"),
    [
        (None, "--label lable", ["Unknown column 'lable'", "Did you mean 'label'?"]),
        (None, "--label label --subject Subjct", ["Did you mean 'subject'?"]),
        (None, "", ["--label", "'visit'"]),
        (put("label", "case"), "--label label", ["only one class, 'case'"]),
        (put("label", "rare", slice(2)), "--label label", ["one subject has the class 'rare'"]),
        (put("label", "Case", slice(4)), "--label label", ["both 'Case' and 'case'"]),
        (put("label", ""), "--label label", ["No sample is left", "no label"]),
        (continuous, "--label label", ["--bins"]),
        (duplicate("obs_names"), "--label label", ["duplicate sample names: 'twin'"]),
        (duplicate("var_names"), "--label label", ["duplicate feature names: 'twin'"]),
        (infinite, "--label label", ["1 infinite value", "'C0-P02-V2'", "'PROT06'", "NaN"]),
        (put("batch", "solo", slice(1)), "--label label --batch batch", ["'solo'", "one sample"]),
        (put("subject", "", slice(1)), "--label label", ["'subject' is empty for 'C0-P01-V1'"]),
        (put("subject", "c0-p01", slice(1)), "--label label", ["both 'c0-p01' and 'C0-P01'"]),
        (two_subject_columns, "--label label", ["'subject', 'donor'", "--subject"]),
        (newer_format, "--label label", ["format 2", "Upgrade"]),
        (damaged_recipe, "--label label", ["damaged"]),
        (None, "--label label --positive cse", ["Did you mean 'case'?"]),
        (None, "--label label --only batch=B9", ["'B9'", "'C0-B1'"]),
        (None, "--label label --only batch", ["COLUMN=VALUE"]),
        (None, "--label label --bins 0,1,2", ["needs numbers"]),
        (None, "--label visit --bins 2,1,0", ["rising"]),
        (None, "--label label --seed -1", ["--seed cannot be '-1'"]),
        (None, "--label label -p nonsense=1", ["Unknown parameter 'nonsense'"]),
        (None, "--label label -p nonsense", ["NAME=VALUE"]),
    ],
)
def test_bad_data_and_roles(refused, cohort, command, edit, options, phrases):
    if edit:
        edit(cohort)
    cohort.write_h5ad("in.h5ad")
    refused(f"{command} {options} -o out", *phrases)


@pytest.mark.parametrize(
    ("command", "phrases"),
    [
        ("select --method svmrfe", ["Unknown selector", "Did you mean 'svm-rfe'?"]),
        ("reduce --method umpa", ["Did you mean 'umap'?"]),
        ("evaluate --classifier logistc", ["Did you mean 'logistic'?"]),
        ("select --method anova --n-features 0", ["n_features cannot be 0", "at least 1"]),
        ("reduce --method dcldl -p lamb=1", ["Did you mean 'lam'?"]),
        ("reduce --method dcldl -p lam=0,1", ["lam cannot be '0,1'", "a number"]),
        ("reduce --method dcldl -p hidden=0", ["64-16"]),
        ("reduce --method pca -p dcldl.lam=1", ["Unknown method in this recipe 'dcldl'"]),
        ("reduce --method pca --plot nowhere/map.png", ["Cannot write nowhere/map.png"]),
        ("reduce --method pca --plot in.h5ad", ["is the input"]),
        ("reduce --method pca --plot out", ["Two outputs"]),
        (f"reduce --method pca --plot {os.devnull}", ["not a regular file"]),
        ("evaluate --selector svm-rfe -p C=2", ["'selector.C', 'classifier.C'"]),
        ("evaluate --n-features 3", ["needs a selector"]),
        ("reduce --method pca --only subject=C0-P01 --only visit=1", ["Only one sample"]),
        ("evaluate --tune C=1", ["two or more values"]),
        ("evaluate --tune C=1,2 -p C=3", ["no fixed one"]),
        ("evaluate --tune C=1,x", ["C cannot be 'x'"]),
        ("evaluate --tune C=1,2 --tune C=3,4", ["given twice"]),
        ("evaluate --retrain", ["--test"]),
        ("evaluate --cut 4", ["--bins"]),
        ("evaluate --folds 1", ["at least 2"]),
        ("evaluate --cv lolo", ["kfold | loso | batch"]),
        ("evaluate --cv batch", ["--batch"]),
        ("evaluate --cv batch --batch label", ["nothing to train on"]),
        ("evaluate --features absent.txt", ["absent.txt"]),
        ("preprocess --log 3", ["auto | none | 2 | 10"]),
        ("preprocess --max-missing 50", ["at most 1"]),
        ("preprocess --correct center", ["--batch"]),
        ("preprocess --correct center --batch subject", ["Every batch", "one class"]),
    ],
)
def test_bad_options(refused, cohort, command, phrases):
    cohort.write_h5ad("in.h5ad")
    refused(f"{command} in.h5ad --label label -o out", *phrases)


def test_unreadable_files(refused, cohort):
    cohort.write_h5ad("whole.h5ad")
    Path("cut.h5ad").write_bytes(Path("whole.h5ad").read_bytes()[:20_000])
    Path("text.h5ad").write_text("Nothing\nbut\nwords\n")
    Path("empty.h5ad").touch()
    h5py.File("other.h5ad", "w").close()
    for name, phrase in {
        "cut": "truncated",
        "text": "none of the formats",
        "empty": "is empty",
        "other": "no AnnData",
        "absent": "no file",
    }.items():
        refused(f"preprocess {name}.h5ad -o out.h5ad", f"{name}.h5ad", phrase)


def test_a_huge_matrix_is_refused_before_it_is_loaded(refused, cohort):
    cohort.write_h5ad("in.h5ad")
    with h5py.File("in.h5ad", "r+") as file:
        del file["X"]
        file.create_dataset("X", (90_000, 900_000), "f8", chunks=True)
    refused("preprocess in.h5ad -o out.h5ad", "90,000 samples × 900,000 features", "limits")


def test_a_method_refuses_more_samples_than_it_can_hold(refused):
    anndata.AnnData(np.random.default_rng(0).random((10_001, 2))).write_h5ad("in.h5ad")
    refused("reduce in.h5ad --method isomap -o out.h5ad", "at most 10,000 samples")


def test_the_log_of_negative_values(refused, cohort):
    cohort.X[0, 0] = -1
    cohort.write_h5ad("in.h5ad")
    refused("preprocess in.h5ad --log 2 -o out.h5ad", "negative", "--log none")


def other_people(**settings):
    return dcltool.example("simulated", seed=1, subjects=12, features=60, **settings)


def same_samples(train):
    return train[:20].copy()


def same_subjects(train):
    test = other_people()
    test.obs["subject"] = ["c0-p03", *test.obs["subject"][1:]]
    return test


def same_values(train):
    test = other_people()
    test.X[5] = train.X[9].astype(np.float32)
    return test


def no_subjects(train):
    test = other_people()
    del test.obs["subject"]
    return test


def unpadded_subjects(train):
    test = other_people()
    test.obs["subject"] = ["C0-P3", *test.obs["subject"][1:]]
    return test


def empty_features(train):
    test = other_people()
    test.X[:, 20:] = np.nan
    return test


def other_names(train):
    test = other_people()
    test.var_names = test.var_names.str.lower()
    return test


@pytest.mark.parametrize(
    ("make", "phrase"),
    [
        (same_samples, "repeats 20 training samples"),
        (same_subjects, "repeats 1 training subject: 'c0-p03'"),
        (
            same_values,
            "repeats the values of training samples, or nearly, under the names 'C1-P03-V2'",
        ),
        (no_subjects, "The test cohort has no subject column"),
        (unpadded_subjects, "repeats 1 training subject: 'C0-P3'"),
        (empty_features, "The test cohort lacks"),
        (other_names, "share no feature name"),
        (lambda train: other_people(classes=3), "'type1', 'type2' is not among the training"),
        (lambda train: other_people()[:, :20].copy(), "The test cohort lacks"),
    ],
)
def test_bad_test_cohorts(refused, cohort, make, phrase):
    cohort.write_h5ad("in.h5ad")
    make(cohort).write_h5ad("test.h5ad")
    command = "evaluate in.h5ad --label label --test test.h5ad -o out"
    refused(command, phrase, early="lacks" not in phrase)


def test_a_second_visit_is_no_test_cohort(refused, cohort):
    for visit in (1, 2):
        cohort[cohort.obs["visit"] == visit].copy().write_h5ad(f"visit{visit}.h5ad")
    refused("evaluate visit1.h5ad --label label --test visit2.h5ad -o out", "24 training subjects")


def test_a_late_failure_leaves_earlier_outputs_whole(refused, cli, cohort, monkeypatch):
    cohort.write_h5ad("in.h5ad")
    select = "select in.h5ad --label label --method anova --table t.tsv -o a.h5ad"
    cli(select)
    cli("evaluate a.h5ad --repeats 1 -o out")
    refused(f"{select} --n-features 3 --groups g.tsv", "no signed scores", early=False)

    def full_disk(*args):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("dcltool.report.page.save", full_disk)
    for folder in ("out", "new/deep"):
        refused(f"evaluate a.h5ad --repeats 2 -o {folder}", "No space left", early=False)
