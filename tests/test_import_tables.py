"""Plain tables, as people save them."""

import csv
import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_array_equal
from tables import FEATURES, SAMPLES, X, in_columns, in_rows, text, wide, workbook

import dcltool
from dcltool import limits
from dcltool.io.readers.numbers import Notation


def is_the_matrix(adata):
    assert list(adata.obs_names) == SAMPLES and list(adata.var_names) == FEATURES
    assert_array_equal(adata.X, X)
    return True


SAVED = {
    "clean": text,
    "tabs": lambda rows: text(rows, "\t"),
    "bars": lambda rows: text(rows, "|"),
    "semicolons": lambda rows: text(rows, ";"),
    "decimal commas": lambda rows: text(rows, ";", ","),
    "quoted decimal commas": lambda rows: text(rows, ",", ","),
    "thousands": lambda rows: text(rows, form=",.4f"),
    "German thousands": lambda rows: text(rows, ";", ",", form=",.4f"),
    "exponents": lambda rows: text(rows, "\t", ",", form=".9E"),
    "BOM and CRLF": lambda rows: "\ufeff" + text(rows, end="\r\n"),
    "CR": lambda rows: text(rows, end="\r"),
    "stray spaces": lambda rows: text(rows, pad=" "),
    "all quoted": lambda rows: text(rows, quoting=csv.QUOTE_ALL),
    "gaps in words": lambda rows: text(rows, gap="#N/A"),
    "blank rows": lambda rows: text([[], *rows[:3], [], [""] * len(rows[0]), *rows[3:], []]),
    "title": lambda rows: "Table S1. Proteins, by patient\n" + text(rows),
    "padded title": lambda rows: text([["Table S1", *[""] * (len(rows[0]) - 1)], [], *rows]),
    "preamble": lambda rows: "# made by hand\nExported:,2024-01-31\nRows,8\n\n" + text(rows),
    "Excel's hint": lambda rows: "sep=;\n" + text(rows, ";", ","),
    "footnote": lambda rows: text([*rows, [], ["Values are in arbitrary units"]]),
    "a total": lambda rows: text([*rows, ["Total", "", *[9999.5] * (len(rows[0]) - 2)]]),
    "empty columns": lambda rows: text([["", *row, "", ""] for row in rows]),
    "row numbers": lambda rows: text([[i or "", *row] for i, row in enumerate(rows)]),
    "pandas index": lambda rows: text([[i - 1 if i else "", *r] for i, r in enumerate(rows)]),
    "counted": lambda rows: text([[i or "No.", *row] for i, row in enumerate(rows)]),
    "gzip": lambda rows: gzip.compress(text(rows).encode()),
    "xlsx": lambda rows: workbook(data=rows),
    "xlsx with more": lambda rows: workbook(
        about=[["Read", "me"], ["a", "b"]], data=[["T"], *rows]
    ),
}


@pytest.mark.parametrize("layout", [in_rows, in_columns])
@pytest.mark.parametrize("saved", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(load, saved, layout):
    assert is_the_matrix(load(SAVED[saved](layout())))


@pytest.mark.parametrize("sep", [" ", "\t", ","])
def test_tables_that_r_wrote(load, sep):
    """R leaves the row names unheaded, and quotes all text but a missing value."""
    lines = [[f'"{name}"' for name in ["group", *FEATURES]]]
    for name, group, row in zip(SAMPLES, ['"NA"', "NA", *['"b"'] * 4], X, strict=True):
        lines.append([f'"{name}"', group, *("NA" if v != v else str(v) for v in row)])
    adata = load("\n".join(map(sep.join, lines)), samples_in="rows")
    assert is_the_matrix(adata) and adata.obs["group"].isna().tolist() == [0, 1, 0, 0, 0, 0]


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(["", ",.17g", ".17e"]))
def test_a_number_reads_back_under_either_mark(value, form):
    shown = format(value, form)
    assert Notation(".").number(shown) == value
    assert Notation(",").number(shown.translate(str.maketrans(".,", ",."))) == value


