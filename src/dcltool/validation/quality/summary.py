"""The content of qc.json and samples.tsv."""

import hashlib
import json
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from dcltool.data.lenient import Gathered
from dcltool.data.roles import kept_by, texts
from dcltool.data.shown_columns import in_groups, is_grouping
from dcltool.io.readers.frames import free_name
from dcltool.plugin.registry import versions
from dcltool.validation.quality import findings
from dcltool.validation.quality.inspection import Inspection, Space
from dcltool.validation.quality.measures import Assay

FORMAT = 1


def summarize(file: Gathered, found: Inspection) -> dict[str, Any]:
    cohort, checks = found.cohort, findings.all_checks(file, found)
    named = cohort.roles.subject
    summary = {
        "format": FORMAT,
        "verdict": findings.verdict(checks),
        "checks": checks,
        "input": {
            "data_sha256": hashlib.sha256(cohort.samples.X.data).hexdigest(),
            "samples": len(cohort.names),
            "subjects": len({*texts(cohort.obs, named)}) if named else None,
            "features": len(cohort.features),
            "left_out": cohort.left_out,
        },
        "roles": asdict(found.roles) | {"subject": named or None},
        "assays": [_assay(each) for each in found.assays],
        "groups": {name: _groups(found, in_groups(v)) for name, v in found.columns.items()},
        "pca": found.space and _pca(found.space),
        "pca_as_measured": found.unaligned and _pca(found.unaligned),
        "outliers": findings.outliers(found),
        "duplicates": findings.duplicates(found),
        "notes": file.notes.texts,
        "seed": file.seed,
        "versions": versions(),
    }
    return json.loads(json.dumps(summary), parse_constant=lambda _: None)


def _spread(values: pd.Series) -> dict[str, float]:
    return {key: float(values.agg(key)) for key in ("min", "median", "max")}


def _assay(assay: Assay) -> dict[str, Any]:
    table = assay.table
    return {
        "modality": assay.name or None,
        "samples": len(table),
        "features": assay.features,
        "missing_share": float(table["missing_share"].mean()),
        "zeros_are_missing": assay.zeros,
        "intensities": "log2"
        if all(assay.logged)
        else "mixed"
        if any(assay.logged)
        else "as given",
        "detected": _spread(table["detected"]),
        "library_size": _spread(table["library_size"]) if "library_size" in table else None,
    }


def _groups(found: Inspection, groups: pd.Series) -> list[dict[str, Any]]:
    """Each group's size, its classes, and its `missing_share` in each assay."""
    label, rows = found.roles.label, []
    classes = found.columns[label] if label and label != groups.name else None
    for code, name in [*enumerate(groups.cat.categories), (-1, None)]:
        if (inside := groups.cat.codes.to_numpy() == code).any():
            shares = (a.table["missing_share"][inside[a.table.index]].mean() for a in found.assays)
            row = {"name": name, "samples": int(inside.sum()), "missing_share": [*shares]}
            if classes is not None and is_grouping(classes):
                row["classes"] = in_groups(classes)[inside].value_counts(sort=False).to_dict()
            rows.append(row)
    return rows


def _pca(space: Space) -> dict[str, Any]:
    shares = space.explained.items()
    return {
        "log": space.log,
        "features": space.features,
        "variance": space.pca.variance.tolist(),
        "explained": {
            n: {"components": each.tolist(), "all": whole} for n, (each, whole) in shares
        },
    }


def sample_table(found: Inspection, summary: dict[str, Any]) -> pd.DataFrame:
    """In the file's order. A sample with no value has a row too."""
    cohort, source = found.cohort, found.cohort.source
    parts = [a.table.add_prefix(f"{a.name}:" * bool(a.name)) for a in found.assays]
    if found.space:
        parts.append(pd.DataFrame(found.space.pca.points).rename(columns=lambda i: f"PC{i + 1}"))
    names = source.obs_names[kept_by(source.obs, cohort.roles.only, strict=False)]
    measures = pd.concat(parts, axis=1).sort_index().set_axis(cohort.names).reindex(names)
    whole = [key for key in measures if key.rpartition(":")[2] == "detected"]
    reasons = {each["sample"]: "; ".join(each["reasons"]) for each in summary["outliers"]}
    reasons |= dict.fromkeys(findings.empty_samples(cohort), "no measured value")
    sets = {name: n for n, each in enumerate(summary["duplicates"], 1) for name in each["samples"]}
    flags = {
        "outlier": names.isin([*reasons]),
        "reason": [reasons.get(name, "") for name in names],
        "duplicate_set": pd.array([sets.get(name) for name in names], "Int64"),
    }
    table = pd.DataFrame({"sample": np.array(names, dtype=object), **flags}, names)
    table = table.join(measures.astype(dict.fromkeys(whole, "Int64")))
    shown = dict.fromkeys(filter(None, [cohort.roles.subject, *found.columns]))
    for place, name in enumerate(shown, 1):
        table.insert(place, free_name(name, table), source.obs[name].loc[names])
    return table.reset_index(drop=True)
