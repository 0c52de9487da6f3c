"""A protein is the same feature in two files, however their searches spelt its group."""

import json
import time
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import analysis_of, noise
from hypothesis import given, strategies as st
from numpy.testing import assert_array_equal

import dcltool
from dcltool.data.given_panel import given_panel
from dcltool.data.known_names import renaming
from dcltool.data.other_cohort import gather_test, lined_up
from dcltool.engine.notes import Notes
from dcltool.io.feature_names import identify, match_names, members
from dcltool.io.genes import feature_symbols, read_gene_map


@pytest.mark.parametrize(
    ("ours", "theirs", "rule"),
    [
        ("P1;Q2", "Q2;P1", "same members"),
        ("P1;Q2", "P1", "shared member"),
        ("P02768;A0A087WWT3", "A0A087WWT3; B7WNR0;", "shared member"),
        ("P10114", "P10114;P10114-2", "shared member"),
        ("sp|P02768|ALBU_HUMAN", "P02768", "same members"),
        ("P02768|ALBU_HUMAN", "CON__P02768-1;P02768", "shared member"),
        ("NP_000468.1;XP_011530.2", "NP_000468.1", "shared member"),
        ("AT1G01010.1;AT1G01010.2", "AT1G01010.2", "shared member"),
        ("HBA1;HBA2", "HBA2;HBA1", "same members"),
        ("P31749_S473;P31751_S474", "P31751_S474;P31749_S473", "same members"),
    ],
)
def test_spellings_of_one_group(ours, theirs, rule):
    matches = match_names([ours, "P9"], ["Q8", theirs])
    assert (matches.found, matches.rules) == ({ours: theirs}, {ours: rule})


@pytest.mark.parametrize("by_symbol", [False, True])
@pytest.mark.parametrize(
    "names",
    [
        ("k__Bacteria;p__Firmicutes", "k__Bacteria;p__Bacteroidetes"),
        ("k__Bacteria;p__Firmicutes", "k__Bacteria"),
        ("Cer 18:1;O2/16:0", "SM 18:1;O2/16:0"),
        ("Cer 34:1;O2", "SM 36:1;O2"),
        ("TG;16:0;18:1", "TG;18:1;16:0"),
        ("AKT1;S473", "AKT2;S473"),
        ("P31749;S473", "P31749;T308"),
        ("P31749_S473", "P31749"),
        ("P31749|AKT1_S473", "P31749|AKT1_T308"),
        ("P10114", "P10114-2"),
        ("REV__P02768", "P02768"),
        ("1,2-propanediol", "1,3-propanediol"),
    ],
)
def test_names_that_only_look_like_groups(names, by_symbol):
    symbols = [feature_symbols([name], [None]) for name in names] if by_symbol else None
    matches = match_names(names[:1], names[1:], symbols)
    assert not matches.found and not matches.ambiguous


@pytest.mark.parametrize(
    "names",
    [
        ("Bacteria;Firmicutes", "Bacteria;Bacteroidetes"),
        ("HMDB0000687;HMDB0000172", "HMDB0000687"),
        ("C00031;C00095", "C00031"),
        ("Leucine;Isoleucine", "Leucine"),
    ],
)
def test_only_accessions_of_proteins_are_members(names):
    assert not match_names(names[:1], names[1:]).found


@pytest.mark.parametrize(
    ("ours", "theirs", "found", "ambiguous"),
    [
        ("P1;Q2", "P1 Q2", {}, {"P1;Q2": ["P1", "Q2"]}),
        ("P1 Q2", "P1;Q2", {}, {"P1": ["P1;Q2"], "Q2": ["P1;Q2"]}),
        ("P1;Q2", "P1;Q2 Q2;P1 P1", {}, {}),
        ("P1;Q2", "P1 Q2;P1", {"P1;Q2": "Q2;P1"}, {}),
        ("P1;Q2 Q2", "P1", {"P1;Q2": "P1"}, {}),
        ("P1 P1;Q2", "P1 Q2", {}, {"P1;Q2": ["Q2"]}),
    ],
)
def test_the_order_of_the_steps_and_no_guess(ours, theirs, found, ambiguous):
    matches = match_names(ours.split(), theirs.split())
    assert (matches.found, matches.ambiguous) == (found, ambiguous)


GROUPS = st.lists(st.sampled_from([f"P{i}" for i in range(7)]), min_size=1, max_size=3, unique=True)
FILES = st.lists(GROUPS.map(";".join), min_size=1, max_size=4, unique=True)


@given(st.lists(FILES, min_size=2, max_size=3))
def test_the_order_of_files_and_features_changes_nothing(files):
    def sets(files):
        joined = {}
        for names, codes in zip(files, identify(files).codes, strict=True):
            assert len(set(codes)) == len(names)
            for name, code in zip(names, codes, strict=True):
                joined.setdefault(code, set()).add(name)
        return set(map(frozenset, joined.values()))

    found = sets(files)
    assert all(frozenset.intersection(*map(members, names)) for names in found)
    assert all(sets([names[::-1] for names in order]) == found for order in permutations(files))