def test_an_ambiguous_mark_is_asked_about(load):
    table = "Protein\ta\tb\nALB\t1,234\t850\nHP\t2,500\t12,000\n"
    with pytest.raises(dcltool.DclError, match=r"line 2: '1,234'.*decimal="):
        load(table)
    assert load(table, decimal="point").X.tolist() == [[1234, 2500], [850, 12000]]
    assert load(table, decimal="comma").X.tolist() == [[1.234, 2.5], [850, 12]]
    assert load("Protein;a;b\nALB;1,234;8,500\n").X.tolist() == [[1.234], [8.5]]


def test_annotations_keep_their_text_and_numbers(load, tmp_path):
    columns = {
        "Patient": ["01", "01", "1", "2", "2", "3"],
        "group": ["ACA+", "NA", "BCR/ABL", "", "ACA+", "NA"],
        "Age (years)": [61, "NA", 45, 70, "", 58],
        "BMI": [21.5, 30.0, 25.2, 19.9, 27.1, 22.0],
        "ER/PR": list("yynnyn"),
    }
    dcltool.write(load(text(in_rows(**columns))), tmp_path / "out.h5ad")
    adata = dcltool.read(tmp_path / "out.h5ad")
    assert is_the_matrix(adata) and list(adata.obs) == list(columns)
    assert adata.obs["Patient"].tolist() == columns["Patient"]
    assert adata.obs["group"].astype(object).fillna("").tolist() == columns["group"]
    assert adata.obs["Age (years)"].tolist() == [61, pd.NA, 45, 70, pd.NA, 58]
    said = dcltool.describe_import(adata)
    assert "'Age (years)', 'BMI'" in said and "holds 'NA' for 2 samples" in said
    assert load(text(in_rows(**columns)), missing="NA").obs["group"].isna().sum() == 3


@pytest.mark.parametrize("above", [False, True])
def test_annotation_rows(load, above):
    header, *rows = in_columns()
    group, age = ["Group", "", *"aaabbb"], ["Age", "", 61, 45, 70, 58, 33, 49]
    adata = load(text([group, header, age, *rows] if above else [header, group, *rows, age]))
    assert is_the_matrix(adata)
    assert adata.obs.to_dict("list") == {"Group": group[2:], "Age": age[2:]}


@pytest.mark.parametrize(
    ("name", "position", "values"),
    [
        ("responded", 30, [0, 1] * 6),
        ("MMSE", 60, range(30, 6, -2)),
        ("HbA1c", 0, np.linspace(18, 23.5, 12)),
        ("eGFR", 60, np.linspace(48.12345, 63.6789, 12)),
        ("Gleason score", 60, np.linspace(18.12345, 23.6789, 12)),
        ("T4", 0, np.linspace(1812.345, 2367.891, 12)),
        ("K1", 0, range(101, 113)),
    ],
)
def test_a_clinical_number_never_becomes_a_feature_silently(load, name, position, values):
    table = wide(**{name: (position, values)}).to_csv()
    with pytest.raises(dcltool.DclError, match=f"annotations='{name}"):
        load(table)
    adata = load(table, annotations=name)
    assert adata.shape == (12, 60) and list(adata.obs) == [name]
    frame = wide(**{name: (position, values)})
    assert load(table, values=f"{frame.columns[0]}:{frame.columns[-1]}").shape == (12, 61)


def test_an_odd_name_alone_is_pointed_out(load):
    adata = load(wide(eGFR=(60, np.linspace(18.12345, 23.6789, 12))).to_csv())
    assert adata.n_vars == 61 and "Took 'eGFR' as measured" in dcltool.describe_import(adata)


def test_a_number_among_the_annotations_is_asked_about(load):
    frame = wide(CRP=(0, np.linspace(18.12345, 23.6789, 12)), sex=(1, list("mf" * 6)))
    with pytest.raises(dcltool.DclError, match="'CRP' stands among the annotations"):
        load(frame.to_csv())


def test_statistics_never_become_samples(load):
    frame = wide().T.rename_axis("Accession")
    frame.columns = [f"S{i} Area" for i in range(12)]
    extra = {"Mol. weight [kDa]": 55.12345, "p-value": 0.01234, "Mean": frame.mean(axis=1)}
    assert load(frame.assign(**extra).to_csv()).obs_names.equals(frame.columns)
    with pytest.raises(dcltool.DclError, match="annotations='hits'"):
        load(frame.assign(hits=np.arange(60) % 7 + 1).to_csv())
    assert load(frame.assign(hits=3).to_csv(), values="* Area").obs_names.equals(frame.columns)


