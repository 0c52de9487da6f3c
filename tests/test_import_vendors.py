"""Vendors' files: the real ones against pandas, and small ones for their other conventions."""

import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import dcltool
from dcltool import import_data


def same(adata, frame):
    """`frame` is features × samples."""
    assert list(adata.var_names) == list(frame.index) and list(adata.obs_names) == list(frame)
    assert_allclose(adata.X, frame.T.astype(float), rtol=1e-12)
    return True


def part(frame, pattern):
    runs = frame.columns.str.extract(f"^{pattern}$")[0]
    return frame.loc[:, runs.notna().to_numpy()].set_axis(runs.dropna(), axis=1).replace(0, np.nan)


@pytest.mark.parametrize("number", [1, 2])
def test_covid_equals_its_twin(raw, real, number):
    pattern = r"(?P<subject>(?P<label>[FSMH])\d+)"
    adata = import_data(raw("covid/Shu_S3.xlsx"), table=number, pattern=pattern)
    twin = dcltool.read(real(f"covid_cohort{number}"))
    assert_array_equal(adata.X.astype(np.float32), twin.X)
    assert adata.obs_names.equals(twin.obs_names) and adata.var_names.equals(twin.var_names)
    assert list(adata.obs["subject"]) == list(twin.obs["subject"])
    assert list(adata.obs["label"]) == [label[0].upper() for label in twin.obs["label"]]


def test_peaks_equals_its_twin_and_keeps_its_on_off_markers(raw, real):
    adata = import_data(
        raw("peaks/proteins.xlsx"), samples=raw("peaks/patients.xlsx"), label="SSc AB"
    )
    twin = dcltool.read(real("scleroderma"))
    assert_array_equal(adata.X.astype(np.float32), np.where(twin.X == 0, np.nan, twin.X))
    assert adata.obs_names.equals(twin.obs_names) and adata.var_names.equals(twin.var_names)
    assert list(adata.obs["SSc AB"]) == list(twin.obs["label"])
    dcltool.preprocess(adata)
    markers = adata[:, adata.var_names.str.contains("LAMP2|RHG30|KV108")]
    assert markers.n_vars == 3 and np.isfinite(markers.layers["preprocessed"]).all()
    # A gap is filled below every measured value.
    for values, prepared in zip(markers.X.T, markers.layers["preprocessed"].T, strict=True):
        assert prepared[np.isnan(values)].max() < prepared[~np.isnan(values)].min()


@pytest.mark.parametrize(
    ("quantity", "prefix"),
    [("auto", "LFQ intensity"), ("intensity", "Intensity"), ("ibaq", "iBAQ")],
)
def test_maxquant(raw, quantity, prefix):
    path = raw("maxquant/proteinGroups.txt")
    adata = import_data(path, samples=raw("maxquant/samples.txt"), quantity=quantity)
    frame = pd.read_table(path, index_col=0)
    flags = frame[["Reverse", "Potential contaminant", "Only identified by site"]].notna()
    assert adata.shape == (9, 385) and same(
        adata, part(frame[~flags.any(axis=1)], f"{prefix} (.+)")
    )
    assert adata.obs["group"].value_counts().tolist() == [3, 3, 3]
    kept = import_data(path, contaminants="keep").n_vars
    assert kept == (~flags.drop(columns="Potential contaminant").any(axis=1)).sum()


def test_fragpipe(raw):
    path = raw("fragpipe/combined_protein.tsv")
    frame = pd.read_table(path, index_col="Protein ID").query("~Protein.str.startswith('contam_')")
    assert len(frame) == 416 and same(import_data(path), part(frame, "(.+) MaxLFQ Intensity"))
    assert same(import_data(path, quantity="intensity"), part(frame, r"(\S+) Intensity"))
    counts = part(frame, r"(\S+_IP\d+) Spectral Count").fillna(0)
    assert same(import_data(path, quantity="spectral-count"), counts)


def test_diann(raw):
    adata = import_data(path := raw("diann/report.pg_matrix.tsv"))
    assert adata.shape == (186, 1282)
    assert same(adata, part(pd.read_table(path, index_col=0), r".*/(.+)\.mzML"))
    assert adata.var["symbol"].iloc[0] == "IGKV3-7"


def test_spectronaut(raw):
    adata = import_data(path := raw("spectronaut/pivot.csv"), samples=raw("spectronaut/design.csv"))
    frame = pd.read_csv(path, index_col=0, na_values="Filtered")
    assert adata.shape == (12, 3297) and same(adata, part(frame, r"\S+ (.+)\.raw\.PG\.Quantity"))
    assert adata.obs["condition"].isna().tolist() == [True] * 6 + [False] * 6
    assert "6 samples, 'Control_1'" in dcltool.describe_import(adata)


