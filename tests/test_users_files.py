"""No command replaces, removes, garbles or exposes a file of the user's."""

import os
import shutil
import stat
from pathlib import Path

import numpy as np
import pytest

import dcltool

QUICK = "--label label --folds 2 --repeats 1"


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture
def files(cli, cohort):
    dcltool.write(cohort, "in.h5ad")
    cohort.obs[["label", "subject"]].join(cohort.to_df()).to_csv("t.csv", index_label="Sample")
    Path("panel.txt").write_text("PROT01\nPROT02\n")


@pytest.mark.parametrize(
    "command",
    [
        "preprocess t.csv -o t.csv",
        "preprocess t.csv -o link",
        "preprocess link -o ./sub/../t.csv",
        "select t.csv --method anova -o t.csv",
        "select t.csv --method anova --table t.csv -o a.h5ad",
        "reduce t.csv --method pca -o t.csv",
        "fit t.csv -o t.csv",
        "fit in.h5ad --features panel.txt -o panel.txt",
        "evaluate in.h5ad --features panel.txt --shard 1/2 -o panel.txt",
    ],
)
def test_no_input_is_written_over(cli, files, command):
    Path("link").symlink_to("t.csv")
    Path("sub").mkdir()
    before = Path("t.csv").read_bytes(), Path("panel.txt").read_bytes()
    assert "is the input" in cli(command, "--label label", ok=False).stderr
    assert (Path("t.csv").read_bytes(), Path("panel.txt").read_bytes()) == before


def test_an_h5ad_is_updated_in_place_and_keeps_the_users_own_results(cli, cohort):
    own = np.ones((48, 2))
    cohort.obsm["X_pca"], cohort.layers["preprocessed"] = own, np.ones(cohort.shape)
    dcltool.write(cohort, "in.h5ad")
    for command in ("preprocess", "reduce --method pca") * 2:
        cli(command, "in.h5ad -o in.h5ad")
    found = dcltool.read("in.h5ad")
    assert set(found.obsm) == {"X_pca", "X_pca_original"}
    assert (found.obsm["X_pca_original"] == own).all() and found.obsm["X_pca"].std() > 0
    assert (found.layers["preprocessed_original"] == 1).all()


def test_a_folder_holds_one_runs_files_and_all_of_the_users(cli, case):
    cli("discover", case("a.h5ad"), QUICK, "--permutations 1 -o r")
    mine = dict.fromkeys(("heatmap.pdf", "embedding.png", "notes.txt"), b"mine")
    for name, content in mine.items():
        Path("r", name).write_bytes(content)
    for folder in ("r", "fresh"):
        cli("evaluate", case("b.h5ad"), QUICK, "-o", folder)
    assert contents("r") == contents("fresh") | mine
    said = cli("discover", case("a.h5ad"), QUICK, "-o r", ok=False).stderr
    assert "'embedding.png', 'heatmap.pdf'" in said and "Refitting" not in said
    assert contents("r") == contents("fresh") | mine


@pytest.mark.parametrize("name", ["report.html", "predictions.tsv", "calibration.png"])
def test_a_users_file_under_one_of_our_names_stops_the_run(cli, files, name):
    Path("r").mkdir()
    Path("r", name).write_text("mine")
    assert name in cli("evaluate in.h5ad", QUICK, "-o r", ok=False).stderr
    assert contents("r") == {name: b"mine"}


def test_an_input_among_the_earlier_results_stops_the_run(cli, files):
    cli("discover in.h5ad", QUICK, "-o r")
    dcltool.write(dcltool.example("simulated", seed=1, subjects=24, features=60), "new.h5ad")
    before = contents("r")
    assert (
        "is an input"
        in cli("evaluate new.h5ad", QUICK, "--features r/panel.tsv -o r", ok=False).stderr
    )
    assert contents("r") == before


def drop_receipt(page):
    written = page.stat().st_mtime
    page.write_bytes(page.read_bytes().rpartition(b"<!-- dcltool wrote")[0])
    os.utime(page, (written, written))


def test_later_edits_are_kept_without_checksums_too(cli, files):
    cli("discover in.h5ad", QUICK, "-o r")
    drop_receipt(Path("r/report.html"))
    for path in Path("r").iterdir():
        os.utime(path, (earlier := path.stat().st_mtime - 60, earlier))
    for name in ("panel.tsv", "heatmap.pdf", "predictions.tsv"):
        Path("r", name).write_text("mine")
    assert "'predictions.tsv'" in cli("evaluate in.h5ad", QUICK, "-o r", ok=False).stderr
    Path("r/predictions.tsv").unlink()
    assert "'model.dcl'" in cli("evaluate in.h5ad", QUICK, "-o r").stderr
    assert contents("r")["panel.tsv"] == contents("r")["heatmap.pdf"] == b"mine"
    assert "model.dcl" not in contents("r")