def test_orientation_is_never_guessed_from_the_shape(load, tmp_path):
    frame = wide().rename(columns=lambda name: f"m{name[-2:]}").rename_axis(None)
    with pytest.raises(dcltool.DclError, match="samples_in='rows' or samples_in='columns'"):
        load(frame.to_csv())
    assert load(frame.to_csv(), samples_in="rows").shape == (12, 60)
    assert load(frame.to_csv(), samples_in="columns").shape == (60, 12)
    (sheet := tmp_path / "sheet").write_text("id,group\ns1,a\ns2,b\ns3,a\n")
    for table in (frame, frame.T):
        assert_array_equal(load(table.to_csv(), samples=sheet).X, frame)
    # A transposed table keeps its first heading, which is then wrong.
    with pytest.raises(dcltool.DclError, match="samples_in="):
        load(frame[:6].T.rename_axis("sample").to_csv())


@pytest.mark.parametrize("between", [[], [[]], [["Second"]], [[], ["Second"]]])
@pytest.mark.parametrize("header", [["Protein", "Description", *"abcd"], ["ID", "About", *"abcd"]])
@pytest.mark.parametrize("save", [text, lambda rows: workbook(both=rows)])
def test_stacked_tables_are_never_read_as_one(load, between, header, save):
    second = [[f"Q{j}", "other", *X[:4, j]] for j in range(5)]
    content = save([*in_columns(), *between, header, *second])
    with pytest.raises(dcltool.DclError, match=r"holds 2 tables.*table=1 .*table=2 "):
        load(content)
    assert is_the_matrix(load(content, table=1))
    assert_array_equal(load(content, table=2, samples_in="columns").X, X[:4, :5])


def test_sheets_are_chosen_by_name(load):
    content = workbook(first=in_columns()[:4], second=in_rows())
    with pytest.raises(dcltool.DclError, match=r"1 for sheet 'first'.*2 for sheet 'second'"):
        load(content)
    assert is_the_matrix(load(content, table="Second"))