def test_time_is_linear_even_if_all_groups_share_a_member():
    size, started = 30_000, time.process_time()
    ours, theirs = ([f"{letter}{i:05};O1" for i in range(size)] for letter in "PQ")
    assert len(match_names(ours, theirs).ambiguous) == size
    assert time.process_time() - started < 20


def test_real_searches_of_the_same_samples(raw):
    files = "maxquant/proteinGroups.txt", "fragpipe/combined_protein.tsv"
    first, second = (dcltool.import_data(raw(name)) for name in files)
    found = match_names(first.var_names, second.var_names).found
    assert (first.var_names.isin(second.var_names).sum(), len(found)) == (112, 214)
    genes = [
        feature_symbols(names, each.var["symbol"][list(names)])
        for names, each in ((found, first), (found.values(), second))
    ]
    assert np.mean([bool(a & b) for a, b in zip(*genes, strict=True)]) > 0.9


@pytest.fixture
def searches(case):
    sheet = {"samples": case("search_samples.csv"), "label": "label"}
    return [dcltool.import_data(case(f"search_{x}.pg_matrix.tsv"), **sheet) for x in "ab"]


def test_the_case_of_two_searches(searches, case):
    first, second = searches
    names = list(second.var_names)
    for training, test, expected in ((first, second, 1), (second, first, 0.96)):
        found = dcltool.discover(training, test=test, permutations=0, repeats=1).summary
        assert found["external"]["metrics"]["bsr"]["value"] == pytest.approx(expected, abs=0.005)
        assert any("Matched 3 features under another name" in note for note in found["notes"])
    assert list(second.var_names) == names and set(second.uns) == {"dcltool"}
    both = dcltool.import_data(*(case(f"search_{x}.pg_matrix.tsv") for x in "ab"))
    assert both.shape == (48, 30) and not np.isnan(both.X).any()
    assert both.var["matched_to"].dropna().to_dict() == {
        "P10100;Q90001": "Q90001;P10100 in search_b.pg_matrix.tsv",
        "P10107;Q90002": "P10107 in search_b.pg_matrix.tsv",
        "P10114": "P10114;P10114-2 in search_b.pg_matrix.tsv",
    }


@pytest.mark.parametrize("selector", ["anova", "ifr-ssvm"])
def test_carried_features_are_found_under_other_names(searches, selector):
    first, second = searches
    options = {"retrain": True, "selector": selector, "n_features": 3, "cv": "kfold", "repeats": 1}
    found = dcltool.evaluate(first, test=second, **options)
    second.var_names = first.var_names
    assert found.predictions.equals(dcltool.evaluate(first, test=second, **options).predictions)
    assert "P10100;Q90001" in found.summary["validation"]["carried_features"]


def test_predict_lists_its_matches_and_knows_its_training_samples(searches, caplog):
    first, second = searches
    model = dcltool.fit(first, selector="anova", n_features=3)
    table = dcltool.predict(model, second)
    assert "'P10100;Q90001' with 'Q90001;P10100'" in caplog.text
    assert len(table.attrs["matched_features"]) == 3
    other_names, second.var_names = second.var_names, first.var_names
    assert table.equals(dcltool.predict(model, second))
    first.var_names = other_names
    said = dcltool.describe_predictions(model, first, dcltool.predict(model, first))
    assert "24 of them trained the model" in said


def on_another_platform(adata):
    other = adata.copy()
    other.var_names = [f"seq.{i}" for i in range(other.n_vars)]
    other.var = pd.DataFrame({"Gene Name": adata.var["symbol"].str.title().array}, other.var_names)
    return other


@pytest.mark.parametrize("kept", [0, 1])
def test_predict_by_symbol(searches, kept):
    first, second = searches
    model, other = dcltool.fit(first, selector="anova", n_features=4), on_another_platform(second)
    other.var_names = [*first.var_names[:kept], *other.var_names[kept:]]
    with pytest.raises(dcltool.DclError, match="add by_symbol=True"):
        dcltool.predict(model, other, max_absent=0.1)
    assert dcltool.predict(model, other, by_symbol=True).equals(dcltool.predict(model, second))
    own = on_another_platform(first)
    table = dcltool.predict(model, own, by_symbol=True)
    assert "trained the model" in dcltool.describe_predictions(model, own, table)


