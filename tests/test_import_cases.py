"""Files that are easy to import wrongly, and the real ones of the newer formats."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import dcltool
from dcltool import DclError, describe_import, import_data

K8 = [f"K0{i}" for i in range(8)]
GROUPS = ["case"] * 4 + ["control"] * 4


@pytest.mark.parametrize(
    ("name", "phrase", "answer", "shape"),
    [
        ("analyte_class_row.csv", "unclear whether the samples", {"samples_in": "rows"}, (8, 12)),
        ("headerless.tsv", "no header", {"header": "no"}, (6, 30)),
        ("olink_controls.csv", "'NC1', 'SC1', 'PC1'", {"lookalikes": "drop"}, (4, 12)),
        ("gene_dates.xlsx", "spreadsheet", {"gene_dates": "drop"}, (6, 6)),
        ("gene_dates_dup.xlsx", "^(?!.*mean).*spreadsheet", {"gene_dates": "keep"}, (6, 8)),
        ("layers_only.h5ad", "layers, but no matrix X", {"layer": "counts"}, (6, 4)),
        ("utf16.txt", "not UTF-8.*utf-16", {"encoding": "utf-16"}, (12, 12)),
    ],
)
def test_a_question_and_its_answer(import_case, name, phrase, answer, shape):
    with pytest.raises(DclError, match=phrase):
        import_data(import_case(name))
    assert import_data(import_case(name), **answer).shape == shape


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("fp_peptide.tsv", "holds peptides"),
        ("stray.xlsx", "row 1,048,576.*stray"),
        ("seq.rds", "of the class integer|need the R plugin"),
    ],
)
def test_a_refusal_names_its_cause(import_case, name, phrase):
    with pytest.raises(DclError, match=phrase):
        import_data(import_case(name))


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("r_rownumbers.txt", (1, 30)),
        ("olink_npx.parquet", (5, 12)),
        ("internal_use.adat", (3, 3)),
        ("anndata06.h5ad", (6, 4)),
        ("two_rep.csv", (12, 12)),
        ("two_header_rows.xlsx", (8, 12)),
    ],
)
def test_shapes(import_case, name, shape):
    assert import_data(import_case(name)).shape == shape


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("metabolon_corner.xlsx", {"GROUP": ["case", "control"] * 4}),
        ("metabolon_lost_group.xlsx", {"DIAGNOSIS": GROUPS}),
        ("metabolon_sample_block.xlsx", {"Diagnosis": GROUPS, "RUN_DAY": [1] * 4 + [2] * 4}),
        ("perseus.txt", {"Group": GROUPS}),
        ("perseus_ids.txt", {"Group": GROUPS}),
        ("perseus_numeric.txt", {"Group": GROUPS}),
    ],
)
def test_annotations_above_the_values(import_case, name, columns):
    adata = import_data(path := import_case(name))
    assert list(adata.obs_names) == K8 and adata.obs[[*columns]].to_dict("list") == columns
    if name.startswith("perseus"):
        values = pd.read_table(path, comment="#").iloc[:, :8]
    else:
        values = pd.read_excel(path, header=None).iloc[-12:, 4:]
    assert_allclose(adata.X, values.T.astype(float), rtol=1e-12)


def test_olink_in_every_container(import_case):
    plate = pd.read_csv(import_case("olink_plate1.csv"))
    expected = plate.pivot(index="SampleID", columns="OlinkID", values="NPX")
    for name in ("olink_plate1.csv", "olink_npx.parquet", "olink_delivery.zip"):
        adata = import_data(import_case(name))
        assert_array_equal(adata.to_df().loc[expected.index], expected)
        assert_array_equal(dcltool.read(import_case(name)).X, adata.X)
    wide = import_data(path := import_case("olink_wide_qcdev.xlsx"))
    assert wide.var_names.equals(adata.var_names) and wide.var["symbol"].equals(adata.var["symbol"])
    assert_array_equal(wide.X, pd.read_excel(path, header=None).iloc[7:19, 1:13])


def test_olinks_other_limits_of_detection(import_case):
    adata = import_data(path := import_case("olink_maxlod.csv"))
    below = (pd.read_csv(path, sep=";")["NPX"] < 5).sum()
    assert {"MaxLOD", "PlateLOD"} <= {*adata.var} - {*adata.obs}
    assert f"Kept {below} values below the limit" in describe_import(adata)


def test_bridged_plates(import_case):
    paths = [import_case(f"olink_plate{n}.csv") for n in (1, 2)]
    adata = import_data(*paths)
    assert adata.shape == (10, 12) and adata.obs["bridged_name"].value_counts()["B1"] == 2
    for name, path in zip(("B1", "B1 (2)"), paths, strict=True):
        assert_array_equal(adata[name].X[0], pd.read_csv(path).query("SampleID == 'B1'")["NPX"])


def test_mass_spectrometry(import_case):
    assert import_data(import_case("diann_report.parquet")).to_df().loc["K0", "P10100"] == 1000
    adata = import_data(path := import_case("pd_proteins.xlsx"))
    frame = pd.read_excel(path, index_col="Accession").drop(["P10107", "P10128"])
    assert_array_equal(adata.X, frame.filter(like="Abundance: ").T)
    assert list(adata.obs["factor 1"]) == ["case"] * 3 + ["control"] * 3
    adata = import_data(import_case("abundance_protein_MD_refint.tsv"))
    assert list(adata.obs_names) == [f"T{i}" for i in range(12)] and adata.n_vars == 29
    adata = import_data(import_case("fp_tmt.tsv"))
    assert adata.shape == (7, 11) and "NA" not in adata.obs_names
    adata = import_data(import_case("fp_protein.tsv"), samples=import_case("fp_annotation.tsv"))
    assert adata.shape == (4, 8) and list(adata.obs["condition"]) == ["case", "case", "ctl", "ctl"]


def test_a_count_file_for_each_sample(import_case):
    adata = import_data(*(paths := [import_case(f"htseq_K{n}.txt") for n in (1, 2, 3)]))
    assert list(adata.obs_names) == [path.stem for path in paths]
    assert_array_equal(adata.X, [pd.read_table(path, header=None)[1][:30] for path in paths])


def test_geo_characteristics(import_case):
    obs = import_data(import_case("geo_inch.txt")).obs
    assert list(obs["height"]) == [f"5'{inches}\"" for inches in range(3, 7)]
    assert list(obs["disease"]) == [*"aabb"]
    obs = import_data(import_case("geo_packed.txt")).obs
    assert list(obs["Age"]) == [40, 41, 42, 43] and list(obs["disease"]) == [*"aabb"]


def test_two_tables_and_two_sheets(import_case, cli):
    files = [import_case(name) for name in ("Proteomics.csv", "CyTOF.csv")]
    sheets = ["--samples", import_case("DOS.csv"), "--samples", import_case("ID.csv")]
    said = cli("import", *files, *sheets, "-o out.h5ad", ok=False).stderr
    cli("import", *files, *sheets, said[said.index("--values") :].strip(". \n"), "-o out.h5ad")
    adata = dcltool.read("out.h5ad")
    both = pd.concat([pd.read_csv(path, index_col=0) for path in files], axis=1)
    assert_allclose(adata.to_df().loc[both.index, both.columns], both, rtol=1e-12)
    assert adata.obs.loc["001_33_B", ["DOS", "Id"]].tolist() == [-51, 1]


def test_the_real_long_report_of_diann(raw):
    adata = import_data(path := raw("diann/report.tsv"))
    frame = pd.read_table(path).pivot_table("PG.MaxLFQ", "Run", "Protein.Group")
    assert adata.shape == (6, 72) and adata.var["symbol"]["P36578"] == "RPL4"
    assert_allclose(adata.to_df().loc[frame.index, frame.columns], frame, rtol=1e-12)
    with pytest.raises(DclError, match=r"no protein quantity.*PG\.Quantity"):
        import_data(raw("spectronaut/long.tsv.gz"))


def test_the_real_olink_target_file(raw):
    adata = import_data(path := raw("olink/target_long.txt.gz"))
    frame = pd.read_table(path).pivot(index="SampleID", columns="OlinkID", values="NPX")
    assert_array_equal(adata.X, frame.filter(like="Sample_", axis=0))


def test_the_real_workbooks_of_metabolites(raw):
    adata = import_data(path := raw("metabolon/classic.xlsx"))
    frame = pd.read_excel(path, "OrigScale", header=6, index_col=0).iloc[:, 5:]
    pd.testing.assert_frame_equal(
        adata.to_df(), frame.T, check_names=False, check_index_type=False, check_column_type=False
    )
    assert adata.obs["RUN_DAY"].nunique() == 2
    adata = import_data(path := raw("nightingale/results.xlsx"))
    frame = pd.read_excel(path, header=None).set_index(4).loc["ind1":].iloc[:, 4:]
    assert adata.shape == (50, 15)
    assert_array_equal(adata.X, frame.apply(pd.to_numeric, errors="coerce"))


def test_the_real_matrices_of_perseus_and_gct(raw):
    adata = import_data(raw("perseus/matrix.txt"))
    assert adata.shape == (15, 100) and adata.to_df().loc["Column 1", "Row 1"] == 1.141038
    assert adata.obs["Grouping"].value_counts().tolist() == [5, 5, 5]
    adata = import_data(path := raw("gct/p100.gct"))
    frame = pd.read_table(path, skiprows=2, index_col=0)
    assert_allclose(adata.X, frame.iloc[19:, 11:].T.astype(float), rtol=1e-12)
    assert np.isnan(adata.X).any() and set(adata.obs["cell_id"]) == {"MCF7"}
    assert (adata.obs.shape[1], adata.var.shape[1]) == (19, 11)
