"""Declares this plugin's methods. R starts only when one of them is used."""

import os
import re
from pathlib import Path

from dcltool.plugin import N_FEATURES, Method, Param, hookimpl

_LIMMA = "Ritchie et al. 2015, doi:10.1093/nar/gkv007"

SELECTOR_PARAMS = (
    N_FEATURES,
    Param("trend", "bool", False, "Let the prior variance follow the mean. Needs --scale none."),
    Param("robust", "bool", False, "Keep features with outlying variances out of the prior."),
    Param(
        "visits",
        "choice",
        "average",
        "A subject's samples are averaged by class, modelled as correlated (slow), or counted as "
        "independent.",
        choices=("average", "correlated", "independent"),
    ),
    Param("adjust_batch", "bool", False, "Put the --batch column into the linear model."),
)


def scripts() -> dict[str, Path]:
    """The user's own selectors, by name.

    Only the environment says where they are. A recipe holds just the name, so a file from a
    stranger cannot choose what is run.
    """
    if not (folder := os.environ.get("DCLTOOL_R_SELECTORS")):
        return {}
    found = sorted(Path(folder).expanduser().absolute().glob("[!.]*.[Rr]"))
    return {"r-" + re.sub(r"[^a-z0-9]", "-", path.stem.lower()): path for path in found}


@hookimpl
def dcltool_selectors() -> list[Method]:
    limma = Method(
        "limma",
        "Rank each feature by limma's moderated t or F statistic. Needs R.",
        "dcltool_r.selector:Limma",
        SELECTOR_PARAMS,
        citation=_LIMMA,
        portable=True,
        phrase="their moderated t or F statistic in limma",
    )
    own = [
        Method(
            name,
            f"Rank by your own R function in {path.name}.",
            f"dcltool_r.own:{name.replace('-', '_')}",
            (N_FEATURES,),
            portable=True,
        )
        for name, path in scripts().items()
    ]
    return [limma, *own]


@hookimpl
def dcltool_corrections() -> list[Method]:
    return [
        Method(
            "limma",
            "Remove batch and covariate effects as limma's removeBatchEffect does. Needs R.",
            "dcltool_r.correction:RemoveBatchEffect",
            (Param("covariates", "columns", (), "Columns whose effect is removed too."),),
            citation=_LIMMA,
            supervised=False,
            portable=True,
            phrase="a linear model, as in limma's removeBatchEffect",
        )
    ]


@hookimpl
def dcltool_readers() -> list[Method]:
    return [
        Method(
            "cel",
            "Affymetrix CEL files, with their CDF file, summarised by RMA. Needs R.",
            "dcltool_r.cel:Cel",
            citation="Irizarry et al. 2003, doi:10.1093/biostatistics/4.2.249",
        ),
        Method(
            "rds",
            "An ExpressionSet or SummarizedExperiment that R saved with saveRDS.",
            "dcltool_r.rds.reader:RdsReader",
            (Param("assay", "text", "auto", "The assay to use; auto is X, exprs or the first."),),
        ),
    ]


@hookimpl
def dcltool_writers() -> list[Method]:
    return [
        Method(
            "rds",
            "A SummarizedExperiment with the selections, embeddings and recipe. Needs R.",
            "dcltool_r.rds.writer:RdsWriter",
        )
    ]
