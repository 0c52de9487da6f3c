import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import dcltool
from dcltool.io.work_file import Damaged, read_work

RUN = "evaluate in.h5ad --label label --selector anova --repeats 1 --permutations 3"


def same_files(first, second):
    names = sorted(path.name for path in Path(first).iterdir())
    assert names == sorted(path.name for path in Path(second).iterdir())
    assert "metrics.json" in names
    for name in names:
        assert Path(first, name).read_bytes() == Path(second, name).read_bytes(), name


@pytest.fixture
def shards(cli, cohort):
    cohort.write_h5ad("in.h5ad")
    for i in (1, 2, 3):
        cli(RUN, f"--shard {i}/3 -o shards/{i}")


def test_four_shards_of_covid_give_the_files_of_one_run(cli, real):
    run = ["evaluate", real("covid_cohort1"), "--label label --selector svm-rfe --permutations 6"]
    for i in range(1, 5):
        cli(*run, f"--shard {i}/4 -o shards/{i}")
    tasks = [task for i in "1234" for task in dcltool.Shard.read(Path("shards", i)).tasks]
    assert len(tasks) == len(set(tasks)) == 15 + 6
    cli(*run, "--merge shards -o merged")
    cli(*run, "-o whole")
    same_files("merged", "whole")


@pytest.mark.parametrize(
    "options",
    [
        {"cv": "loso"},
        {"specificity": 0.8, "repeats": 1, "tune": {"C": [0.1, 1]}},
        {"test": True, "permutations": 2},
        {"test": True, "retrain": True, "selector": "anova", "cv": "kfold", "repeats": 1},
    ],
)
def test_shards_cover_every_protocol(cohort, options, tmp_path, monkeypatch):
    if "test" in options:
        options = options | {"test": dcltool.example("simulated", seed=1, subjects=20, features=60)}
    whole = dcltool.evaluate(cohort, label="label", **options)
    for i in range(1, 5):
        dcltool.evaluate(cohort, label="label", shard=f"{i}/4", **options).write(tmp_path / str(i))
    monkeypatch.delattr("dcltool.validation.scoring.run_fold")
    monkeypatch.delattr("dcltool.validation.permutation.run_fold")
    merged = dcltool.evaluate(cohort, label="label", merge=tmp_path, **options)
    assert merged.summary == whole.summary and merged.predictions.equals(whole.predictions)


def test_discover_in_shards(cohort):
    options = {"label": "label", "repeats": 1, "permutations": 1, "max_features": 3}
    parts = [dcltool.discover(cohort, shard=f"{i}/2", **options) for i in (2, 1)]
    merged, whole = (dcltool.discover(cohort, merge=each, **options) for each in (parts, None))
    assert merged.summary == whole.summary and merged.panel.equals(whole.panel)


@pytest.mark.usefixtures("shards")
def test_merging_refuses_shards_that_do_not_belong(cli, cohort):
    def refusal(options, run=RUN):
        said = cli(run, options, "-o out", ok=False).output
        assert not Path("out").exists()
        return said

    assert "lacks the shard '2/3'" in refusal("--merge shards/1 --merge shards/3")
    shutil.copy("shards/2", "copy")
    assert "2/3 is there twice" in refusal("--merge shards --merge copy")
    cli(RUN, "--shard 1/2 -o half")
    assert "one of 2" in refusal("--merge shards --merge half")
    assert "another recipe" in refusal("--merge shards --n-features 3")
    assert "another recipe" in refusal("--merge shards -p C=2")
    for changed in ("--seed 1", "--folds 4", "--permutations 4", "--specificity 0.9"):
        assert "other options" in refusal(f"--merge shards {changed}")
    assert "no shard" in refusal("--merge in.h5ad")
    Path("empty").mkdir()
    assert "no shard" in refusal("--merge empty")
    assert "Give one" in refusal("--merge shards --shard 1/3")
    for share in ("0/3", "4/3", "1", "1/99999"):
        assert "takes I/N" in refusal(f"--shard {share}")

    whole = Path("shards/2").read_bytes()
    for end in (0, 30, whole.rindex(b"\x1f\x8b\x08") - 4, len(whole) - 1):
        Path("shards/2").write_bytes(whole[:end])
        assert "truncated" in refusal("--merge shards")
    Path("shards/2").write_bytes(whole)

    cohort.X[0, 0] = np.nanmax(cohort.X)
    cohort.write_h5ad("other.h5ad")
    assert "another input" in refusal("--merge shards", RUN.replace("in.", "other."))
    assert "is the input" in cli(RUN, "--shard 1/3 -o in.h5ad", ok=False).output
    cli(RUN, "--merge shards --jobs 2 -o out")


def test_a_recipe_as_text_is_the_recipe_as_options(cli, cohort):
    cohort.write_h5ad("in.h5ad")
    text = dcltool.evaluate(cohort, label="label", recipe="selector=anova n_features=5 name=five")
    options = dcltool.evaluate(cohort, label="label", selector="anova", n_features=5)
    assert options.summary["name"] == "anova (n_features=5) → logistic"
    assert text.summary == options.summary | {"name": "five"}
    cli("evaluate in.h5ad --label label --repeats 1 --recipe discover -o out")
    assert json.loads(Path("out/metrics.json").read_text())["name"] == "discover"
    assert "into its text" in cli(RUN, "--recipe discover -o out", ok=False).output


def test_no_flipped_bit_changes_what_is_read(cohort, tmp_path):
    dcltool.evaluate(cohort, label="label", repeats=1, shard="1/2").write(
        path := tmp_path / "shard"
    )
    whole, expected, refused = path.read_bytes(), [*map(repr, read_work(path))], 0
    for place in range(0, len(whole), 7):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        try:
            for entry, true in zip(read_work(path), expected, strict=False):
                assert repr(entry) == true
        except Damaged:
            refused += 1
    assert refused > 0.9 * len(whole) / 7


def test_a_shard_of_carried_features_knows_how_the_second_study_is_logged(cohort):
    test = dcltool.example("simulated", seed=1, subjects=20, features=60)
    options = {"label": "label", "selector": "anova", "test": test, "retrain": True}
    shard = dcltool.evaluate(cohort, shard="1/1", **options)
    test.uns["log1p"] = {"base": None}
    with pytest.raises(dcltool.DclError, match="another recipe"):
        dcltool.evaluate(cohort, merge=[shard], **options)