def test_olink(raw):
    path = raw("olink/serum_npx_level.csv")
    adata = import_data(path, samples=raw("olink/serum_sample_level.csv"))
    frame = pd.read_csv(path).pivot(index="Assay", columns="SampleID", values="NPX")
    assert adata.shape == (63, 436) and np.isnan(adata.X).sum() == 97
    assert same(adata, frame.loc[adata.var_names, adata.obs_names])
    assert adata.obs["Individual_ID"].nunique() == 57 and "assay" not in adata.uns["dcltool"]

    adata = import_data(path := raw("olink/vendor_long.csv.gz"))
    long = pd.read_csv(path).query("~SampleID.str.startswith('CONTROL')")
    frame = long.pivot(index="OlinkID", columns="SampleID", values="NPX")
    assert adata.shape == (156, 184) and same(adata, frame.loc[adata.var_names, adata.obs_names])
    assert adata.obs["Subject"].nunique() == 52 and adata.var["symbol"]["OID01216"] == "CHL1"


def test_somascan(raw):
    whole = import_data(path := raw("somascan/example.adat"), controls="keep")
    assert whole.shape == (10, 5284) and whole.X[[0, 2, 9], [0, 2, 4]].tolist() == [
        476.5,
        3030.1,
        585,
    ]
    # The vendor's own preProcessAdat leaves 4,979 human proteins of these.
    adata = import_data(path)
    assert adata.shape == (9, 4979) and adata.obs["Age"].iloc[0] == 76
    assert_array_equal(adata.X, whole[adata.obs_names, adata.var_names].X)


def test_geo(raw):
    path = raw("geo/GSE14520-GPL571_series_matrix.txt.gz")
    adata = import_data(path, gene_map=raw("geo/GPL571.csv"), pattern=r"title=(?P<subject>LCS-\d+)")
    with gzip.open(path, "rt") as file:
        start = next(i for i, line in enumerate(file) if line.startswith('"ID_REF'))
    frame = pd.read_table(path, skiprows=start, index_col=0)[:-1]
    assert adata.shape == (43, 22268) and same(adata, frame)
    assert adata.obs["Disease state"].isna().sum() == 2 and adata.obs["subject"].nunique() == 22
    assert adata.var["symbol"]["1007_s_at"] == "DDR1 /// MIR4640" and adata.var["symbol"].hasnans


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("geo/GSE201926_series_matrix.txt.gz", "is empty.*supplementary file"),
        ("geo/GPL571.csv", "probe map to `gene_map`"),
        ("peaks/patients.xlsx", "sample sheet goes to `samples`"),
        ("olink/serum_sample_level.csv", "sample sheet goes to `samples`"),
        ("covid/Shu_S3.xlsx", "'Cohort 1', 862 rows.*'Cohort 2', 911 rows"),
    ],
)
def test_real_files_that_are_refused(raw, name, phrase):
    with pytest.raises(dcltool.DclError, match=phrase):
        import_data(raw(name))


@pytest.mark.parametrize(
    "name", ["maxquant/proteinGroups.txt", "somascan/example.adat", "diann/report.pg_matrix.tsv"]
)
def test_truncated_files_are_refused(raw, tmp_path, name):
    (tmp_path / "cut").write_bytes(raw(name).read_bytes()[:-700].rstrip(b"\t"))
    with pytest.raises(dcltool.DclError, match="truncated"):
        import_data(tmp_path / "cut")


@pytest.fixture
def load(tmp_path):
    def run(*lines, **options):
        (tmp_path / "upload.dat").write_text("\n".join(lines).replace("|", "\t") + "\n")
        return import_data(tmp_path / "upload.dat", **options)

    return run


@pytest.mark.parametrize(
    ("header", "label_free"),
    [
        ("Protein IDs|Intensity|iBAQ peptides|Intensity a|Intensity b", True),
        ("Protein.IDs|Intensity.a|Intensity.b|LFQ.intensity.a|LFQ.intensity.b", True),
        (
            "Protein IDs|Intensity L|Intensity a|Ratio H/L normalized a|Ratio H/L normalized b",
            False,
        ),
        ("Protein ID|Entry Name|a Total Intensity|a Razor Intensity|b Razor Intensity", True),
        (
            "Protein ID|a MaxLFQ Total Intensity|a Intensity|a MaxLFQ Intensity|b MaxLFQ Intensity",
            True,
        ),
        (r"Protein.Group|Genes|N.Sequences|D:\runs\a.raw|D:\runs\b.d", True),
        ("Protein.Group|Protein.Names|N.Proteotypic.Sequences|a|b", True),
        ("Genes|N.Sequences|N.Proteotypic.Sequences|/runs/a.mzML|/runs/b.mzML.gz", True),
        (
            "PG.ProteinAccessions|PG.Qvalue|[1] a.d.PG.IBAQ|[1] a.d.PG.Quantity|[2] b.PG.Quantity",
            True,
        ),
        ("Accession|-10lgP|Coverage (%) a|Area a|Area b", True),
        ("Accession|Significance|Avg. Area|a Area|b Area|Sample Profile (Ratio)|Sick Area", True),
    ],
)
def test_other_versions_of_the_programs(load, header, label_free):
    more = "|9" * (header.count("|") - 4)
    adata = load(header, f"P1|7|7|1.5|0{more}", f"Q2|8|8|2.5|3.5{more}")
    assert same(adata, pd.DataFrame({"a": [1.5, 2.5], "b": [np.nan, 3.5]}, ["P1", "Q2"]))
    assert ("assay" in adata.uns["dcltool"]) == label_free


