"""Small files in the other layouts and versions of each format."""

import bz2
import gzip
import io
import lzma
import re
import zipfile

import anndata
import numpy as np
import pandas as pd
import pyarrow
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from tables import FEATURES, SAMPLES, X, in_columns, text, wide, workbook

import dcltool
from dcltool import DclError, describe_import, import_data
from dcltool.io.readers import long

NAN = np.nan


def lines(*rows):
    return "\n".join(rows).replace("|", "\t") + "\n"


def zipped(**files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def zstd(data):
    return pyarrow.compress(data, "zstd", asbytes=True)


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lambda data: bz2.compress(data, 1), lzma.compress, zstd]
)
def test_compressed_text(load, pack):
    assert_array_equal(load(pack(text(in_columns()).encode())).X, X)


@pytest.mark.parametrize("dtype", ["float64", "float32", "str"])
def test_a_matrix_in_parquet(load, dtype):
    frame = wide().astype(dtype)
    for table in (frame, frame.T, frame.reset_index()):
        found = load(table.to_parquet()).to_df()
        assert list(found.index) == list(frame.index) and list(found) == list(frame)
        assert_array_equal(found.astype(dtype), frame)


def test_a_zip_archive_gives_its_one_table(load):
    table = text(in_columns())
    extras = {"README.txt": "Thanks, and good luck\n", "__MACOSX/._x.csv": table, "a.pdf": b"%\0"}
    assert_array_equal(load(zipped(**{"../data/x.csv": table}, **extras)).X, X)
    both = zipped(**{"x.csv": table, "d/y.csv": wide().to_csv()})
    with pytest.raises(DclError, match=r"member='d/y\.csv' or member='x\.csv'"):
        load(both)
    assert load(both, member="y.csv").shape == (12, 60)
    with pytest.raises(DclError, match=r"^\S*upload\.dat/x\.csv, line 9 has") as refusal:
        load(zipped(**{"x.csv": table[:-30]}))
    assert "dcltool-" not in str(refusal.value)


GENES = [f"ENSG{i:011}" for i in range(3)]
COUNTS = {
    "htseq": lambda n: lines(*(f"{g}|{n + i}" for i, g in enumerate(GENES)), "__ambiguous|99"),
    "symbols": lambda n: lines(*(f"{g}|G{i}|{n + i}" for i, g in enumerate(GENES))),
    "headed": lambda n: lines("gene|count", *(f"{g}|{n + i}" for i, g in enumerate(GENES))),
    "star": lambda n: lines("N_unmapped|9|9|9", *(f"{g}|{n + i}|1|2" for i, g in enumerate(GENES))),
    "gdc": lambda n: lines(
        "# gene-model: GENCODE v36",
        "gene_id|gene_name|unstranded|stranded_first|stranded_second|tpm_unstranded",
        "N_unmapped||9|9|9|",
        *(f"{g}|G{i}|{n + i}|1|2|0.5" for i, g in enumerate(GENES)),
    ),
    "featurecounts": lambda n: lines(
        '# Program:featureCounts v2.0.1; Command:"featureCounts" "-a"',
        "Geneid|Chr|Start|End|Strand|Length|x.bam",
        *(f"{g}|1;1|5;9|7;20|+;+|15|{n + i}" for i, g in enumerate(GENES)),
    ),
    "salmon": lambda n: lines(
        "Name|Length|EffectiveLength|TPM|NumReads",
        *(f"{g}|900|750.5|3.5|{n + i}.000" for i, g in enumerate(GENES)),
    ),
    "kallisto": lambda n: lines(
        "target_id|length|eff_length|est_counts|tpm",
        *(f"{g}|900|750.5|{n + i}|3.5" for i, g in enumerate(GENES)),
    ),
}


@pytest.mark.parametrize("program", COUNTS)
@pytest.mark.parametrize("pattern", ["{}.counts.txt", "{}/out/quant.sf", "{}.ReadsPerGene.out.tab"])
def test_count_files(load, program, pattern):
    adata = load(zipped(**{pattern.format(n): COUNTS[program](k) for n, k in (("a", 0), ("b", 7))}))
    assert list(adata.obs_names) == ["a", "b"] and list(adata.var_names) == GENES
    assert adata.X.tolist() == [[0, 1, 2], [7, 8, 9]]


