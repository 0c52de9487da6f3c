import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dcltool
from dcltool import DclError
from dcltool.io.results import write_json
from dcltool.io.tables import write_table

ROLES = {"label": "label", "subject": "subject"}
RECIPES = ["selector=anova n_features=1", "classifier=svm"]
BEHIND = ["behind_best", "behind_best_low", "behind_best_high"]


def finish(folder, adata, recipe, **options):
    """The tables of a folder of results. Its figures take longer than the evaluation."""
    result = dcltool.evaluate(adata, recipe=recipe, **ROLES | {"folds": 3, "repeats": 1} | options)
    Path(folder).mkdir()
    write_json(result.summary, Path(folder, "metrics.json"))
    write_table(result.predictions, Path(folder, "predictions.tsv"))
    if result.auc_scores is not None:
        write_table(result.auc_scores, Path(folder, "auc_scores.tsv"))
    return Path(folder)


def edit(folder, change):
    summary = json.loads((folder / "metrics.json").read_text())
    change(summary)
    write_json(summary, folder / "metrics.json")


@pytest.fixture
def weak():
    return dcltool.example("simulated", subjects=16, features=30, effect=0.8)


@pytest.fixture
def pair(tmp_path, weak):
    return [finish(tmp_path / name, weak, text) for name, text in zip("ab", RECIPES, strict=True)]


@pytest.mark.parametrize(
    "options",
    [{"repeats": 2, "seed": 3}, {"cv": "loso"}, {"cv": "batch", "batch": "batch"}],
    ids=["kfold", "loso", "batch"],
)
def test_the_figures_are_those_of_compare(tmp_path, weak, options):
    weak.obs_names = [
        ["NA", "=A1", "007", "7", 'a "b"'][i] if i < 5 else f"s{i}" for i in range(len(weak))
    ]
    weak.obs["label"] = weak.obs["label"].cat.rename_categories(["NA", "=1+1"])
    shuffled = weak[np.random.default_rng(0).permutation(len(weak))].copy()
    folders = [
        finish(tmp_path / "a", weak, RECIPES[0], **options),
        finish(tmp_path / "b", shuffled, RECIPES[1], **options),
    ]
    table = dcltool.collect(folders).table
    expected = dcltool.compare(weak, RECIPES, **ROLES | {"folds": 3, "repeats": 1} | options)
    assert table["behind_best_low"][1] < table["behind_best_high"][1]
    pd.testing.assert_frame_equal(table[expected.table.columns], expected.table, atol=1e-12)
    for end in ("", "_low", "_high"):
        gap = expected.differences[f"auc{end}"][0]
        assert table[f"auc_behind_best{end}"][1] == pytest.approx(gap, abs=1e-12)


def test_only_results_on_the_same_data_and_folds_are_paired(tmp_path, weak, pair):
    other = weak.copy()
    other.X = other.X[:, ::-1] * 2
    reseeded = finish(tmp_path / "seed", weak, RECIPES[0], seed=1)
    platform = finish(tmp_path / "platform", other, RECIPES[0])
    table = dcltool.collect([pair[0], reseeded, platform, pair[1]]).table
    assert table["group"].tolist() == [1, 1, 2, 3]
    assert table["behind_best"].notna().tolist() == [False, True, False, False]

    named = dcltool.collect([pair[0], platform, reseeded], "patients").table
    assert named["group"].tolist() == [1, 1, 2] and named["recipe"][:2].is_unique
    assert dcltool.collect(pair, ["x", "y"]).table["behind_best"].isna().all()