def test_isobaric_channels_and_an_empty_quantity(load):
    channels = "|".join(f"Reporter intensity corrected {run}" for run in ("1", "1 x", "1 y"))
    adata = load(f"Protein IDs|LFQ intensity x|{channels}", "P1|0|3|1|2")
    assert adata.to_df()["P1"].to_dict() == {"1 x": 1, "1 y": 2}


@pytest.mark.parametrize(
    ("columns", "quantity", "samples"),
    [
        ("LFQ intensity 1|LFQ intensity 1_2|LFQ intensity H|LFQ intensity H_2", "auto", 4),
        ("Ratio H/L|Intensity x|Intensity L x|Intensity H x", "intensity", 2),
        (
            "Intensity x|Reporter intensity 0 x|Reporter intensity 1 x|Reporter intensity 0",
            "auto",
            2,
        ),
    ],
)
def test_only_maxquants_sums_are_left_out(load, columns, quantity, samples):
    assert load(f"Protein IDs|{columns}", "P1|1|2|3|4", quantity=quantity).n_obs == samples


def test_statistics_added_to_a_vendors_table_are_no_samples(load):
    adata = load("Protein.Group|Genes|a|b|mean|logFC|P.Value", "P1|A|1|2|1.5|1|0.1")
    assert list(adata.obs_names) == ["a", "b"]


def test_tagged_decoys_and_contaminants(load):
    rows = [f"{name}|x|1|2" for name in ("P1", "cRAP-P2", "P3;Cont_P4", "rev_P5", "REV1", "CONT1")]
    adata = load("Protein.Group|Genes|a.raw|b.raw", *rows)
    assert list(adata.var_names) == ["P1", "REV1", "CONT1"]


def test_a_sheet_may_list_runs_by_file(load, tmp_path):
    (sheet := tmp_path / "sheet").write_text("File Name,group\nb.raw,y\na.raw,x\n")
    adata = load("Protein.Group|Genes|/d/a.raw|/d/b.raw", "P1|A|1|2", samples=sheet)
    assert adata.obs["group"].to_dict() == {"a": "x", "b": "y"}


def test_olink_controls_panels_and_reruns(load):
    header = "SampleID|SampleType|Assay|AssayType|Panel|NPX"
    rows = [
        "Control_1|SAMPLE|IL6|assay|A|0",
        "Control_1|SAMPLE|IL6|assay|B|-1.5",
        "Control_1|SAMPLE|Ext 1|ext_ctrl|A|9",
        "x|PLATE_CONTROL|IL6|assay|A|9",
        "y|SAMPLE|IL6|assay|A|NaN",
        "y|SAMPLE|IL6|assay|B|2",
    ]
    frame = pd.DataFrame({"Control_1": [0, -1.5], "y": [np.nan, 2]}, ["IL6 (A)", "IL6 (B)"])
    assert same(load(header, *rows), frame)
    with pytest.raises(dcltool.DclError, match="duplicate sample names: 'y'"):
        load(header, *rows, "y|SAMPLE|IL6|assay|B|4")
    assert load(header, *rows, "y|SAMPLE|IL6|assay|B|4", duplicates="mean").X[1, 1] == 3


def test_geo_characteristics_go_by_their_keys(load):
    lines = [
        '!Series_title|"x"',
        '!Sample_characteristics_ch1|"age: 61"|"Sex: F"',
        '!Sample_characteristics_ch1|"sex: M"|"time: 10:30"',
        "!series_matrix_table_begin",
        '"ID_REF"|"GSM1"|"GSM2"',
        "7892501|1.5|null",
    ]
    adata = load(*lines, "!series_matrix_table_end")
    assert same(adata, pd.DataFrame({"GSM1": [1.5], "GSM2": [np.nan]}, ["7892501"]))
    assert adata.obs["Sex"].tolist() == ["M", "F"] and adata.obs["age"].tolist() == [61, pd.NA]
    assert adata.obs["time"]["GSM2"] == "10:30"
    with pytest.raises(dcltool.DclError, match="truncated"):
        load(*lines)