def test_count_files_are_matched_by_gene(load):
    whole = COUNTS["symbols"](0)
    reverse = "".join(whole.splitlines(True)[::-1])
    assert load(zipped(a=whole, b=reverse)).X.tolist() == [[0, 1, 2]] * 2
    with pytest.raises(DclError, match="different genes, such as 'ENSG00000000000'"):
        load(zipped(a=whole, b=whole.partition("\n")[2]))
    for program in ("star", "gdc"):
        assert load(COUNTS[program](0), quantity="reverse").X.tolist() == [[2, 2, 2]]


def test_counts_of_several_samples(load):
    header = "Geneid|Chr|Start|End|Strand|Length|gene_name|x/a.sorted.bam|x/b_Aligned.out.bam"
    adata = load(lines(header, "G1|1|5|7|+|3|ALB|10|0", "G2|1|5|7|+|3|HP|4|6"))
    assert adata.to_df().to_dict("index") == {"a": {"G1": 10, "G2": 4}, "b": {"G1": 0, "G2": 6}}
    assert list(adata.var["symbol"]) == ["ALB", "HP"]
    merged = lines("gene|a|b", *(f"{gene}|1|2" for gene in GENES), "__no_feature|900|800")
    assert list(load(merged).var_names) == GENES


DIANN = [
    "Run|Protein.Group|Genes|Precursor.Id|PG.Quantity|PG.MaxLFQ|Q.Value|Global.PG.Q.Value|Decoy",
    "a|P1|A|x2|9|1.5|0.001|0.001|0",
    "a|P1|A|y2|9|1.5|0.001|0.001|0",
    "a|P2|B|z2|9|0|0.001|0.001|0",
    "b|P1|A|x2|9|7.5|0.04|0.001|0",
    "b|P2|B|z2|9|2.5|0.001|0.001|0",
    "b|P3|C|w2|9|3.5|0.001|0.2|0",
    "b|P4|D|v2|9|3.5|0.001|0.001|1",
]
SAVED = {
    "tabs": lambda table: table,
    "commas": lambda table: table.replace("\t", ","),
    "decimal commas": lambda table: re.sub(r"(?<=\d)\.", ",", table.replace("\t", ";")),
    "spaces around": lambda table: table.replace("\t", " \t ").replace("\n", "\r\n"),
    "title and footnote": lambda table: f"A report\n\n{table}\nMade in May\n",
    "gzip": lambda table: gzip.compress(table.encode()),
    "parquet": lambda table: pd.read_table(io.StringIO(table)).to_parquet(),
    "workbook": lambda table: workbook(a=[line.split("\t") for line in table.splitlines()]),
}


@pytest.mark.parametrize("saved", SAVED)
def test_diann_filters_its_long_report_however_it_was_saved(load, saved):
    adata = load(SAVED[saved](lines(*DIANN)))
    assert list(adata.obs_names) == ["a", "b"] and list(adata.var["symbol"]) == ["A", "B"]
    assert_array_equal(adata.X, [[1.5, NAN], [NAN, 2.5]])
    assert "Left out 3 rows" in describe_import(adata)


def test_a_regular_long_table_is_never_held_whole(load, monkeypatch):
    monkeypatch.delattr(long, "read_sheets")
    assert load(lines(*DIANN)).shape == (2, 2)


def test_faults_of_a_long_report(load):
    with pytest.raises(DclError, match=r"several values of PG\.MaxLFQ for 'P1' in the run 'a'"):
        load(lines(*DIANN, "a|P1|A|u2|9|4.5|0.001|0.001|0"))
    with pytest.raises(DclError, match=r"line 9, column 'PG\.MaxLFQ': 'high'"):
        load(lines(*DIANN, "a|P5|A|u2|9|high|0.001|0.001|0"))
    with pytest.raises(DclError, match="line 9 has 3 cells"):
        load(lines(*DIANN, "a|P5|A"))
    with pytest.raises(DclError, match="holds 2 tables"):
        load(lines(*DIANN, *DIANN))


def test_each_channel_of_plexdia_is_a_sample(load):
    rows = ["a|0|P1|x|1.5|0.01", "a|4|P1|x|2.5|0.01", "a|4|P2|y|3.5|0.9", "a|0|P2|y|4.5|0.01"]
    adata = load(lines("Run|Channel|Protein.Group|Precursor.Id|PG.MaxLFQ|Channel.Q.Value", *rows))
    assert list(adata.obs_names) == ["a 0", "a 4"]
    assert_array_equal(adata.X, [[1.5, 4.5], [2.5, NAN]])


