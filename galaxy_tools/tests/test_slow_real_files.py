"""Real files through Galaxy's upload, which guesses types, unpacks, and changes line endings."""

import io
import shutil
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.xdist_group("galaxy")

PATTERN = r"(?P<subject>(?P<label>[FSMH])\d+)"
# The file, its sheet, the form's other fields, and the same as options.
IMPORTS = [
    (
        "maxquant/proteinGroups.txt",
        "maxquant/samples.txt",
        {"reader": {"method": "maxquant", "quantity": "ibaq", "contaminants": "keep"}},
        "--quantity ibaq -p contaminants=keep",
    ),
    (
        "covid/Shu_S3.xlsx",
        None,
        {"reader": {"advanced": {"table": "1"}}, "more": {"patterns": [{"pattern": PATTERN}]}},
        f"--table 1 --pattern {PATTERN}",
    ),
    ("peaks/proteins.xlsx", "peaks/patients.xlsx", {}, ""),
    ("spectronaut/pivot.csv", "spectronaut/design.csv", {}, ""),
    ("fragpipe/combined_protein.tsv", None, {}, ""),
    ("diann/report.pg_matrix.tsv", None, {}, ""),
    ("olink/vendor_long.csv.gz", None, {}, ""),
    ("somascan/example.adat", None, {}, ""),
]


def assert_same_cohort(history, dataset, path):
    there, here = anndata.read_h5ad(io.BytesIO(history.content(dataset))), anndata.read_h5ad(path)
    np.testing.assert_array_equal(there.X, here.X)
    pd.testing.assert_frame_equal(there.obs, here.obs)
    pd.testing.assert_frame_equal(there.var, here.var)


@pytest.mark.parametrize(
    ("file", "sheet", "fields", "options"), IMPORTS, ids=[i[0] for i in IMPORTS]
)
def test_import_equals_the_command_line(file, sheet, fields, options, history, raw, cli):
    table, *sheets = history.upload(*(raw(name) for name in (file, sheet) if name))
    imported = history.run("import", files=[table], sheet=next(iter(sheets), None), **fields)
    cli("import", raw(file), *(("--samples", raw(sheet)) if sheet else ()), options, "-o a.h5ad")
    assert_same_cohort(history, imported["output"], "a.h5ad")


def test_a_geo_series_gets_its_genes(history, raw, cli):
    paths = raw("geo/GSE14520-GPL571_series_matrix.txt.gz"), raw("geo/GPL571.csv")
    series, genes = history.upload(*paths)
    imported = history.run("import", files=[series], more={"gene_map": genes})
    cli("import", paths[0], "--map", paths[1], "-o a.h5ad")
    assert_same_cohort(history, imported["output"], "a.h5ad")


@pytest.mark.parametrize("collection", [False, True])
def test_arrays_are_named_after_their_datasets(collection, history, raw, cli, tmp_path):
    pytest.importorskip("dcltool_r")
    names = {"-Zoë's $(id) `id`.CEL": "Test3-1-121502.CEL", "ACA+ #2.CEL": "Test3-2-121502.CEL"}
    paths = [Path(shutil.copy(raw(f"cel/{old}"), tmp_path / new)) for new, old in names.items()]
    paths.append(raw("cel/Test3.CDF"))
    imported = history.run("import", files=history.upload(*paths, collection=collection))
    cli("import", *paths, "-o a.h5ad")
    assert_same_cohort(history, imported["output"], "a.h5ad")
    assert "Zoë's $(id) `id`" in history.text(imported["summary"])


def test_an_export_can_be_uploaded_again(history, selected, tmp_path):
    pytest.importorskip("dcltool_r")
    exported = history.run("export", input=selected)
    (tmp_path / "cohort.rds").write_bytes(history.content(exported["output"]))
    imported = history.run("import", files=history.upload(tmp_path / "cohort.rds"))
    summary = history.text(imported["summary"])
    assert "as rds: 48 samples × 60 features" in summary
    assert "'selected'" in summary


def test_discover_and_predict_on_covid_equal_the_command_line(history, real, cli, same_results):
    cli("discover", real("covid_cohort1"), "--label label -o results")
    cli("predict results/model.dcl", real("covid_cohort2"), "-o new.tsv")
    first, second, model = history.upload(
        real("covid_cohort1"), real("covid_cohort2"), Path("results/model.dcl")
    )
    found = history.run("discover", input=first, label="label")
    same_results(found, Path("results"), "predictions", "panel")
    for each in (found["model"], model):
        predicted = history.run("predict", model=each, input=second)
        assert history.content(predicted["predictions"]) == Path("new.tsv").read_bytes()