def test_without_its_report_nothing_in_a_folder_is_taken_for_ours(cli, files):
    cli("discover in.h5ad", QUICK, "-o r")
    Path("r/heatmap.pdf").write_text("mine")
    Path("r/report.html").rename("r/march.html")
    before = contents("r")
    cli("evaluate in.h5ad", QUICK, "-o r", ok=False)
    assert contents("r") == before


@pytest.mark.parametrize(
    "command",
    [
        "import in.h5ad -o t.csv",
        "example iris -o panel.txt",
        "fit t.csv --label label -o in.h5ad",
        "select in.h5ad --label label --method anova --plot t.csv -o new.h5ad",
    ],
)
def test_an_output_does_not_replace_another_kind_of_file(cli, files, command):
    before = contents(".")
    assert "another kind of file" in cli(command, ok=False).stderr
    assert contents(".") == before


def test_results_without_checksums_are_known_by_their_summary(cli, files):
    compare = f"compare in.h5ad {QUICK} --recipe classifier=svm --recipe classifier=logistic"
    cli("evaluate in.h5ad", QUICK, "-o fresh")
    for command in (f"discover in.h5ad {QUICK} --permutations 1", compare, "collect fresh"):
        cli(command, "-o r")
        page = Path("r/report.html")
        drop_receipt(page)
        Path("r/formula.tsv").unlink(missing_ok=True)  # No folder without a receipt has one.
        Path("r/auc_scores.tsv").write_text("mine")
        cli("evaluate in.h5ad", QUICK, "-o r")
        assert contents("r") == contents("fresh") | {"auc_scores.tsv": b"mine"}
        shutil.rmtree("r")


def test_a_rerun_keeps_permissions_and_group(cli, files):
    commands = (f"evaluate in.h5ad {QUICK} -o r", "fit in.h5ad --label label -o r/model")
    for command in commands:
        cli(command)
    group = 12345 if os.geteuid() == 0 else os.getgroups()[-1]
    for path in Path("r").iterdir():
        path.chmod(0o640)
        os.chown(path, -1, group)
    for command in commands:
        cli(command, "--seed 1")
    found = {(stat.S_IMODE(p.stat().st_mode), p.stat().st_gid) for p in Path("r").iterdir()}
    assert found == {(0o640, group)}


MATRIX = "Gene,A1,B1,C1\nIL-1β,1.5,2.5,3.5\nALB,4.5,5.5,6.5\nHP,7.5,8.5,9.5\n"


@pytest.mark.parametrize(
    ("odd", "option"),
    [("matrix", "--encoding"), ("sheet", "--samples-encoding"), ("map", "--map-encoding")],
)
def test_each_file_has_its_own_encoding(cli, odd, option):
    texts = {
        "matrix": MATRIX.replace("β", "ß"),
        "sheet": "sample,site\nA1,Zürich\nB1,Köln\nC1,Köln\n",
        "map": "probe,symbol\nALB,Alb é\nHP,HP\n",
    }
    for name, text in texts.items():
        Path(name).write_text(text, "cp1252" if name == odd else "utf-8")
    command = "import matrix --samples sheet --map map -o a.h5ad"
    said = cli(command, ok=False).stderr
    assert f"{odd} is not UTF-8" in said and f" {option} cp1252" in said
    cli(command, option, "cp1252")
    found = dcltool.read("a.h5ad")
    assert (found.var_names[0], found.obs["site"].iloc[0]) == ("IL-1ß", "Zürich")
    assert found.var["symbol"]["ALB"] == "Alb é"


def test_the_advice_for_a_sheet_leads_somewhere(cli):
    Path("matrix").write_text(MATRIX, "utf-8")
    sheet, command = "sample,site\nA1,Genève\nB1,x\nC1,x\n", "import matrix --samples sheet -o a"
    Path("sheet").write_text(sheet, "utf-16")
    for given in ("", "--samples-encoding cp1252"):
        assert "--samples-encoding utf-16" in cli(command, given, ok=False).stderr
    Path("sheet").write_text(sheet, "mac-roman")
    assert "plugins table" in cli(command, "--samples-encoding cp1252", ok=False).stderr
    assert "mac-roman" in cli("plugins table").stdout


def test_an_encoding_never_garbles_one_of_several_plates(cli):
    Path("one").write_text(MATRIX, "utf-8")
    Path("two").write_text(MATRIX.replace("1,", "2,").replace("β", "µ"), "cp1252")
    assert "one is UTF-8" in cli("import one two --encoding cp1252 -o a.h5ad", ok=False).stderr


def test_the_case_of_two_encodings(case):
    sheet = {"samples": case("sheet1252.csv"), "samples_encoding": "cp1252"}
    found = dcltool.import_data(case("matrix_utf8.csv"), **sheet)
    assert "IL-1β" in found.var_names and "Zürich" in set(found.obs["site"])


def test_the_case_of_a_table_as_its_own_output(cli, case):
    shutil.copyfile(case("table.csv"), "table.csv")
    cli("preprocess table.csv -o table.csv", ok=False)
    assert Path("table.csv").read_bytes() == case("table.csv").read_bytes()
