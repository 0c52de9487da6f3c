"""Where the benchmarks find the real data sets."""

import logging
import os
from pathlib import Path
from typing import Any

from anndata import AnnData

import dcltool
from dcltool.data.analysis import prepare, record_of
from dcltool.engine.recipe_text import parse_recipe
from dcltool.options.commands import EVALUATE
from dcltool.validation.protocols import Validation, cross_validation

DATA = Path(os.environ.get("DCLTOOL_DATA", Path(__file__).parents[2] / "shared" / "data"))


def path_of(name: str) -> Path:
    path = DATA / "h5ad" / f"{name}.h5ad"
    if not path.exists():
        raise SystemExit(f"{path} is absent. Set DCLTOOL_DATA to the folder that holds h5ad/.")
    return path


def load(name: str) -> AnnData:
    return dcltool.read(path_of(name))


TEN = (
    *("covid_cohort1", "covid_olink", "colon", "srbct", "prostate", "leukemia"),
    *("septic_aki_dia", "ovarian_plasma_srm", "asthma_rnaseq", "diabetes_type_lcms"),
)
_HOURS = {"label": "hours", "bins": "0,8,16,24,32,40,48,72,96,120", "only": "symptomatic=yes"}
_SINGLE_COHORTS = {
    "alzheimer_csf": ("Berlin", "Magdeburg", "Sweden"),
    "bladder_stage": ("Blaveri", "Stransky"),
    "crc_microbiome": ("FengQ_2015", "VogtmannE_2016", "YuJ_2015", "ZellerG_2014"),
    "crc_plasma_srm": ("training", "validation"),
    "ibd_metabolome": ("Netherlands", "PRISM"),
    "ibd_microbiome": ("PRISM",),
    "lupus_3cohorts": ("blood2",),
}
_OMICS = (
    *("breast_tcga.mirna", "breast_tcga.protein"),
    *("surgical_infection.cytof", "surgical_infection.proteomics"),
)
# A file, and the keywords that name its classes.
Task = tuple[AnnData, dict[str, Any]]


def ten() -> dict[str, Task]:
    return {name: (load(name), {"label": "label"}) for name in TEN}


def further() -> dict[str, Task]:
    """Many of these are weak, or have several classes."""
    files = {name: load(name) for name in ("bladder", "covid_cohort2")}
    files |= {name: dcltool.read(DATA / "omics" / f"{name}.h5ad") for name in _OMICS}
    for study, cohorts in _SINGLE_COHORTS.items():
        whole = dcltool.read(DATA / "cohorts" / f"{study}.h5ad")
        files |= {f"{study}, {c}": whole[whole.obs["cohort"] == c].copy() for c in cohorts}
    tasks = {name: (adata, {"label": "label"}) for name, adata in files.items()}
    return tasks | {"flu_h3n2, nine bins": (load("flu_h3n2"), _HOURS)}


def validation_of(task: Task, seed: int, recipe: str = "discover") -> Validation:
    """The samples, folds and model that `evaluate` would use."""
    logging.disable(logging.WARNING)
    record = record_of(task[0], options := EVALUATE.parse({**task[1], "seed": seed}))
    name, steps, _ = parse_recipe(record.recipe, record.roles.target, recipe)
    return cross_validation(prepare(task[0], record, {name: steps}, options))


def studies() -> dict[str, AnnData]:
    """Those with several cohorts, which the column `cohort` names."""
    if not (paths := sorted((DATA / "cohorts").glob("*.h5ad"))):
        raise SystemExit(f"{DATA / 'cohorts'} is absent. Set DCLTOOL_DATA to the folder above it.")
    return {path.stem: dcltool.read(path) for path in paths}
