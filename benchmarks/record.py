"""Write all that some 130 commands print and store, to show that a change alters no result.

Run `python benchmarks/record.py DIR` before and after the change, and `diff -r` the two folders.
"""

import argparse
import contextlib
import hashlib
import json
import re
import shlex
from pathlib import Path

import h5py
import numpy as np
from click.testing import CliRunner
from real_data import DATA

import dcltool
from dcltool.cli import main

QUICK = {
    "selector": {
        **dict.fromkeys(("forward", "anova", "svm-rfe", "stability"), ""),
        **dict.fromkeys(("rf-rfe", "rf-mdg"), "-p n_trees=20"),
        "ifr-ssvm": "-p repeats=2",
        "dcldl": "-p n_models=2 -p epochs=30",
    },
    "reducer": {
        **dict.fromkeys(("pca", "mds", "isomap", "lle", "tsne"), ""),
        "dcldl": "-p n_models=2 -p output=relu",
        "ce": "-p hidden=8 -p pretrain=true -p optimizer=adam",
    },
    "classifier": {
        **dict.fromkeys(("logistic", "svm", "ssvm"), ""),
        "gaussian": "--selector anova",
        "rf": "-p n_trees=20",
        "ann": "-p hidden=8",
        "ce": "-p hidden=8 -p n_components=4",
        "dcldl": "-p n_models=2",
    },
}
HOURS = "--label hours --bins 0,24,48,120 --cut 48 --only symptomatic=yes"
COMMANDS = f"""
evaluate a --label label --permutations 19 --specificity 0.8 --covariates age,sex
evaluate a --label label --selector anova --tune n_features=2,10 --tune C=0.1,1 --jobs 2
evaluate a --label label --cv loso --reducer pca --permutations 3 --covariates age
evaluate a --label label --batch batch --cv batch --permutations 3 --covariates age
evaluate a --label label --features markers --folds 40 --repeats 2 --seed 4
evaluate a --label label --selector anova --test b --permutations 19 --covariates age,sex
evaluate a --label label --selector anova --test lacking --max-absent 0.9 --specificity 0.8
evaluate a --label label --test lacking -p normalize=median --max-absent 0.9
evaluate a --label label --test lacking --max-absent 0.01
evaluate a --label label --selector anova --test b --retrain --covariates age
evaluate a --label label --test a
evaluate a --label label --positive control --subject none --repeats 1
evaluate three --label label --selector ifr-ssvm -p repeats=1 --classifier svm --repeats 1
evaluate three --label label --specificity 0.7 --covariates age --cv loso
evaluate three --label label --selector ifr-ssvm -p repeats=1 --classifier ssvm --test c --retrain
evaluate three --label label --test two
evaluate noise --label label --selector stability --repeats 1
evaluate three --label label --recipe "selector=forward classifier=gaussian name=mine"
discover a --label label --permutations 3 --specificity 0.8 --covariates age --test b
discover three --label label --max-features 5 --cv loso
discover noise --label label --repeats 1
discover a --label label --features markers --test lacking --max-absent 1
compare a --label label --repeats 1 --recipe discover --recipe classifier=svm --recipe reducer=pca
compare three --label label --cv loso --recipe selector=anova --recipe "selector=anova C=0.1,1"
evaluate a --label label --permutations 4 --shard 1/2
evaluate a --label label --permutations 4 --shard 2/2
evaluate a --label label --permutations 4 --merge @-2 --merge @-1
collect @-1 @0 @1 @2 @3 @5 @9 @17 @18 @19
preprocess a --label label --batch batch --correct center --normalize median --impute min
evaluate @-1 --selector anova --test b
evaluate @-2 --cv batch --tune n_features=3,9 --selector anova
discover @-3 --repeats 1
fit @-4 --selector anova --specificity 0.8
predict @-1 b
select @-6 --method dcldl -p n_models=2 --table @.tsv --groups @.groups --plot @.png
reduce @-1 --method dcldl -p n_models=2 --plot @.png
compare @-1 --repeats 1 --folds 2
select three --label label --method ifr-ssvm -p repeats=2 --table @.tsv --plot @.png
pathways @-1 --gmt sets --plot @.png
reduce three --method pca --plot @.png
preprocess noise --scale minmax --tune max_missing=0.1,1 --label label
fit three --label label --selector forward --classifier gaussian --tune n_features=2,4
predict @-1 c
predict @-2 three
fit a --label label --selector anova
predict @-1 lacking --max-absent 0.9
predict @-2 lacking --max-absent 0
predict @18/model.dcl b --subject none
fit a --label label --reducer isomap
evaluate covid_cohort1 --label label --selector anova --test covid_cohort2
discover covid_cohort1 --label label --test covid_cohort2
predict @-1/model.dcl covid_cohort2
discover colon --label label --permutations 2
discover srbct --label label --repeats 1
evaluate scleroderma --label label --cv loso --permutations 9
evaluate bladder --label label --batch batch --selector anova --repeats 1
evaluate septic_aki_dia --label label --batch batch --cv batch --selector anova
evaluate diabetes_type_lcms --label label --covariates age,bmi --selector anova --repeats 1
evaluate flu_h3n2 {HOURS} --cv loso --selector anova --classifier svm --permutations 2
preprocess flu_h3n2 {HOURS} --batch subject --correct center
evaluate @-1 --selector anova --repeats 1
evaluate alzheimer_csf --label label --batch cohort --cv batch --selector anova --covariates ptau
evaluate crc_plasma_srm --label label --batch cohort --repeats 1
evaluate lupus_3cohorts --label label --batch cohort --repeats 1
evaluate ibd_metabolome --label label --batch cohort --repeats 1
evaluate bladder_stage --label label --batch cohort --repeats 1 --selector anova
select bladder_stage --label label --batch cohort --method anova
""".strip().splitlines()
for kind, methods in QUICK.items():
    for name, more in methods.items():
        recipe = f"--label label --{kind} {name} {more}"
        COMMANDS.append(f"evaluate three {recipe} --folds 3 --repeats 1")
        COMMANDS += [f"fit a {recipe} --allow-patient-data", "predict @-1 b"]


