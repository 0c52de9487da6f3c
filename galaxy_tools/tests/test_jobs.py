"""Jobs on a real Galaxy."""

import io
import json
import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import anndata
import pandas as pd
import psutil
import pytest

import dcltool

pytestmark = pytest.mark.xdist_group("galaxy")


def test_names_arrive_unchanged_from_import_to_evaluate(history, test_data, tmp_path):
    pytest.importorskip("dcltool_r")
    label, subject, batch = "patient's group", "-$(id) `id` ${HOME} #1", 'größe "µ" \\n; 批 __dq__'
    sheet = pd.read_csv(test_data / "samples.tsv", sep="\t")
    sheet["label"] = sheet["label"].map({"case": "ACA+", "control": "BCR/ABL"})
    sheet.columns = ["sample", label, subject, "ER/PR $x", batch]
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    name = '-patient\'s $(id) `id` "ü" \\ * #1.csv'
    table, sheet = history.upload(
        shutil.copy(test_data / "proteins.csv", tmp_path / name), tmp_path / "sheet.csv"
    )

    imported = history.run("import", files=[table], sheet=sheet, label=label, subject=subject)
    selected = history.run(
        "select",
        input=imported["output"],
        selector={"method": "limma", "n_features": 4},
        samples={"batch": batch, "seed": 7},
    )
    reduced = history.run(
        "reduce",
        input=selected["output"],
        reducer={"method": "pca"},
        samples={
            "subsets": [{"only": "ER/PR $x=1"}, {"only": f"{label}=ACA+,BCR/ABL"}],
            "positive": "ACA+",
        },
    )
    scored = history.run("evaluate", input=reduced["output"])

    cohort = anndata.read_h5ad(io.BytesIO(history.content(reduced["output"])))
    assert json.loads(cohort.uns["dcltool"]["imported"])["files"] == [name]
    # The last form was left alone, so all of this is what the cohort remembered.
    summary = json.loads(history.text(scored["metrics"]))
    roles = summary["roles"]
    assert (roles["label"], roles["subject"], roles["batch"]) == (label, subject, batch)
    assert roles["only"] == {"ER/PR $x": ["1"], label: ["ACA+", "BCR/ABL"]}
    assert (summary["classes"], summary["positive"]) == (["ACA+", "BCR/ABL"], "ACA+")
    assert summary["seed"] == 7
    assert summary["metrics"]["bsr"]["value"] > 0.8
    assert summary["input"]["file"] == history.about(reduced["output"])["name"]

    verdict = history.text(scored["summary"])
    assert "limma (n_features=4) → pca → logistic" in verdict
    assert "Correct in BCR/ABL" in verdict
    assert history.about(scored["report"])["misc_info"].startswith(summary["verdict"]["headline"])
    assert history.content(reduced["plot"]).startswith(b"\x89PNG")
    assert history.about(selected["ranking"])["metadata_data_lines"] >= 60


def test_a_mistake_shows_the_message_of_dcltool(history, selected):
    # Notes come before this error, and would fill the history item.
    failed = history.run("discover", ok=False, input=selected, samples={"positive": "$(id)"})
    shown = history.about(failed["summary"])["misc_info"]
    assert shown.startswith("Error: ")
    assert "'$(id)'" in shown
    assert "discover chooses its own methods" in failed["job"]["stderr"]


def test_survival_from_two_omics(history, tmp_path):
    data = dcltool.example("simulated", target="survival", modalities=2, features=60, effect=3)
    for name, part in data.mod.items():
        dcltool.write(part, tmp_path / f"{name}.h5ad")
    imported = history.run(
        "import",
        files=history.upload(*(tmp_path / f"{name}.h5ad" for name in data.mod)),
        outcome={"time": "time", "event": "event"},
        more={"modality_list": [{"modality": name} for name in data.mod]},
    )
    found = history.run(
        "discover",
        input=imported["output"],
        outcome={"horizons": "1,2"},
        extras={"permutations": 0},
    )
    metrics = json.loads(history.text(found["metrics"]))["metrics"]
    assert [*metrics["by_modality"]] == [*data.mod] and metrics["auc_at_2"]["value"] > 0.6


def test_a_job_is_given_its_slots(history, server, selected):
    seen = set()
    with ThreadPoolExecutor() as pool:
        job = pool.submit(history.run, "fit", input=selected)
        while wait([job], timeout=0.2).not_done:
            for process in psutil.process_iter(["cmdline", "cwd"]):
                words, folder = process.info["cmdline"] or [], process.info["cwd"] or "/"
                if "--jobs" in words and Path(folder).is_relative_to(server.folder):
                    seen.add(words[words.index("--jobs") + 1])
    job.result()
    assert seen == {str(server.slots)} != {"1"}


def test_the_workflow_is_offered_with_a_form(server, history):
    workflow = server.get("workflows")[0]
    assert workflow["name"] == "From a table to a biomarker report"
    form = server.get(f"workflows/{workflow['id']}/download", style="run", history_id=history.id)
    assert not form["has_upgrade_messages"], "Bring the workflow's fields into line with the tools'"


def test_results_on_covid_equal_those_of_the_command_line(history, real, cli, same_results):
    (cohort,) = history.upload(real("covid_cohort1"))
    selected = history.run("select", input=cohort, label="label", selector={"method": "svm-rfe"})
    reduced = history.run("reduce", input=selected["output"], reducer={"method": "dcldl"})
    scored = history.run("evaluate", input=reduced["output"])

    cli("select", real("covid_cohort1"), "--method svm-rfe --label label --table r.tsv -o a.h5ad")
    cli("reduce a.h5ad --method dcldl --plot map.png -o b.h5ad")
    cli("evaluate b.h5ad -o results")
    assert history.content(selected["ranking"]) == Path("r.tsv").read_bytes()
    assert history.content(reduced["plot"]) == Path("map.png").read_bytes()
    same_results(scored, Path("results"), "predictions")
