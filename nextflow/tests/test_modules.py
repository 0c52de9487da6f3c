"""The modules, included by pipelines that have none of our configuration."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

import dcltool

MODULES = Path(__file__).parents[1] / "modules" / "dcltool"


@pytest.fixture
def files(tool, cohort, odd):
    """A user's files, by what they hold."""
    names = {key: f"{odd}.{key}" for key in ("table", "samples", "genes", "gmt", "panel")}
    features = cohort.var_names.tolist()
    cohort.to_df().T.rename_axis("protein").to_csv(names["table"])
    sheet = cohort.obs[["subject", "label"]].rename(columns={"label": odd})
    sheet.rename_axis("sample").to_csv(names["samples"])
    genes = [f"GENE{i}" for i in range(len(features))]
    pd.DataFrame({"feature": features, "gene": genes}).to_csv(names["genes"], index=False)
    Path(names["gmt"]).write_text("\t".join(["ALL", "", *genes]) + "\n")
    Path(names["panel"]).write_text("\n".join(features[:25]))
    return names


def test_the_example_runs_three_modules_and_limma(nextflow, files, odd, r_plugin):
    given = [f"--{key}={files[key]}" for key in ("table", "samples")]
    run = nextflow("example/main.nf", *given, f"--label={odd}")
    assert len(run.tasks()) == 3
    report = Path(re.search(r"^Report: (.*)", run.output, re.M)[1])
    found = json.loads(report.with_name("metrics.json").read_text())
    assert found["recipe"]["selector"]["method"] == "limma" and found["roles"]["label"] == odd
    assert found["validation"]["features_used"] == [5, 5]
    assert found["metrics"]["bsr"]["ci"][0] > 0.5


def test_every_module_runs_and_its_stub_writes_the_same_files(nextflow, files, odd, r_plugin):
    name = f"{odd}\ntouch RAN"
    Path("params.json").write_text(json.dumps({"files": files, "id": name, "label": odd}))
    Path("own.config").write_text(
        """
        process {
            withName: 'DCLTOOL_(EXPORT|FIT|PREDICT|PATHWAYS|COLLECT)' { cpus = 2 }
            withName: DCLTOOL_FIT { ext.args = '--classifier svm'; ext.prefix = 'mine' }
        }
        executor.cpus = 2
        """
    )
    command = ["tests/every_module.nf", "-params-file", "params.json", "-c", "own.config"]
    run = nextflow(*command)
    versions = {row[1]: row[3] for row in run.printed() if row[0] == "version"}
    modules = {f"DCLTOOL_{path.parent.name.upper()}" for path in MODULES.glob("*/main.nf")}
    assert versions == dict.fromkeys(modules, dcltool.__version__) and len(modules) == 11
    for task, folder in run.tasks().items():
        cpus = 2 if re.search("EXPORT|FIT|PREDICT|PATHWAYS|COLLECT", task) else 1
        script = (folder / ".command.sh").read_text()
        assert f"OMP_NUM_THREADS={cpus} " in script
        assert f"--jobs {cpus} " in script or "PATHWAYS" in task

    out = {row[0]: Path(row[2]) for row in run.printed() if row[1] == name}
    assert len(out) == 11 and out["model"].name == "mine.dcl"
    assert re.search("median.*anova.*pca.*svm", str(dcltool.load_model(out["model"]).recipe))
    assert pd.read_csv(out["features"], sep="\t")["selected"].sum() == 4
    assert pd.read_csv(out["pathways"], sep="\t")["overlap"][0] == 4
    assert set(pd.read_csv(out["predictions"], sep="\t")["predicted"]) == {"case", "control"}
    assert all(out[key].read_bytes()[1:4] == b"PNG" for key in ("panel_plot", "map", "heat_map"))
    assert dcltool.import_data(out["rds"]).n_vars == 60
    evaluation = json.loads((out["evaluation"] / "metrics.json").read_text())
    assert len(evaluation["panel"]["features"]) == 25 and evaluation["roles"]["label"] == odd
    assert set(dcltool.load_model(out["discovered"]).panel) <= set(evaluation["panel"]["features"])

    # The strict parser is the default of later versions.
    stubs = nextflow(*command, "-stub-run", NXF_SYNTAX_PARSER="v2")
    stubbed = {row[0]: Path(row[2]) for row in stubs.printed() if row[1] == name}
    assert len(stubs.tasks()) == 11 and stubbed.keys() == out.keys()
    for key, path in stubbed.items():
        assert path.name == out[key].name
        for file in path.iterdir() if path.is_dir() else ():
            assert (out[key] / file.name).exists() and not file.stat().st_size