def test_a_test_cohort_by_symbol(searches):
    training, other = analysis_of(searches[0]).cohort, on_another_platform(searches[1])
    with pytest.raises(dcltool.DclError, match="30 features would match: add --by-symbol"):
        lined_up(training, gather_test(training, other, False, {}, Notes()))
    other.var["Gene Name"] = [*other.var["Gene Name"][:-1], "Gen28"]
    test = gather_test(training, other, False, {}, Notes(), by_symbol=True)
    X, lacking, _ = lined_up(training, test)
    assert_array_equal(X[:, :28], other.X[:, :28])
    assert list(training.features[lacking]) == ["P10296", "P10303"]
    account = json.loads(json.dumps(renaming(test.source).matches.to_dict()))
    assert len(account["matched_features"]) == 28
    assert account["ambiguous_features"] == [
        {"feature": "P10296", "candidates": ["seq.28", "seq.29"]}
    ]


def test_the_test_cohort_may_not_be_the_training_samples_respelt(searches):
    first, second = searches
    copy = first.copy()
    copy.obs, copy.var_names = second.obs, second.var_names
    with pytest.raises(dcltool.DclError, match="repeats the values"):
        dcltool.evaluate(first, test=copy)


def test_a_panel_in_another_spelling(searches, tmp_path):
    first, second = searches
    (tmp_path / "list").write_text("\n".join(second.var_names[:4]))
    found = dcltool.evaluate(first, features=tmp_path / "list", repeats=1).summary
    assert found["panel"]["features"] == list(first.var_names[:4])
    (tmp_path / "list").write_text('"P10114;P10121"\n"P10128"\n')
    with pytest.raises(dcltool.DclError, match="could be 'P10114' or 'P10121'"):
        dcltool.evaluate(first, features=tmp_path / "list")


def test_a_panel_by_symbol(searches, tmp_path):
    cohort = analysis_of(searches[0]).cohort
    (tmp_path / "table").write_text("rank,feature,symbol\n1,seq.4,Gen4\n2,seq.5,Gen5\n")
    for panel in (["GEN4", "gen5"], tmp_path / "table", pd.read_csv(tmp_path / "table")):
        with pytest.raises(dcltool.DclError, match="add --by-symbol"):
            given_panel(panel, cohort, [], Notes(), by_symbol=False)
        mask = given_panel(panel, cohort, [], Notes(), by_symbol=True).mask
        assert list(cohort.features[mask]) == ["P10128", "P10135"]


def grouped(seed, spelling):
    adata = noise(seed, visits=1, features=200)
    adata.obs_names = f"study{seed}-" + adata.obs_names
    adata.var_names = [spelling.format(f"P{i:05}", f"Q{999 - i:05}") for i in range(200)]
    adata.var["symbol"] = [f"G{i}" for i in range(200)]
    del adata.obs["subject"]
    return adata


@pytest.mark.parametrize("spelling", ["{1};{0}", "{1}", "probe {0}"])
def test_the_patients_of_a_panel_are_known_under_other_spellings(spelling):
    chosen = dcltool.select(grouped(0, "{};{}"), "anova", label="label", copy=True)
    panel, same = dcltool.feature_table(chosen).head(5), grouped(0, spelling)
    same.obs_names = [f"new{i}" for i in range(same.n_obs)]
    same, other = (analysis_of(each).cohort for each in (same, grouped(1, spelling)))
    with pytest.raises(dcltool.DclError, match="chosen on patients of this file"):
        given_panel(panel, same, [same], Notes(), by_symbol=True)
    assert given_panel(panel, other, [other], Notes(), by_symbol=True).mask.sum() == 5


def test_a_selection_in_the_test_file_is_known_under_other_spellings():
    # Over half of the features, so that only the stored digest of the panel can tell.
    test = dcltool.select(grouped(0, "{1}"), "anova", label="label", n_features=120, copy=True)
    training = grouped(1, "{};{}")
    panel = training.var_names[test.var["selected"]]
    with pytest.raises(dcltool.DclError, match="what `select` ranked first"):
        dcltool.evaluate(training, label="label", test=test, features=panel)


def test_a_map_in_another_spelling(tmp_path, caplog):
    rows = "Entry,symbol\nQ2;P1,A\nP3,B\nP4,C\nP5,D\nP6;Q6,E\nP7;Q7,F\nP8;Q8,G\n"
    (tmp_path / "map").write_text(rows)
    genes = read_gene_map(tmp_path / "map", ["P1;Q2", "P3;Q3", "P4;P5", "P6;P7", "Q8"])
    assert genes == {"P1;Q2": {"A"}, "P3;Q3": {"B"}, "P4;P5": {"C", "D"}, "Q8": {"G"}}
    assert "Matched 4 features" in caplog.text and "'P6;P7' could be" in caplog.text


def test_import_lists_what_the_map_matched(cli, case):
    Path("map").write_text("P10100\tALB\nQ90002;P10107\tHP\nP10121\tTF\n")
    cli("import", case("search_a.pg_matrix.tsv"), "--map map -o a.h5ad")
    var = dcltool.read("a.h5ad").var
    assert var["symbol"].dropna().tolist() == ["ALB", "HP", "TF"]
    assert var["in_map"].dropna().tolist() == ["P10100", "Q90002;P10107"]
