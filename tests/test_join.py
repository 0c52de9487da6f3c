"""`import` makes one file of several cohorts."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import table
from numpy.testing import assert_array_equal
from scipy import sparse

import dcltool
from dcltool.data.record import Record
from dcltool.data.roles import Roles

pytestmark = pytest.mark.usefixtures("cli")


def study(name, features=("P1", "P2", "P3", "P4"), **obs):
    X = np.random.default_rng(list(name.encode())).uniform(1, 9, (12, len(features)))
    adata = table(X, **({"label": ["case", "control"] * 6} | obs))
    adata.obs_names, adata.var_names = name + adata.obs_names, list(features)
    return adata


def saved(**files):
    for name, adata in files.items():
        dcltool.write(adata, f"{name}.h5ad")
    return [f"{name}.h5ad" for name in files]


def imported(adata, **options):
    return dcltool.import_data(*saved(plain=adata), **options)


def test_cohorts_are_named_by_their_column_or_their_file(cli):
    a, b = study("a", site=[1.0] * 6 + [2.0] * 6), study("b", ["Q2;P2", "P1", "P5"])
    b.X = sparse.csr_matrix(b.X)
    said = cli("import", *saved(a=a, b=b), "--cohort site --label label -o all.h5ad").stdout
    both = dcltool.read("all.h5ad")
    assert both.obs["site"].tolist() == ["1"] * 6 + ["2"] * 6 + ["b"] * 12
    assert Record.read(both).roles == Roles("label", cohort="site")
    assert list(both.var_names) == ["P1", "P2", "P3", "P4", "P5"]
    assert_array_equal(both.X[12:, [1, 0, 4]], b.X.toarray())
    assert np.isnan(both.X[12:, 2:4]).all() and np.isnan(both.X[:12, 4]).all()
    assert "The 3 cohorts share 2 of 5 features" in said


def test_one_file_and_a_sheet_may_give_the_cohorts():
    files = saved(a=study("a"), b=study("b"))
    one = dcltool.import_data(files[0], cohort="site")
    assert set(one.obs["site"]) == {"a"} and Record.read(one).roles.cohort == "site"
    Path("sheet").write_text("sample,site\n" + "".join(f"as{i:03},Oslo\n" for i in range(12)))
    both = dcltool.import_data(*files, samples="sheet", cohort="site")
    assert both.obs["site"].tolist() == ["Oslo"] * 12 + ["b"] * 12
    assert Record.read(imported(both, cohort="none")).roles.cohort is None


def test_files_of_one_name_are_told_apart_by_their_folder():
    for name in "ab":
        Path(name).mkdir()
        dcltool.write(study(name), f"{name}/data.h5ad")
    both = dcltool.import_data(*(Path(n, "data.h5ad").resolve() for n in "ab"), cohort="site")
    assert list(both.obs["site"].unique()) == ["a/data", "b/data"]


def test_without_the_option_files_are_plates(cli):
    said = cli("import", *saved(a=study("a"), b=study("b")), "-o all.h5ad").stdout
    assert "import them with --cohort" in said
    assert Record.read(dcltool.read("all.h5ad")).roles.cohort is None


def test_a_doubtful_group_stays_apart_in_any_order():
    files = saved(a=study("a", ["P1;Q1", "P9"]), b=study("b", ["P1", "P9"]))
    files += saved(c=study("c", ["Q1", "P9"]))
    for order in (files, files[::-1]):
        var = dcltool.import_data(*order, cohort="site").var
        assert len(var) == 4 and set(var["could_match"]["P1;Q1"].split(" or ")) == {"P1", "Q1"}


def test_platforms_are_joined_by_symbol(cli):
    a, b = study("a"), study("b", ["ALB", "HP", "TF"])
    a.var["Genes"] = ["Alb", "HP", "TF", "TF"]
    files = saved(a=a, b=b)
    refusal = cli("import", *files, "--cohort site -o all.h5ad", ok=False).stderr
    assert "2 features would match: add --by-symbol" in refusal
    cli("import", *files, "--cohort site --by-symbol -o all.h5ad")
    var = dcltool.read("all.h5ad").var
    assert list(var.index) == ["P1", "P2", "P3", "P4", "TF"]
    assert var["matched_by"].dropna().to_dict() == dict.fromkeys(["P1", "P2"], "same symbols")
    assert var["could_match"]["TF"] == "P3 or P4"


def test_a_map_gives_the_symbols_to_join_by():
    files = saved(a=study("a", ["ALB", "HP"]), b=study("b", ["1_at", "2_at"]))
    with pytest.raises(dcltool.DclError, match="No feature is measured in every cohort"):
        dcltool.import_data(*files, cohort="site", by_symbol=True)
    Path("map").write_text("ID,symbol\n1_at,HP\n2_at,ALB\n")
    both = dcltool.import_data(*files, cohort="site", by_symbol=True, gene_map="map")
    assert_array_equal(both.X[12:, ::-1], dcltool.read(files[1]).X)


def test_real_platforms_in_their_own_formats(raw):
    files = raw("diann/report.pg_matrix.tsv"), raw("olink/vendor_long.csv.gz")
    with pytest.raises(dcltool.DclError, match="add by_symbol=True"):
        dcltool.import_data(*files, cohort="study")
    both = dcltool.import_data(*files, cohort="study", by_symbol=True, contaminants="keep")
    assert both.n_obs == 186 + 156 and both.var["matched_to"].count() == 19
    assert list(both.uns["dcltool"]["label_free_cohorts"]) == ["report.pg_matrix"]


def test_imported_files_bring_their_roles():
    a = imported(study("a", patient=[*"ABCDEFGHIJKL"]), label="label", subject="patient")
    b = study("b", donor=[*"LMNOPQRSTUVW"])
    b.obs = b.obs.rename(columns={"label": "group"})
    b = imported(b, label="group", subject="donor", literal="9999")
    c = imported(study("c"), subject="none")
    both = dcltool.import_data(*saved(a=a, b=b, c=c), cohort="site")
    assert Record.read(both).roles == Roles("label", "patient", cohort="site")
    assert both.obs["label"].tolist() == ["case", "control"] * 18
    assert both.obs["patient"].nunique() == 35 and list(both.uns["dcltool"]["literal"]) == ["9999"]
    assert "Several files have the subject 'L'" in dcltool.describe_import(both)


def test_rival_roles_are_asked_about():
    a, b = imported(study("a"), label="label"), imported(study("b", arm=[0, 1] * 6), label="arm")
    with pytest.raises(dcltool.DclError, match="Name the one to use with `label`"):
        dcltool.import_data(*saved(a=a, b=b), cohort="site")
    both = dcltool.import_data("a.h5ad", "b.h5ad", cohort="site", label="label")
    assert Record.read(both).roles.label == "label"


def test_a_new_label_is_not_filled_from_a_remembered_one():
    files = saved(a=study("a", sex=["F", "M"] * 6), b=imported(study("b"), label="label"))
    both = dcltool.import_data(*files, cohort="site", label="sex")
    assert both.obs["sex"].count() == 12
    assert "'sex' is empty for all of b.h5ad" in dcltool.describe_import(both)


def selected(adata):
    return dcltool.select(adata, "anova", label="label", n_features=2, copy=True)


def stripped(adata):
    adata = selected(adata)[:, :2].copy()
    adata.uns, adata.var = {}, adata.var[[]]
    return adata


def ranked_by_scanpy(adata):
    adata.uns["rank_genes_groups"] = {"params": {"groupby": "label"}, "names": np.arange(9)}
    return adata


@pytest.mark.parametrize("cohort", [None, "site"])
@pytest.mark.parametrize(
    ("history", "phrase"),
    [
        (selected, "has been through"),
        (lambda adata: dcltool.preprocess(adata, copy=True), "has been through"),
        (stripped, "has lost 2 of the 4"),
        (ranked_by_scanpy, "has lost 5 of the 9"),
    ],
)
def test_joining_hides_no_history(history, phrase, cohort):
    with pytest.raises(dcltool.DclError, match=f"b.h5ad {phrase}"):
        dcltool.import_data(*saved(a=study("a"), b=history(study("b"))), cohort=cohort)


def test_only_some_cohorts_are_label_free():
    files = saved(a=imported(study("a"), label_free=True), b=study("b"))
    with pytest.raises(dcltool.DclError, match="Only some of the files"):
        dcltool.import_data(*files)
    both = dcltool.import_data(*files, cohort="site")
    assert "Label-free in 'a'" in dcltool.describe_import(both)
    more = saved(both=both, c=imported(study("c"), label_free=True))
    entry = dcltool.read(*saved(all=dcltool.import_data(*more))).uns["dcltool"]
    assert list(entry["label_free_cohorts"]) == ["a", "c"] and "assay" not in entry
    for other, phrase in (("none", "of the samples"), ("label", "of the cohort 'case'")):
        with pytest.raises(dcltool.DclError, match=f"Only some.* {phrase}"):
            imported(both, cohort=other)
    for whole in (imported(both, label_free=True), imported(both[:12].copy())):
        assert "assay" in whole.uns["dcltool"] and "label_free_cohorts" not in whole.uns["dcltool"]


def test_a_logarithm_is_remembered_only_if_all_files_had_it():
    a = study("a")
    a.uns["log1p"] = {"base": 2}
    assert "log1p" not in dcltool.import_data(*saved(a=a, b=study("b")), cohort="site").uns


def test_a_code_for_a_gap_is_found_on_its_own_cohorts_scale():
    a, b = study("a"), study("b")
    a.X, b.X = a.X - 5, b.X * 100
    b.X[:2, 0] = -1
    with pytest.raises(dcltool.DclError, match="hold -1 in 2 cells"):
        dcltool.import_data(*saved(a=a, b=b), cohort="site")


def test_a_sample_name_may_recur_only_as_a_row_number():
    a, b = study("a"), study("b", ["Q1;P1"])
    b.obs_names = a.obs_names
    with pytest.raises(dcltool.DclError, match="both measure the samples"):
        dcltool.import_data(*saved(a=a, b=b), cohort="site")
    a.obs_names = b.obs_names = [*map(str, range(12))]
    both = dcltool.import_data(*saved(a=a, b=b), cohort="site")
    assert list(both.obs_names[[0, 12]]) == ["a-0", "b-0"]
    with pytest.raises(dcltool.DclError, match="both measure the samples"):
        dcltool.import_data("a.h5ad", "a.h5ad", cohort="site")


def test_panels_of_the_same_samples_are_no_cohorts():
    files = saved(a=study("a"), b=study("a", ["P8", "P9"]))
    with pytest.raises(dcltool.DclError, match="they are not two cohorts"):
        dcltool.import_data(*files, cohort="site")
    sites = pd.Series(["x", "y"] * 6, study("a").obs_names, name="site")
    sites.to_csv("sheet", index_label="sample")
    assert dcltool.import_data(*files, cohort="site", samples="sheet").shape == (12, 6)


def test_classes_in_other_letter_case_are_named_with_their_files():
    files = saved(a=study("a"), b=study("b", label=["Case", "Control"] * 6))
    with pytest.raises(dcltool.DclError, match=r"'case' in a\.h5ad and 'Case' in b\.h5ad"):
        dcltool.import_data(*files, cohort="site", label="label")


def test_a_number_is_the_same_class_as_its_text():
    files = saved(a=study("a", label=[0.0, 1.0] * 6), b=study("b", label=["0", "1"] * 6))
    assert set(dcltool.import_data(*files, cohort="site").obs["label"]) == {"0", "1"}