@pytest.mark.parametrize("dot", [".", "_"])
def test_the_long_report_of_spectronaut(load, dot):
    header = "R.Condition|R.FileName|PG.ProteinGroups|PG.Quantity|EG.IsDecoy".replace(".", dot)
    rows = ["sick|a.raw|P1|1.5|False", "well|b.raw|P1|Filtered|False", "well|b.raw|P2|2.5|False"]
    adata = load(lines(header, *rows, "well|b.raw|P3|2.5|True"))
    assert adata.obs[f"R{dot}Condition"].to_dict() == {"a": "sick", "b": "well"}
    assert_array_equal(adata.X, [[1.5, NAN], [NAN, 2.5]])


@pytest.mark.parametrize(
    "headings",
    [
        "Abundance: F1: 126, Sample|Abundances (Normalized): F1: 126, Sample|"
        "Abundances (Normalized): F1: 127N, Control|Abundances (Grouped): x",
        "Abundances Count F1 126 Sample|Abundances Normalized F1 126 Sample|"
        "Abundances Normalized F1 127N Control|Abundance Ratio log2 a  b",
        "Abundance.Ratio.a.b|Abundance.F1.126.Sample|Abundance.F1.127N.Control|Abundances.Grouped.x",
    ],
)
def test_proteome_discoverer_with_labels_and_peptides(load, headings):
    rows = [
        f"Checked|Master|Accession|Protein FDR Confidence: Combined|{headings}",
        "False|IsMasterProtein|P1|High|9|1.5|2.5|9",
        "|Checked|Annotated Sequence|Modifications|# PSMs|a|b|c",
        "|False|[K].PEPTIDE.[R]||3|7.5|7.5|7.5",
        "False|IsMasterProteinCandidate|P2|High|9|1.5|2.5|9",
        "False|IsMasterProtein|P3|Low|9|1.5|2.5|9",
        "False|IsMasterProtein|P4|Medium|9|3.5||9",
    ]
    adata = load(workbook(Proteins=[row.split("|") for row in rows]))
    assert_array_equal(adata.X, [[1.5, 3.5], [2.5, NAN]])
    assert list(adata.obs["channel"]) == ["126", "127N"] and "assay" not in adata.uns["dcltool"]


def test_perseus_with_maxquants_columns(load):
    rows = [
        "LFQ intensity a|LFQ intensity b|iBAQ a|iBAQ b|Reverse|Peptides|Protein IDs",
        "#!{Type}E|E|E|E|C|N|T",
        "#!{C:Arm}x|y|x|y",
        "1.5|0|9|9||3|P1",
        "2.5|2.5|9|9|+|3|P2",
    ]
    with pytest.raises(DclError, match="each sample more than once"):
        load(lines(*rows))
    adata = load(lines(*rows), values="LFQ*")
    assert_array_equal(adata.X, [[1.5], [NAN]])
    assert adata.obs.to_dict("list") == {"Arm": ["x", "y"], "experiment": ["a", "b"]}


def test_gct(load):
    rows = ["#1.2", "2|2", "NAME|Description|a|b", "G1|na|1.5|2.5", "G2|x|3.5|"]
    assert_array_equal(load(lines(*rows)).X, [[1.5, 3.5], [2.5, NAN]])
    assert list(load(lines(*rows), samples_in="rows").obs_names) == ["G1", "G2"]
    with pytest.raises(DclError, match=r"should have 2 rows.*truncated"):
        load(lines(*rows[:-1]))


def test_metabolons_newer_workbook(load):
    peaks = [["PARENT_SAMPLE_NAME", 35, 50], ["L-1", 1500, None], ["L-2", 2500, 3500]]
    content = workbook(
        **{
            "Chemical Annotation": [["CHEM_ID", "CHEMICAL_NAME"], [50, "urea"], [35, "serine"]],
            "Sample Meta Data": [["PARENT_SAMPLE_NAME", "GROUP"], ["L-2", "b"], ["L-1", "a"]],
            "Peak Area Data": peaks,
            "Batch-normalized Data": [peaks[0], ["L-1", 0.75, None], ["L-2", 1.25, 1]],
        }
    )
    adata = load(content)
    assert list(adata.var_names) == ["serine", "urea"] and list(adata.obs["GROUP"]) == ["a", "b"]
    assert_array_equal(adata.X, [[1500, NAN], [2500, 3500]])
    assert load(content, table="Batch-normalized Data").X[0, 0] == 0.75


