"""nextflow/main.nf, run by Nextflow. A start takes seconds, so each run checks several things."""

import contextlib
import csv
import json
import re
from pathlib import Path

import pandas as pd
import psutil

import dcltool
from dcltool.io.tables import unguarded

FIRST, SECOND = "selector=anova n_features=10", "selector=anova n_features=3 classifier=svm"


def comparison(outdir):
    table = pd.read_csv(Path(outdir, "comparison", "comparison.tsv"), sep="\t", dtype=str)
    return table.fillna("").map(unguarded)


def kill_the_third_shard(nextflow):
    with contextlib.suppress(psutil.NoSuchProcess):
        for process in nextflow.children(recursive=True):
            if "--shard=3/4" in process.cmdline():
                process.kill()


def test_four_shards_equal_one_run_and_resume_runs_only_what_is_missing(nextflow, cli, real):
    data, options = real("covid_cohort1"), ["--label", "label", "--permutations", "3"]
    command = ["main.nf", "--input", data, *options, "--shards", 4, "--outdir", "out"]
    command += ["--recipe", FIRST, "-resume"]

    killed = nextflow(*command, ok=False, watch=kill_the_third_shard)
    (third,) = killed.tasks("Re-submitted")
    assert "3of4" in third and "exit status (137)" in killed.output
    whole = {
        name for name, folder in killed.tasks().items() if (folder / ".exitcode").read_text() == "0"
    }
    assert len(whole) >= 2 and third not in whole and not Path("out/comparison").exists()

    resumed = nextflow(*command)
    assert resumed.tasks("Cached").keys() == whole
    assert third in resumed.tasks() and len(resumed.tasks()) == 4 - len(whole) + 2

    cli("evaluate", data, *options, "--recipe", Path(FIRST), "-o local")
    (merged,) = Path("out/results").iterdir()
    for name in ("metrics.json", "predictions.tsv"):
        assert (merged / name).read_bytes() == Path("local", name).read_bytes()

    again = nextflow(*command)
    assert not again.tasks() and len(again.tasks("Cached")) == 6

    # The new recipe comes first, where it would shift any name that is made of a position.
    more = nextflow(command[0], "--recipe", SECOND, *command[1:])
    assert more.tasks("Cached").keys() == again.tasks("Cached").keys() - {"COLLECT (comparison)"}
    assert sorted("svm" in name for name in more.tasks()) == [False] + [True] * 5
    table = comparison("out")
    assert (table["behind_best"] != "").tolist() == [False, True]
    assert all(Path("out", folder, "report.html").exists() for folder in table["folder"])
    assert f"EVALUATE_SHARD\tdcltool\t{dcltool.__version__}" in Path("out/versions.tsv").read_text()


def test_names_reach_dcltool_unchanged(nextflow, odd):
    folder = Path(f"in {odd}")
    (folder / "second").mkdir(parents=True)
    for seed, name in enumerate([f"{odd}.h5ad", f"second/{odd}.h5ad"]):
        # With gaps, a panel of two leaves some test samples out, and its result is not paired.
        adata = dcltool.example(
            "simulated", subjects=12, features=12, missing=0, effect=2, seed=seed
        )
        adata.obs["007"] = adata.obs.pop("label").cat.rename_categories(["TRUE", odd])
        adata.obs[odd] = adata.obs.pop("subject")
        dcltool.write(adata, folder / name)
    with (folder / "sheet.csv").open("w", encoding="utf-8-sig", newline="") as sheet:
        rows = [["ID", "File", "Test"], [], [f"{odd}/..", f"{odd}.h5ad", f"second/{odd}.h5ad"]]
        csv.writer(sheet, delimiter=";").writerows(rows)
    command = ["main.nf", "-profile", "test", "--input", folder / "sheet.csv", f"--outdir={odd}"]
    command += ["--label", "007", "--positive", "TRUE", f"--subject={odd}", "--max-features", 2]
    command += ["--recipe", f"classifier=svm name={odd}", "--recipe", "discover", "--log", 10]

    run = nextflow(*command)
    assert sum("SHARD" in name for name in run.tasks()) == 4
    table = comparison(odd)
    assert set(zip(table["recipe"], table["test"], strict=True)) == {
        (recipe, test) for recipe in (odd, "discover") for test in ("", f"{odd}.h5ad")
    }
    assert set(table["dataset"]) == {f"{odd}/.."} and set(table["label"]) == {"007"}
    assert (table["behind_best"] != "").tolist() == [False, True] * 2
    for name in table["folder"]:
        found = json.loads(Path(odd, name, "metrics.json").read_text())
        assert set(found["classes"]) == {"TRUE", odd} and found["positive"] == "TRUE"
        assert found["roles"]["subject"] == odd
        assert found["recipe"]["preprocess"]["params"]["log"] == "10"
    (model,) = Path(odd, "results").glob("*/model.dcl")
    assert len(dcltool.load_model(model).panel) <= 2

    # Only a new recipe runs. It fails, and the user has asked to go on without it.
    more = nextflow(*command, "-resume", "--recipe", "nonesuch", "-process.errorStrategy=ignore")
    assert more.tasks("Cached").keys() == run.tasks().keys()
    assert re.search(r"not in the comparison: \S+\.nonesuch, \S+\.nonesuch\.test\n", more.output)


def test_the_user_sees_dcltools_own_message(nextflow):
    run = nextflow("main.nf", "-profile", "test,local", "--label", "labl", "--log", 2, ok=False)
    assert "--log=2 replaces the file's recipe" in run.output
    assert "'labl'" in run.output.partition("Command error:")[2]
    assert "Did you mean 'label'?" in run.output
    assert "Traceback" not in run.output and not run.tasks("Re-submitted")


def test_a_parameter_that_would_do_nothing_stops_the_run_before_any_task(nextflow):
    run = nextflow("main.nf", "-profile", "test", "--container", "dcltool", ok=False)
    assert "--container needs a profile" in run.output
    assert not run.tasks() and not Path("dcltool_results").exists()
