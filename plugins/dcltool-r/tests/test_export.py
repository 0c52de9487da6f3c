"""What R itself finds in an export."""

import json
from datetime import date

import pandas as pd
import pytest
from column_types import DAYS, everywhere, tables, typed

import dcltool


@pytest.fixture(scope="module")
def seen(rscript, tmp_path_factory):
    folder, adata = tmp_path_factory.mktemp("types"), everywhere()[0]
    adata.uns |= {"day": date(2020, 2, 28), "days": pd.to_datetime(DAYS).to_numpy()}
    dcltool.write(adata, folder / "out.rds", format="rds")
    for now, then in zip(tables(adata), tables(everywhere()[0]), strict=True):
        pd.testing.assert_frame_equal(now, then)
    rscript("describe_export.R", folder)
    return json.loads((folder / "out.json").read_bytes())


def test_x_is_exported_once(seen):
    assert seen["assays"] == ["X", "counts"]


@pytest.mark.parametrize("place", ["obs", "var", "obsm", "varm", "uns"])
def test_every_type_of_column_keeps_its_values(seen, place):
    for name, values in everywhere()[1].items():
        column = seen["tables"][place][name]
        assert (column["class"] == "ordered") == name.startswith("categories of"), name
        if column["class"] == "ordered":  # A factor's levels are text.
            parse = {bool: "True".__eq__, str: str}.get(type(values[0]), float)
            column["values"] = [None if text is None else parse(text) for text in column["values"]]
        assert typed(column["values"]) == typed(values), name


def test_dates_in_uns_are_iso_text(seen):
    assert seen["day"] == DAYS[:1] and seen["days"] == DAYS


@pytest.mark.parametrize("modalities", [1, 2])
@pytest.mark.parametrize(
    ("target", "roles"),
    [("continuous", {"outcome": "outcome"}), ("survival", {"time": "time", "event": "event"})],
)
def test_numbers_survival_and_modalities_come_back_from_r(target, roles, modalities, tmp_path):
    data = dcltool.example("simulated", target=target, modalities=modalities, features=100)
    dcltool.select(data, "univariate", n_features=5, **roles)
    dcltool.write(data, tmp_path / "x.rds", "rds")
    before, after = (dcltool.fit(each) for each in (data, dcltool.read(tmp_path / "x.rds")))
    assert after.target.kind == target and after.formula.equals(before.formula)