def edited(row, column, value):
    rows = in_columns()
    rows[row][column] = value
    return text(rows)


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        (edited(3, 4, "<LOD"), "line 4, column 'A-1': '<LOD'.*missing='<LOD'"),
        (edited(3, 4, "-Inf"), "'-Inf' is no finite number"),
        (edited(3, 4, "12,5"), "another decimal mark"),
        (edited(3, 0, "P1;P2"), "duplicate feature names: 'P1;P2'"),
        (edited(0, 4, "007"), "duplicate sample names: '007'"),
        (text(in_columns())[:-30], "line 9 has .* truncated"),
        (text(in_columns()).replace('"gene NA, human"', "gene NA, human"), "line 4 has 9 cells"),
        (text(in_rows()).replace("A-1,1", '"A-1,1'), "line 4: a quote"),
        (text(in_columns()[1:]), "where the header should be"),
        (text([[*row, "", *row] for row in in_columns()]), "second table beside"),
        ("sample,protein,value\ns1,A,1.5\ns1,B,2.5\ns2,A,3.5\n", "must be pivoted"),
        (edited(2, 1, "µ").encode("cp1252"), "not UTF-8.*encoding="),
        (text(in_columns()).encode("utf-16"), "encoding"),
        (gzip.compress(text(in_columns()).encode())[:-40], "truncated"),
        (workbook(data=in_columns())[:-500], "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_a_faulty_table_names_its_cause(load, content, phrase):
    with pytest.raises(dcltool.DclError, match=phrase):
        load(content)


def test_the_options_that_messages_name(load):
    assert np.isnan(load(edited(3, 4, "<LOD"), missing="<lod").X[2, 2])
    assert is_the_matrix(load(text(in_columns()).encode("utf-16"), encoding="utf-16"))
    averaged = load(edited(3, 0, "P1;P2"), duplicates="mean")
    assert_array_equal(averaged[:, "P1;P2"].X.ravel(), np.nanmean(X[:, 1:3], axis=1))
    assert load(edited(3, 0, "P1;P2"), id_column="Description").n_vars == 8


def test_zero_is_a_value_unless_the_table_is_label_free(load):
    table = "sample,label,ALB,HP\ns1,0,0,5.5\ns2,1,7.5,0\n"
    assert load(table).X.tolist() == [[0, 5.5], [7.5, 0]]
    assert "add label_free=True" in dcltool.describe_import(load(table))
    for options in ({"label_free": True}, {"missing": "0"}):
        adata = load(table, **options)
        assert_array_equal(adata.X, [[np.nan, 5.5], [7.5, np.nan]])
        assert adata.obs["label"].tolist() == [0, 1]
        assert ("assay" in adata.uns["dcltool"]) == ("label_free" in options)


def test_several_files_add_samples_or_features(tmp_path):
    frame, paths = wide(), [tmp_path / name for name in ("a", "b")]
    for parts in ((frame[:5], frame[5:].iloc[:, ::-1]), (frame.iloc[:, :9], frame.iloc[::-1, 9:])):
        for part, path in zip(parts, paths, strict=True):
            part.to_csv(path)
        pd.testing.assert_frame_equal(dcltool.import_data(*paths).to_df(), frame, check_names=False)
    with pytest.raises(dcltool.DclError, match="both measure the samples"):
        dcltool.import_data(paths[0], paths[0])


def test_too_much_text_is_refused_as_it_is_unpacked(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 10_000)
    with pytest.raises(dcltool.DclError, match="too large"):
        load(gzip.compress(b"a,b\n" * 100_000))


def test_the_command(cli):
    Path("in.csv").write_text(text(in_rows(group=list("aaabbb"))))
    said = cli("import in.csv --label group -o out.h5ad").stdout
    assert "6 samples × 8 features, 4.2% missing" in said and "group: a (3), b (3)" in said
    assert "Selected 2" in cli("select out.h5ad --method anova --n-features 2 -o s.h5ad").stdout
    for options, phrase in {
        "-o in.csv": "is the input",
        "--quantity lfq -o x": "option of the format table",
        "--format tabel -o x": "Did you mean 'table'",
        "--label grup -o x": "Did you mean 'group'",
        "--annotations grup -o x": "Did you mean 'group'",
    }.items():
        assert phrase in cli(f"import in.csv {options}", ok=False).stderr
    assert not Path("x").exists()


def test_stacked_tables_of_numbered_samples(load):
    content = text([["", 1, 2], ["A", 1.5, 2.5], [], ["", 3, 4], ["B", 3.5, 4.5]])
    with pytest.raises(dcltool.DclError, match="holds 2 tables"):
        load(content, samples_in="columns")
    assert load(content, samples_in="columns", table=2).to_df()["B"].to_dict() == {
        "3": 3.5,
        "4": 4.5,
    }


def test_a_clinical_row_never_becomes_a_feature_silently(load):
    def table(name):
        frame = wide(**{name: (0, np.linspace(312.345, 867.891, 12))}).T
        return frame.rename(index=lambda name: name.replace("P0", "G")).rename_axis("Gene").to_csv()

    with pytest.raises(dcltool.DclError, match=r"annotations='OS\.time"):
        load(table("OS.time"))
    assert "Took 'G9' as measured" in dcltool.describe_import(load(table("G9")))


def test_means_and_second_quantities_never_become_samples(load):
    frame = wide().T.rename_axis("Accession")
    with pytest.raises(
        dcltool.DclError, match=r"each sample more than once.*values='\* LFQ' for 12"
    ):
        load(frame.join(frame, rsuffix=" LFQ").to_csv())
    frame.insert(5, "Mean mild", frame.iloc[:, :5].mean(axis=1))
    with pytest.raises(dcltool.DclError, match="annotations='Mean mild'"):
        load(frame.to_csv())


def test_a_feature_that_is_mostly_below_detection_stays_a_feature(load):
    table = wide(P99999=(60, ["<LOD"] * 11 + [20.12345])).to_csv()
    with pytest.raises(dcltool.DclError, match="missing='<LOD'"):
        load(table)
    assert load(table, missing="<LOD").n_vars == 61


def test_a_table_of_clinical_numbers_alone_is_refused(load):
    with pytest.raises(dcltool.DclError, match="sample sheet goes to `samples`"):
        load("Sample,Age,BMI\na,61,21.5\nb,45,30.1\nc,50,22.2\nd,70,25.0\n")
