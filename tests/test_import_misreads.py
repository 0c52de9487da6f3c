"""Plain tables that could be read wrongly without anyone noticing."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from tables import X, in_columns, text, wide, workbook

from dcltool import DclError

SYMBOLS = ["ALB", "CRP", "HP", "TF", "APOE", "VWF", "TTR", "FGA", "FGB", "CP", "PLG", "VTN"]
NAMES = {
    "numbered": [f"K{i:02}" for i in range(12)],
    "symbols": SYMBOLS,
    "words": [name.title() + "ine" for name in SYMBOLS],
}


@pytest.mark.parametrize("features", ["symbols", "words"])
@pytest.mark.parametrize("corner", ["", "Name", "Sample", "Gene", "Metabolite"])
@pytest.mark.parametrize("word", [None, "Class", "Group", "Description", "Score", "Protein"])
@pytest.mark.parametrize("in_rows", [True, False])
def test_no_heading_transposes_a_table(load, features, corner, word, in_rows):
    """Whatever is in the corner, and whatever an annotation of the features is called."""
    values = wide().iloc[:, :12].to_numpy()
    frame = pd.DataFrame(values, NAMES["numbered"], NAMES[features])
    if word:
        frame = pd.concat([pd.DataFrame([["x", "y"] * 6], [word], frame.columns), frame])
    try:
        adata = load((frame if in_rows else frame.T).rename_axis(corner).to_csv())
    except DclError as error:
        assert "samples_in='rows' or" in str(error)
        assert (corner, word) != ("Sample" if in_rows else "Gene", None)
    else:
        assert_array_equal(adata.X, values)


def test_one_sign_is_a_question(load):
    frame = wide().iloc[:, :30].rename(columns=lambda name: f"m{name[-2:]}")
    for table in (frame.rename_axis("Gene"), frame.assign(group="a").rename_axis(None)):
        with pytest.raises(DclError, match="unclear whether the samples"):
            load(table.to_csv())
    assert load(frame.assign(group="a", sex="f").rename_axis(None).to_csv()).shape == (12, 30)


@pytest.mark.parametrize("save", [text, lambda rows: workbook(data=rows)])
@pytest.mark.parametrize(
    ("above", "columns"),
    [
        ([["", "Arm", *"aaabbb"]], {"Arm": [*"aaabbb"]}),
        ([["#Arm", "", *"aaabbb"]], {"Arm": [*"aaabbb"]}),
        ([["Subject", "", *"uvwxyz"]], {"Subject": [*"uvwxyz"]}),
        ([["Arm", "", "a", "", "", "b", "", ""]], {"Arm": [*"aaabbb"]}),
        (
            [["", "Age", *range(61, 67)], ["", "Tube", *"uvwxyz"]],
            {"Age": [*range(61, 67)], "Tube": [*"uvwxyz"]},
        ),
        (
            [["A study"], [], ["Arm", "", *"aaabbb"], ["Sex", "", *"fmfmfm"]],
            {"Arm": [*"aaabbb"], "Sex": [*"fmfmfm"]},
        ),
        (
            [["Tube", "", *"uvwxyz"], ["Age", "", *range(61, 67)]],
            {"Tube": [*"uvwxyz"], "Age": [*range(61, 67)]},
        ),
    ],
)
def test_annotations_above_the_header_are_kept(load, save, above, columns):
    adata = load(save([*above, *in_columns()]))
    assert_array_equal(adata.X, X)
    assert adata.obs.to_dict("list") == columns


@pytest.mark.parametrize("last", [[], [["Weight", *range(61, 67)]], [[]]])
def test_many_rows_above_the_header(load, last):
    above = [[f"Question {i}", *"nnyyny"] for i in range(8)] + last
    adata = load(
        text([*above, *([row[0], *row[2:]] for row in in_columns())]), samples_in="columns"
    )
    assert adata.obs.to_dict("list") == {row[0]: row[1:] for row in above if row}


def test_a_row_above_a_vendors_header_is_kept(load):
    adata = load("Arm,,x,y\nProtein IDs,Gene names,LFQ intensity a,LFQ intensity b\nP1,A,1,2\n")
    assert adata.obs["Arm"].to_dict() == {"a": "x", "b": "y"}


@pytest.mark.parametrize("counter", [range(8), [f"V{i}" for i in range(1, 9)]])
def test_column_numbers_name_no_samples(load, counter):
    adata = load(text([counter, *in_columns()]))
    assert list(adata.obs_names) == in_columns()[0][2:] and not adata.obs.shape[1]


def test_measurements_never_become_names(load):
    counts = pd.DataFrame(np.random.default_rng(0).choice(9000, (8, 12), False), columns=SYMBOLS)
    with pytest.raises(DclError, match=r"id_column='ALB'.*values='ALB:VTN'"):
        load(counts.to_csv(index=False), samples_in="rows")
    assert_array_equal(
        load(counts.to_csv(index=False), samples_in="rows", values="ALB:VTN").X, counts
    )
    fractions = (counts / 7).astype(object)
    fractions.iloc[3, 0] = "n.q."
    with pytest.raises(DclError, match=r"missing='n\.q\.'"):
        load(fractions.to_csv(index=False), samples_in="rows")
    with pytest.raises(DclError, match="no header"):
        load(counts.T.to_csv(header=False))
    assert_array_equal(
        load(counts.T.to_csv(header=False), header="no", samples_in="columns").X, counts
    )


def test_counts_with_points_for_thousands(load):
    table = "Gene\ta\tb\nALB\t1.335\t850\nHP\t12\t2.500\n"
    with pytest.raises(DclError, match="decimal mark or a thousands separator"):
        load(table)
    assert load(table, decimal="comma").X.tolist() == [[1335, 12], [850, 2500]]


@pytest.mark.parametrize("first", ["12", "n.q."])
def test_a_first_gene_is_never_the_header(load, first):
    with pytest.raises(DclError, match="no header"):
        load(f"ENSG00000000001,{first},a\nENSG00000000002,7,8\nENSG00000000003,5,6\n")


def test_remarks_and_totals_are_no_measurements(load):
    rows = ["Index,ReferenceIntensity,a,b,Remarks", "P1,20.5,1.5,2.5,checked", "P2,21.5,3.5,4.5,"]
    assert list(load("\n".join(rows)).obs_names) == ["a", "b"]
    counts = "".join(f"ENSG0000000000{i},{i}.0,\n" for i in range(4))
    assert load(f"{counts}Total,6,\n").X.tolist() == [[0, 1, 2, 3]]


def test_blocks_of_quantities_are_never_averaged(load):
    rows = [
        ["", "", "Normalized abundance", "", "", "", "Raw abundance", "", "", ""],
        ["", "", *["KO", "", "WT", ""] * 2],
        ["Accession", "Anova (p)", *[*"abcd"] * 2],
        *([f"P1000{i}", 0.01, *X[i, 3:7], *X[i, 3:7] * 3] for i in range(6)),
    ]
    with pytest.raises(DclError, match=r"values='Normalized \*' for 4 columns"):
        load(text(rows), duplicates="mean")
    adata = load(text(rows), values="Normalized *")
    assert_array_equal(adata.X, X[:, 3:7].T)
    assert adata.obs["unnamed"].tolist() == ["KO", "KO", "WT", "WT"]


def test_samples_among_other_numbers_are_offered_by_their_names(load):
    names = [
        "0 hr",
        "2 hr",
        "24 hr",
        "Charge.1",
        "Intensity.1",
        "Delta.1",
        "PSM count",
        "Ion count",
    ]
    frame = wide().iloc[:8].T.set_axis(names, axis=1).rename_axis("Accession")
    with pytest.raises(DclError, match="values='0 hr,2 hr,24 hr' for 3 columns"):
        load(frame.to_csv())


def test_a_long_table_is_never_averaged_into_a_matrix(load):
    long = wide().stack().rename_axis(["sample", "protein"]).to_frame("area").assign(height=1.5)
    with pytest.raises(DclError, match=r"long table.*'sample' and 'protein'"):
        load(long.to_csv(), duplicates="mean")


@pytest.mark.parametrize("date", ["1-Mar", "02. Sep", "Mar-01", "01.03.2021", "3/1/21", "44256"])
def test_genes_that_became_dates(load, date):
    frame = (
        wide().iloc[:, :12].set_axis([date, "Oct-4", *SYMBOLS[2:]], axis=1).T.rename_axis("Gene")
    )
    with pytest.raises(DclError, match=f"1 feature named like a date: '{date}'"):
        load(frame.to_csv())
    assert load(frame.to_csv(), gene_dates="drop").n_vars == 11
    assert load(frame.set_axis(range(44250, 44262)).rename_axis("Gene").to_csv()).n_vars == 12