def test_the_command_gathers_cohorts_verdicts_and_checks(cli, cohort):
    cohort.obs["plate"] = cohort.obs["label"]
    dcltool.write(cohort, "one.h5ad")
    dcltool.write(
        dcltool.example("simulated", subjects=24, features=60, seed=1, missing=0), "two.h5ad"
    )
    common = "one.h5ad --label label --folds 2 --repeats 1"
    cli(f"discover {common} --max-features 2 --test two.h5ad -o found")
    cli(f"evaluate {common} --recipe name==<b>x -o plain")
    cli(f"evaluate {common} --test two.h5ad -o tested")
    said = cli("collect tested found plain -o all").output

    table = pd.read_csv("all/comparison.tsv", sep="\t", keep_default_na=False)
    assert table[["group", "dataset", "test", "validation"]].to_numpy().tolist() == [
        *[[1, "one.h5ad", "", "kfold"]] * 2,
        *[[2, "one.h5ad", "two.h5ad", "test"]] * 2,
    ]
    assert set(table["recipe"]) == {"discover", "'=<b>x", "logistic"}
    assert (table["behind_best"] != "").tolist() == [False, True] * 2
    found = json.loads(Path("found/metrics.json").read_text())
    rows = table[table["recipe"] == "discover"]
    sides = found, found["external"]
    assert rows["bsr"].tolist() == pytest.approx([s["metrics"]["bsr"]["value"] for s in sides])
    assert rows["verdict"].tolist() == [side["verdict"]["headline"] for side in sides]
    assert table["failed_checks"].str.contains("batch").all()

    page = Path("all/report.html").read_text()
    assert "optimistic" in page and "optimistic" in said and "plate" in page and "plate" in said
    assert all(f"report is in {folder}<" in page for folder in ("found", "plain", "tested"))
    assert "=&lt;b&gt;x" in page and "<b>x" not in page
    assert page.count('src="data:image/png') == 2 and "http" not in page.split("base64")[0]
    assert json.loads(Path("all/collection.json").read_text())["format"] == 1

    cli("collect plain --dataset mine -o all")
    left = {path.name for path in Path("all").iterdir()}
    assert left == {"collection.json", "comparison.tsv", "report.html"}
    assert "“label” in mine" in Path("all/report.html").read_text()


def test_results_that_do_not_number_their_subjects_still_open(tmp_path, pair):
    def forget(summary):
        del summary["input"]["subject_numbers"], summary["validation"]["median_features"]
        del summary["name"]

    whole = dcltool.collect(pair).table
    edit(Path(whole["folder"][0]), forget)
    pd.testing.assert_frame_equal(dcltool.collect(pair).table, whole)
    edit(Path(whole["folder"][1]), forget)
    bare = dcltool.collect(pair)
    assert bare.table[BEHIND].isna().all(axis=None) and bare.table["bsr"].equals(whole["bsr"])
    bare.write(tmp_path / "all")
    assert "no paired differences" in (tmp_path / "all" / "report.html").read_text()


def test_bad_input_is_refused(tmp_path, pair):
    a, b = pair
    for arguments, message in [
        (([],), "nothing to collect"),
        (([tmp_path / "c"],), "c does not exist"),
        (([a / "metrics.json"],), "is a file"),
        (([tmp_path],), "no metrics.json.*such as .*a"),
        (([a, b / ".." / "a"],), "given twice"),
        ((pair, ["x", "y", "z"]), "3 names for 2 folders"),
        ((pair, ["x", " "]), "is empty"),
    ]:
        with pytest.raises(DclError, match=message):
            dcltool.collect(*arguments)
    with pytest.raises(DclError, match="results of another command"):
        dcltool.collect(pair).write(a)

    metrics, predictions = ((a / name).read_text() for name in ("metrics.json", "predictions.tsv"))
    for name, text, message in [
        ("metrics.json", metrics[:200], "cut short"),
        ("metrics.json", "[]", "is not dcltool's"),
        ("metrics.json", '{"format": 1}', "lacks entries"),
        ("metrics.json", metrics.replace('"kfold"', '"other"'), "lacks entries"),
        ("metrics.json", '{"format": 2}', "newer dcltool"),
        ("predictions.tsv", None, "is missing"),
        ("predictions.tsv", "", "cut short"),
        ("predictions.tsv", "".join(predictions.splitlines(True)[:4]), "has 3 rows"),
        ("predictions.tsv", (b / "predictions.tsv").read_text(), "does not give the score"),
    ]:
        broken = shutil.copytree(a, tmp_path / "broken", dirs_exist_ok=True)
        (broken / name).unlink() if text is None else (broken / name).write_text(text)
        with pytest.raises(DclError, match=f"broken.{name}.*{message}"):
            dcltool.collect([b, broken])


def test_a_failure_leaves_the_earlier_collection_whole(cli, pair, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    cli("collect a -o all")
    before = {path.name: path.read_bytes() for path in Path("all").iterdir()}
    monkeypatch.setattr("dcltool.report.page.write_page", fail)
    assert "No space" in cli("collect a b -o all", ok=False).output
    assert {path.name: path.read_bytes() for path in Path("all").iterdir()} == before
