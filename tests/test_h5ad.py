"""What `write` makes of every type, and that anndata 0.10 reads the same from it."""

import copy
import json
import subprocess
from datetime import date
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from column_types import DAYS, everywhere, tables, typed
from describe_h5ad import describe
from numpy.testing import assert_array_equal
from scipy import sparse

import dcltool

OLD_PYTHON = Path(__file__).parents[1] / ".tools/versions/anndata-0.10/bin/python"


@pytest.fixture
def stored(tmp_path):
    """Write an AnnData and read it back."""

    def through_a_file(adata):
        dcltool.write(adata, tmp_path / "out.h5ad")
        return dcltool.read(tmp_path / "out.h5ad")

    return through_a_file


def small(**parts):
    return anndata.AnnData(np.eye(2), **parts)


def columns():
    adata = everywhere()[0]
    adata.raw = adata.copy()
    return adata


def entries():
    days = pd.to_datetime(DAYS)
    counts = pd.DataFrame({"sex": ["f", "m"], "arm": [1, 2], "n": [5, 6]})
    uns = {
        "log1p": {"base": None},
        "gap": pd.NA,
        "scalars": {1: True, "n": 3, "x": 0.5, "long": 2**70, "day": date(2020, 2, 28)},
        "days": np.array(DAYS, "datetime64[D]"),
        "grid": days.to_numpy().reshape(3, 1),
        "names": pd.Index(["a", "b"]),
        "words": pd.array(["a", None], dtype="string"),
        "numbers": (1, None),
        "square": [[1, 2], [3, 4.5]],
        "ragged": [["a"], ["b", "c"], {"d": None, "e": 1}],
        "empty": [],
        "series": pd.Series([1.5, 2, 3], days, name="crp"),
        "counts": counts.set_index(["sex", "arm"]),
        "unnamed": pd.DataFrame(np.eye(2)),
        "records": counts.to_records(index=False),
        "visits": pd.DataFrame({"day": days}).to_records(index=False),
        "graph": sparse.coo_matrix(np.eye(2)),
        "whole": small(uns={"none": None}),
    }
    return small(uns=uns, obsp={"graph": sparse.csr_matrix(np.eye(2))})


def results():
    adata = dcltool.example("simulated", subjects=24, features=60, effect=2)
    dcltool.preprocess(adata, label="label")
    dcltool.select(adata, "svm-rfe", n_features=5)
    dcltool.reduce(adata, "pca")
    return adata


def test_every_type_of_column_keeps_its_values(stored):
    adata, expected = everywhere()
    adata.raw = adata.copy()
    back = stored(adata)
    for table in (*tables(back), back.raw.var, back.raw.varm["table"]):
        assert list(table) == list(expected)
        assert table.index.name == "name" and table.index.tolist() == ["007", "NA", "é"]
        for name, values in expected.items():
            assert typed(table[name]) == typed(values), name


def test_categories_keep_their_order_and_numbers_their_width(stored):
    obs = {
        "age": pd.cut([70, 3], [0, 5, 10, 100]),
        "dose": pd.array([0.1, None], dtype="Float32"),
        "id": pd.array([2**64 - 1, None], dtype="UInt64"),
    }
    back = stored(small(obs=obs)).obs
    assert back["age"].cat.categories.tolist() == ["(0, 5]", "(5, 10]", "(10, 100]"]
    assert back["age"].cat.ordered and back["age"].cat.codes.tolist() == [2, 0]
    assert back["dose"].dtype == np.float32 and back["id"].tolist() == [2**64 - 1, pd.NA]


def test_the_callers_object_stays_as_it_was(stored):
    adata = everywhere()[0]
    adata.uns["none"] = None
    frames, before = tables(adata), copy.deepcopy(tables(adata))
    stored(adata)
    assert stored(view := adata[:2]).shape == (2, 3) and view.is_view
    assert adata.obs is frames[0] and adata.uns["none"] is None
    for now, then in zip(tables(adata), before, strict=True):
        pd.testing.assert_frame_equal(now, then)


def test_entries_of_uns_keep_their_values(stored):
    uns = stored(entries()).uns
    assert uns["log1p"] == {} and "gap" not in uns
    assert uns["scalars"] == {"1": True, "n": 3, "x": 0.5, "long": str(2**70), "day": DAYS[0]}
    assert typed(uns["days"]) == typed(uns["series"].index) == typed(DAYS)
    assert typed(uns["visits"]["day"]) == typed(DAYS)
    assert uns["grid"].tolist() == [[DAYS[0]], [DAYS[1]], [""]]
    assert typed(uns["words"]) == typed(["a", None]) and typed(uns["numbers"]) == typed([1, None])
    assert uns["square"].tolist() == [[1, 2], [3, 4.5]] and uns["empty"].size == 0
    assert describe(uns["ragged"]) == {"0": ["a"], "1": ["b", "c"], "2": {"e": 1}}
    assert uns["counts"].to_dict("list") == {"sex": ["f", "m"], "arm": [1, 2], "n": [5, 6]}
    assert uns["records"].tolist() == [("f", 1, 5), ("m", 2, 6)]
    assert list(uns["unnamed"]) == ["0", "1"] and uns["whole"].shape == (2, 2)
    assert_array_equal(uns["graph"].toarray(), np.eye(2))


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"obs": {"arm": [1, "1"]}}, "'arm' holds both 1 and the text '1'"),
        ({"obs": {"arm": pd.Categorical([1, "1"])}}, "'arm' holds both 1 and the text '1'"),
        ({"obs": {"ER": [0, 1], "ER/PR": [1, 0]}}, "'ER/PR' beside the others"),
        ({"uns": {"ER/PR": 1, "ER": 2}}, "'ER/PR' beside the others"),
        ({"uns": {1: "a", "1": "b"}}, "Several columns or entries are named '1'"),
        ({"layers": {"H/L": np.eye(2)}}, r"layers\['H/L'\]"),
        ({"uns": {"model": object()}}, "cannot be stored as .h5ad.*'model'"),
    ],
)
def test_what_would_be_lost_is_refused(stored, tmp_path, parts, message):
    with pytest.raises(dcltool.DclError, match=f"(?s){message}"):
        stored(small(**parts))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("make", [columns, entries, results])
def test_the_oldest_anndata_reads_the_same(stored, tmp_path, make):
    if not OLD_PYTHON.exists():
        pytest.skip("anndata 0.10 is not installed; run scripts/setup-versions anndata-0.10")
    command = [
        OLD_PYTHON,
        "-I",
        Path(__file__).with_name("describe_h5ad.py"),
        tmp_path / "out.h5ad",
    ]
    back = stored(adata := make())
    assert_array_equal(back.X, adata.X)
    assert json.loads(subprocess.check_output(command)) == describe(back)
    # A command writes what it has read, in the types that this anndata and pandas give it.
    dcltool.write(back, tmp_path / "out.h5ad")
    assert json.loads(subprocess.check_output(command)) == describe(back)