@pytest.mark.parametrize("first", ["BIOCHEMICAL", "Metabolite"])
def test_groups_in_the_header_below_the_names(load, first):
    rows = [
        ["", "", "SAMPLE NAME", "a", "b", "c"],
        ["", "", "RUN DAY", 1, 1, 2],
        [first, "PLATFORM", "Group   HMDB", "x", "x", "y"],
        *(
            [f"met {n}", "LC", f"HMDB{n}", 1500.5 + 7 * n, 2500.5 - n, 3500.5 - 3 * n]
            for n in range(4)
        ),
    ]
    adata = load(workbook(OrigScale=rows))
    assert adata.obs.to_dict("list") == {"RUN DAY": [1, 1, 2], "Group": [*"xxy"]}
    assert list(adata.obs_names) == [*"abc"] and adata.X[0, 3] == 1521.5


def test_olinks_wide_table_of_two_panels(load):
    rows = [
        "Study|Olink NPX Signature",
        "NPX data",
        "Panel|A|A|B|A|B|A|B",
        "Assay|IL6|Inc Ctrl 1|IL6|Plate ID|Plate ID|QC Warning|QC Warning",
        "Uniprot ID|P05231|-|P05231||||",
        "OlinkID|OID00001||OID00002||||",
        "",
        "1|1.5|9|2.5|p|q|Pass|Warning",
        "2|3.5|9||p||Pass|",
        "2|||4.5||q||Pass",
        "IPC 1|9|9|9|p|q|Pass|Pass",
        "",
        "LOD|2|0|2||||",
        "Plate LOD|2|0|2|p|||",
    ]
    adata = load(lines(*rows))
    assert adata.to_df().T.to_dict("list") == {"1": [1.5, 2.5], "2": [3.5, 4.5]}
    said = describe_import(adata)
    assert "Kept 1 value below" in said and "QC warning: '1'" in said
    with pytest.raises(DclError, match="raw Ct values"):
        load(lines(*rows).replace("NPX data", "Ct data"))


def test_columns_that_users_add_to_olinks_wide_table(load):
    rows = ["Panel|A|A||", "Assay|IL6|TNF|batch|arm", "Uniprot ID|P05231|P01375||"]
    adata = load(lines(*rows, "a|1.5|2.5|190516|x", "b|3.5|4.5|190517|y"))
    assert adata.n_vars == 2
    assert adata.obs.to_dict("list") == {"batch": [190516, 190517], "arm": ["x", "y"]}


def test_merged_panels_keep_every_plate_and_warning(tmp_path):
    for n, (flag, site) in enumerate([("Pass", "x"), ("Warning", "y")]):
        rows = [f"a|OID0000{n}|p{n}|{flag}|{site}|1.5", f"b|OID0000{n}|p{n}|Pass|x|2.5"]
        (tmp_path / str(n)).write_text(lines("SampleID|OlinkID|PlateID|QC_Warning|Site|NPX", *rows))
    adata = import_data(tmp_path / "0", tmp_path / "1")
    assert adata.obs["QC_Warning"].tolist() == ["Pass;Warning", "Pass"]
    assert adata.obs["PlateID"].tolist() == ["p0;p1"] * 2
    assert "'Site' has several values for 1 sample" in describe_import(adata)


def plate(names, name="p1", seed=0):
    rng = np.random.default_rng(seed)
    rows = (f"{n}|OID{i:05}|{name}|{rng.normal(5):.4f}" for n in names for i in range(30))
    return lines("SampleID|OlinkID|PlateID|NPX", *rows)


@pytest.mark.parametrize(
    ("others", "kept"),
    [
        (["NC1", "PC1", "IPC_1"], 0),
        ([f"PC{i}" for i in range(20)] + ["IPC_1"], 20),
        ([f"CONTROL_{i}" for i in range(20)], 20),
        (["Control_1", "Control sample 2", "Empty well_01"], 2),
    ],
)
def test_patients_are_never_taken_for_olinks_controls(load, others, kept):
    assert load(plate([*map("K{}".format, range(40)), *others])).n_obs == 40 + kept


