"""The table of a discovered panel, and the values behind its figures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dcltool.data.cohort import Cohort
from dcltool.data.panel_source import source_mark, with_source
from dcltool.data.selection import annotated, shown_names
from dcltool.engine.evidence import fences
from dcltool.engine.model import Model
from dcltool.engine.target import Target
from dcltool.io.modalities import modality_names, with_modality
from dcltool.validation.ladder import smallest_within_noise
from dcltool.validation.modalities import modality_shares
from dcltool.validation.panel_stability import stability_index, stand_ins
from dcltool.validation.scoring import Score


@dataclass(frozen=True)
class Panel:
    """`table` is panel.tsv, and `summary` the entry `discovery` of metrics.json.

    `values` is samples × its features, prepared but unscaled, with NaN for each gap. `measures` are
    the table's columns of numbers that dcltool computed.
    """

    table: pd.DataFrame
    summary: dict[str, Any]
    names: list[str]
    values: np.ndarray
    target: Target
    measures: list[str]


def describe_panel(cohort: Cohort, fitted: Model, found: Score) -> Panel:
    """`fitted` is the model of all samples, and `found` the score of the same search."""
    adata, preparing = cohort.source, fitted.preprocessor
    samples, kept = cohort.samples, np.flatnonzero(preparing.kept_)
    ranked = np.argsort(fitted.selector.ranking_, kind="stable")
    panel, X = ranked[fitted.selector.get_support()[ranked]], fitted.prepared(**samples.inputs)
    given, spread = fitted.training_terms(samples), preparing.spread_
    clipped = np.clip(X, *fences(X, None, samples.cohort))
    where = {"cohort": samples.cohort, "modality": preparing.modality}
    evidence = samples.target.evidence(clipped, samples.subjects, given, spread, **where)
    X = X * spread + preparing.center_
    unmeasured = np.isnan(samples.X[:, kept[panel]])
    # A low fill says that the value was low. A median says nothing, and would narrow the spread.
    idle = unmeasured & (
        (preparing.fill_ == preparing.mid_)[panel] | preparing.lacking(samples.X)[:, kept[panel]]
    )
    folds = [each for each in found.folds if each.fold.repeat]
    chosen = np.array([np.isin(np.arange(len(cohort.features)), fold.used) for fold in folds])
    features, others = cohort.features[kept], stand_ins(X, panel)
    shown = np.array(shown_names(features, adata))

    def stand_in(entry: tuple[int, float]) -> str:
        i, r = entry
        return f"{shown[i]} ({f'{features[i]}, ' * (str(shown[i]) != features[i])}r={r:.2f})"

    table = pd.DataFrame(
        {
            "feature": features[panel],
            "rank": np.arange(len(panel)) + 1,
            "frequency": chosen[:, kept[panel]].mean(axis=0),
            **samples.target.effects(X[:, panel], idle, samples.subjects, samples.cohort),
            "fdr": evidence.fdr[panel],
            "missing": unmeasured.mean(axis=0),
            "stand_ins": ["; ".join(map(stand_in, each.items())) for each in others],
            "frequency_with_stand_ins": [
                chosen[:, kept[[own, *each]]].any(axis=1).mean()
                for own, each in zip(panel, others, strict=True)
            ],
        }
    )
    rows = table.assign(name=shown[panel], stand_ins=[[str(shown[i]) for i in e] for e in others])
    steps = fitted.selector, fitted.classifier
    summary = {
        "panel": rows.to_dict("records"),
        "stability_index": stability_index(chosen),
        "fold_sizes": chosen.sum(axis=1).tolist(),
        "log": preparing.describe_log(),
        "chosen": [each.describe() for each in steps if hasattr(each, "describe")],
        "smallest_within_noise": smallest_within_noise(samples.target, found.metrics, len(panel)),
        **modality_shares(cohort, fitted),
    }
    table = with_source(annotated(table, adata), source_mark(cohort, features[ranked]))
    if "symbol" in table:
        table.insert(1, "symbol", table.pop("symbol"))
    table = with_modality(table, modality_names(adata))
    values = np.where(unmeasured, np.nan, X[:, panel])
    return Panel(
        table, summary, list(shown[panel]), values, samples.target, [*rows.select_dtypes(float)]
    )