def write_inputs() -> None:
    def simulated(seed: int, **more: object):
        adata = dcltool.example("simulated", seed=seed, subjects=30, features=80, **more)
        people, rng = adata.obs["subject"].astype("category").cat.codes, np.random.default_rng(seed)
        adata.obs["age"] = rng.integers(30, 80, 30)[people]
        adata.obs["sex"] = rng.choice(["f", "m"], 30)[people]
        return adata

    files = {"a": simulated(0), "b": simulated(1), "noise": simulated(2, markers=0)}
    files |= {"three": simulated(3, classes=3), "c": simulated(4, classes=3)}
    files["two"] = files["c"][files["c"].obs["label"] != "type1"].copy()
    files["lacking"] = simulated(5)[:, 8:].copy()
    files["lacking"].X[:, :6] = np.nan
    files["lacking"].X[3], files["lacking"].X[5, 20:] = 0, np.nan
    for name, adata in files.items():
        dcltool.write(adata, name)
    markers = list(files["a"].var_names[files["a"].var["true_marker"]])
    Path("markers").write_text("\n".join(markers))
    Path("sets").write_text("\t".join(["planted", "", *markers]) + "\nother\t\tPROT01\tPROT02\n")
    for path in (*DATA.glob("h5ad/*.h5ad"), *DATA.glob("cohorts/*.h5ad")):
        Path(path.stem).symlink_to(path)


def run(number: int, line: str) -> str:
    """@3 is the output of command 3, @-1 that of the one before, and @ its own."""

    def output(found: re.Match[str]) -> str:
        other = int(found[1] or number)
        return f"{other + number * (other < 0):03}"

    words = shlex.split(re.sub(r"@(-?\d+)?", output, f"{line} -o @"))
    done = CliRunner().invoke(main, words, catch_exceptions=False)
    notes = re.sub(r".*will take.*\n", "", done.stderr)
    return f"{shlex.join(words)}\nExit {done.exit_code}\n{notes}\n{done.stdout}"


def make_comparable(path: Path) -> None:
    """Put a file's content in a form in which the order of its entries plays no part."""
    content = path.read_bytes()
    if path.suffix == ".json":
        text = json.dumps(json.loads(content), indent=1, sort_keys=True)
    elif path.suffix == ".html":
        text = re.sub(r'base64,[^"]+|<!-- dcltool wrote.*', "", content.decode())
    elif content.startswith(b"PK"):
        arrays = dict(np.load(path))
        header = json.loads(arrays.pop("dcltool-model").tobytes())
        digests = {k: hashlib.sha256(v.tobytes()).hexdigest() for k, v in arrays.items()}
        text = json.dumps([header, digests], indent=1, sort_keys=True)
    elif h5py.is_hdf5(path):
        with h5py.File(path) as file:
            file.visit((names := []).append)
            parts = (file[name] for name in names if isinstance(file[name], h5py.Dataset))
            text = "".join(
                f"{p.name} {np.asarray(p[()]).tolist()}\n" for p in parts if p.size < 1e5
            )
    elif content.startswith(b"dcltool-work"):
        text = "A shard, which only the version that wrote it reads."
    else:
        return
    path.write_text(text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    (folder := parser.parse_args().folder).mkdir(parents=True)
    with contextlib.chdir(folder):
        write_inputs()
        for number, line in enumerate(COMMANDS):
            Path(f"{number:03}.said").write_text(run(number, line))
        for path in list(Path().rglob("*")):
            if path.is_symlink():
                path.unlink()
            elif path.is_file():
                make_comparable(path)
