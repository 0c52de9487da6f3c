"""Sample sheets, and columns from sample names."""

import openpyxl
import pandas as pd
import pytest

import dcltool

ROWS = [
    ["sample", "group", "dose", "visit"],
    ["007", "ACA+", "1.5", "1"],
    ["NA", "BCR/ABL", "2.25", ""],
    ["A-1", "ACA+", "", "2"],
    ["A.1", "NEG", "0.5", "2"],
]
EXPECTED = {
    "group": ["ACA+", "BCR/ABL", "ACA+", "NEG"],
    "dose": [1.5, 2.25, None, 0.5],
    "visit": [1, None, 2, 2],
}


def text(rows, sep=",", end="\n"):
    return "".join(sep.join(row) + end for row in rows)


@pytest.fixture
def join(tmp_path):
    def run(sheet=None, names="007,NA,A-1,A.1", **options):
        (tmp_path / "data").write_text(
            f"Protein,{names}\nALB,1.5,2.5,3.5,4.5\nHP,5.5,6.5,7.5,8.5\n"
        )
        if isinstance(sheet, str):
            (tmp_path / "sheet").write_bytes(sheet.encode())
            sheet = tmp_path / "sheet"
        return dcltool.import_data(tmp_path / "data", samples=sheet, **options)

    return run


def columns(adata):
    return {name: [None if pd.isna(v) else v for v in values] for name, values in adata.obs.items()}


SAVED = {
    "clean": text(ROWS),
    "rows reversed": text([ROWS[0], *ROWS[:0:-1]]),
    "columns reversed": text([row[::-1] for row in ROWS]),
    "transposed": text(zip(*ROWS, strict=True)),
    "semicolons": text(ROWS, ";").replace(".5", ",5").replace(".25", ",25"),
    "BOM and CRLF": "\ufeff" + text(ROWS, end="\r\n"),
    "stray spaces": text(ROWS, " , ", " \n"),
    "blank rows": text(ROWS, "\t", "\n\n"),
    "title": "Patients of the trial\n" + text(ROWS),
    "title with a comma": "Patients, 2024\n" + text(ROWS),
    "title of two cells": "Trial,2024\n\n" + text(ROWS),
    "padded title": "Patients,,,\n,,,\n" + text(ROWS),
    "trailing gaps left out": text(ROWS).replace(",\n", "\n"),
    "a row twice": text([*ROWS, ROWS[1]]),
    "footnote": text(ROWS) + "\nDoses are in mg\n",
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_sheet_joins_the_same_however_it_was_saved(join, saved):
    adata = join(SAVED[saved])
    assert columns(adata) == EXPECTED
    assert list(adata.obs["group"].cat.categories) == ["ACA+", "BCR/ABL", "NEG"]


def test_near_names_are_listed_and_not_matched(join):
    adata = join(text(ROWS).replace("007", "7").replace("A.1", "a.1") + "B2,NEG,,\n")
    assert columns(adata)["group"] == [None, "BCR/ABL", "ACA+", None]
    said = dcltool.describe_import(adata)
    assert "2 samples, '007', 'A.1'. Alike, but not matched: '007' and '7'" in said
    assert "In the sheet only: 3 rows, '7', 'B2', 'a.1'" in said


@pytest.mark.parametrize(
    ("sheet", "phrase"),
    [
        (text([*ROWS, ["007", "NEG", "1.5", "1"]]), "differing rows for '007'"),
        (text(ROWS[1:]), "where the header should be"),
        ("sample,group\n7,a\na-1,b\n", "No name .* Alike, but not matched"),
        ("one,other\n007,NA\nNA,007\n", "sample_column='one' or sample_column='other'"),
        (text(ROWS[:3]) + "\n" + text([ROWS[0], *ROWS[3:]]), "2 tables.*samples_table"),
        ("sample,group\n007,a\nNA,b\n\nID,arm\nA-1,x\nA.1,y\n", "2 tables"),
    ],
)
def test_a_faulty_sheet_names_its_cause(join, sheet, phrase):
    with pytest.raises(dcltool.DclError, match=phrase):
        join(sheet)


def test_numbered_samples_are_not_joined_to_a_column_of_scores(join):
    sheet = "code,score,group\nS1,4,a\nS2,3,a\nS3,2,b\nS4,1,b\n"
    with pytest.raises(dcltool.DclError, match="it may be 'score'"):
        join(sheet, "1,2,3,4")
    assert columns(join(sheet.replace("S", ""), "1,2,3,4", sample_column="code"))["score"][0] == 4


def test_numbered_samples_are_not_joined_to_numbered_patients(join):
    with pytest.raises(dcltool.DclError, match="it may be 'Patient', 'Sample'"):
        join("Patient,Sample,group\n1,4,a\n2,3,a\n3,2,b\n4,9,b\n", "1,2,3,4")


def test_cells_merged_downwards_count_in_each_row(join, tmp_path):
    book = openpyxl.Workbook()
    for row in (
        [],
        [None, "sample", "group"],
        *([None, n, g] for n, g in zip("abcd", "x y ", strict=True)),
    ):
        book.active.append(row)
    book.active.merge_cells("C3:C4")
    book.save(path := tmp_path / "sheet.xlsx")
    assert columns(join(path, "a,b,c,d")) == {"group": ["x", "x", "y", None]}


def test_either_stacked_sheet_can_be_chosen(join):
    sheet = text(ROWS[:3]) + "\n" + text([ROWS[0], *ROWS[3:]])
    assert columns(join(sheet, samples_table=2))["group"] == [None, None, "ACA+", "NEG"]


def test_one_workbook_can_hold_both(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Protein", "007", "NA", "A-1", "A.1"], ["ALB", 1.5, 2.5, 3.5, 4.5]):
        book.active.append(row)
    sheet = book.create_sheet("samples")
    for row in ROWS:
        sheet.append(row)
    book.save(path := tmp_path / "study.xlsx")
    assert columns(dcltool.import_data(path, samples=path, table=1)) == EXPECTED


def test_columns_from_names_and_a_sheet_of_patients(join):
    adata = join(
        "patient,age\nH1,40\nF1,71\n",
        "F1T1,F1T2,H1,pool",
        pattern=r"(?P<subject>(?<label>[FH])\d+)(T(?P<visit>\d))?",
        match="subject",
    )
    assert columns(adata) == {
        "subject": ["F1", "F1", "H1", None],
        "label": ["F", "F", "H", None],
        "visit": [1, 2, None, None],
        "patient": ["F1", "F1", "H1", None],
        "age": [71, 71, 40, None],
    }
    assert "does not match 1 sample: 'pool'" in dcltool.describe_import(adata)


@pytest.mark.parametrize(
    ("pattern", "phrase"),
    [("(", "no regular expression"), ("(A)", "named group"), ("(?P<x>Z)", "matches none")],
)
def test_a_faulty_pattern_names_its_cause(join, pattern, phrase):
    with pytest.raises(dcltool.DclError, match=phrase):
        join(pattern=pattern)


def test_a_column_that_the_sheet_replaces_is_kept(join):
    found = columns(join(text(ROWS), pattern="(?P<group>^.)"))
    assert found["group"] == EXPECTED["group"] and found["group_original"] == [*"0NAA"]