def test_a_lookalike_is_asked_about_unless_the_sheet_lists_it(load, tmp_path):
    content = plate([*map("K{}".format, range(40)), "PC1"])
    with pytest.raises(DclError, match="'PC1' are the plate's controls or patients"):
        load(content)
    (sheet := tmp_path / "sheet").write_text("sample,group\nPC1,cancer\nK1,well\n")
    assert load(content, samples=sheet).obs["group"]["PC1"] == "cancer"


@pytest.mark.parametrize(("one_file", "subject"), [(False, None), (True, "none"), (True, "PID")])
def test_a_bridging_sample_is_never_on_both_sides_of_a_split(tmp_path, one_file, subject):
    names = [[*(f"{p}{i}" for i in range(12)), *(f"B{i}" for i in range(6))] for p in "xy"]
    texts = [plate(own, f"p{n}", n) for n, own in enumerate(names)]
    texts = [texts[0] + texts[1].partition("\n")[2]] if one_file else texts
    paths = [tmp_path / str(n) for n in range(len(texts))]
    for path, content in zip(paths, texts, strict=True):
        path.write_text(content)
    people = sorted({*names[0], *names[1]})
    rows = (f"{name},{'ab'[i % 2]},id{i}" for i, name in enumerate(people))
    (sheet := tmp_path / "sheet").write_text(lines("sample,label,PID", *rows))
    adata = import_data(*paths, samples=sheet, label="label")
    assert adata.n_obs == 36 and adata.obs["label"].notna().all()
    if subject != "PID":
        del adata.obs["PID"]
    result = dcltool.evaluate(adata, subject=subject, repeats=2)
    result.write(tmp_path / "out")
    held = pd.read_table(tmp_path / "out" / "predictions.tsv")
    specimen = held["sample"].str.removesuffix(" (2)")
    assert (held.groupby([specimen, "repeat"])["fold"].nunique() == 1).all()


def test_plates_that_are_numbered_alike_are_not_bridged(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(plate(map(str, range(10)), name))
    with pytest.raises(DclError, match="both measure the samples"):
        import_data(tmp_path / "a", tmp_path / "b")


def test_an_sdrf_sheet_with_fractions(load, tmp_path):
    rows = [
        "source name|characteristics[age]|assay name|comment[data file]|factor value[disease]",
        "s1|61|run 1|a.raw|sick",
        "s1|61|run 2|a_f2.raw|sick",
        "s2|not available|run 3|b.raw|well",
    ]
    (sheet := tmp_path / "sheet").write_text(lines(*rows))
    for runs in ("/x/b.mzML|/x/a.mzML", "s2|s1"):
        obs = load(lines(f"Protein.Group|Genes|{runs}", "P1|A|1|2"), samples=sheet).obs
        assert obs["factor value[disease]"].tolist() == ["well", "sick"]
        assert obs["characteristics[age]"].tolist() == [pd.NA, 61]
    sheet.write_text(lines(*rows, "s1|61|run 4|a_f3.raw|well"))
    with pytest.raises(DclError, match=r"'s1': its 'factor value\[disease\]' is 'sick', 'well'"):
        load(lines("Protein.Group|Genes|s2|s1", "P1|A|1|2"), samples=sheet)


def test_a_second_sheet_may_be_of_patients(load, tmp_path):
    (first := tmp_path / "1").write_text("sample,patient\ns0,p\ns1,p\ns2,q\n")
    (second := tmp_path / "2").write_text("patient,age\nq,40\np,70\n")
    obs = load(wide()[:3].to_csv(), samples=[first, second], match="patient").obs
    assert obs["age"].tolist() == [70, 70, 40]


def test_a_layer_or_raw(tmp_path):
    counts = np.arange(48.0).reshape(6, 8)
    whole = anndata.AnnData(
        np.log1p(counts), pd.DataFrame(index=SAMPLES), pd.DataFrame(index=FEATURES)
    )
    adata = whole[:, :5].copy()
    adata.raw, adata.uns["log1p"] = whole, {"base": 2}
    adata.layers["counts"] = sparse.csr_matrix(counts[:, :5])
    dcltool.write(adata, path := tmp_path / "in.h5ad")
    found = import_data(path, layer="counts")
    assert_array_equal(found.X.toarray(), counts[:, :5])
    assert "log1p" not in found.uns
    found = import_data(path, layer="raw")
    assert "log1p" in found.uns
    assert_array_equal(found.X, whole.X)
    dcltool.preprocess(adata)
    dcltool.write(adata, path)
    with pytest.raises(DclError, match="would hide what those steps saw"):
        import_data(path, layer="preprocessed")
