"""The table of a discovered panel, and the values behind its figures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.api.job import Job
from dcltool.api.selection import annotated, display_names
from dcltool.engine.model import Model
from dcltool.engine.panel_source import source_mark, with_source
from dcltool.engine.panel_stability import effect_sizes, stability_index, stand_ins
from dcltool.engine.samples import per_subject
from dcltool.engine.validation import Outcome
from dcltool.output.panel_figures import PanelValues


@dataclass(frozen=True)
class Panel:
    """`table` is panel.tsv, and `summary` the entry `discovery` of metrics.json."""

    table: pd.DataFrame
    summary: dict[str, Any]
    values: PanelValues


def describe_panel(adata: AnnData, job: Job, fitted: Model, outcomes: list[Outcome]) -> Panel:
    """`fitted` is the model of all samples, and `outcomes` those of the folds."""
    cohort, preparing = job.cohort, fitted.preprocessor
    samples, kept = cohort.samples, np.flatnonzero(preparing.kept_)
    panel = np.argsort(fitted.selector.ranking_)[: fitted.used.sum()]
    X = preparing.transform(**samples.inputs) * preparing.spread_ + preparing.center_
    unmeasured = np.isnan(samples.X[:, kept[panel]])
    # A low fill says that the value was low. A median says nothing, and would narrow the classes.
    idle = unmeasured & (preparing.fill_ == preparing.mid_)[panel]
    marked, gap, effect = _effects(X[:, panel], idle, job)
    folds = [outcome for outcome in outcomes if outcome.fold.repeat]
    chosen = np.array([np.isin(np.arange(len(cohort.features)), fold.used) for fold in folds])
    others = stand_ins(X, panel)
    shown = np.array(
        display_names(annotated(pd.DataFrame({"feature": cohort.features[kept]}), adata))
    )

    table = pd.DataFrame(
        {
            "feature": cohort.features[kept[panel]],
            "rank": np.arange(len(panel)) + 1,
            "frequency": chosen[:, kept[panel]].mean(axis=0),
            "class": np.array(cohort.classes, dtype=object)[marked],
            "direction": np.where(effect > 0, "up", "down"),
            "effect_size": effect,
            "difference": gap,
            "missing": unmeasured.mean(axis=0),
            "stand_ins": [
                "; ".join(f"{cohort.features[kept[i]]} (r={r:.2f})" for i, r in each.items())
                for each in others
            ],
            "frequency_with_stand_ins": [
                chosen[:, kept[[own, *each]]].any(axis=1).mean()
                for own, each in zip(panel, others, strict=True)
            ],
        }
    )
    rows = table.assign(name=shown[panel], stand_ins=[[str(shown[i]) for i in e] for e in others])
    summary = {
        "panel": rows.to_dict("records"),
        "stability_index": stability_index(chosen),
        "fold_sizes": chosen.sum(axis=1).tolist(),
        "log": preparing.describe_log(),
    }
    measured = np.where(unmeasured, np.nan, X[:, panel])
    values = PanelValues(
        list(shown[panel]), measured, samples.labels, cohort.classes, preparing.describe_log()
    )
    ranked = cohort.features[kept[np.argsort(fitted.selector.ranking_, kind="stable")]]
    mark = source_mark(adata, cohort, ranked)
    return Panel(with_source(annotated(table, adata), mark), summary, values)


def _effects(
    X: np.ndarray, idle: np.ndarray, job: Job
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The class that each feature marks, and its difference and effect size there."""
    samples, each = job.cohort.samples, np.arange(X.shape[1])
    filled, y, _ = per_subject(X, samples.labels, samples.subjects)
    sums, counts = (per_subject(v, samples.labels, samples.subjects)[0] for v in (X * ~idle, ~idle))
    measured = np.array(effect_sizes(sums / np.where(counts, counts, np.nan), y))
    # A feature that only one class has can be described by its filled values alone.
    gaps, effects = np.where(np.isnan(measured).all(axis=(0, 1)), effect_sizes(filled, y), measured)
    marked = (
        np.nanargmax(np.abs(effects), axis=0)
        if job.positive is None
        else np.full_like(each, job.positive)
    )
    return marked, gaps[marked, each], effects[marked, each]
