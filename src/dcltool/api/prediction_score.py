"""What `predict` says of its table: the model's doubts, and how it did where labels are known."""

from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.api.saved_model import SavedModel, fingerprints
from dcltool.engine import matrix
from dcltool.engine.record import Record
from dcltool.engine.roles import Roles, labels_of, texts
from dcltool.engine.subjects import check_names, named_subject, subject_columns, unnamed_subject
from dcltool.errors import DclError, counted
from dcltool.evaluators.rates import rate
from dcltool.output.verdict import falls_short
from dcltool.plugin.held_out import HeldOut


def describe_predictions(
    saved: SavedModel, adata: AnnData, table: pd.DataFrame, subject: str | None = None
) -> str:
    """How many samples got each class and, if the file has their labels, how well that matches.

    `subject` names the column of people, where that is not the model's own.
    """
    counts = ", ".join(f"{name} {(table['predicted'] == name).sum():,}" for name in saved.classes)
    said = f"Predicted {counted(int(table['predicted'].notna().sum()), 'sample')}: {counts}."
    if uncalled := int(table["predicted"].isna().sum()):
        said += f" Too little was measured to predict {uncalled:,} more."
    try:
        scored = _scored(saved, adata, table, subject)
    except DclError as error:
        if subject is not None:
            raise
        scored = [f"They are not scored. {error}"]
    lines = [*(f"Warning: {doubt}" for doubt in saved.doubts), said, *scored]
    return "\n".join(fill(line, 100) for line in lines)


def _scored(
    saved: SavedModel, adata: AnnData, table: pd.DataFrame, subject: str | None
) -> list[str]:
    header, classes = saved.header, pd.Index(saved.classes)
    if header["label"] not in adata.obs:
        return []
    labels = labels_of(adata.obs, header["label"], header["bins"])[0]
    y, predicted = classes.get_indexer(labels), classes.get_indexer(table["predicted"])
    rows = matrix.name_order(adata.obs_names)
    rows = rows[(y[rows] >= 0) & (predicted[rows] >= 0)]
    others = []
    if strangers := int(((y < 0) & (labels != "")).sum()):
        others.append(f"The model lacks the class of {counted(strangers, 'sample')}, not scored.")
    if not rows.size:
        return others
    if known := _trained_on(saved, adata, rows):
        return [f"They are not scored, since {known:,} of them trained the model. Use evaluate."]

    y, predicted = y[rows], predicted[rows]
    subjects = _subjects(saved, adata, rows, y, subject)
    held_out, right = HeldOut.of_labels(y, subjects, header["seed"]), (predicted == y)[None]
    present, claim = np.unique(y), header.get("bsr")
    score = rate(held_out, right, [y == c for c in present])
    score["chance"] = 1 / len(present)
    measure, guessing = "the balanced success rate", f"; guessing gives {score['chance']:.2f}"
    if len(present) == 1:
        measure, guessing = f"the success rate in {classes[y[0]]}", ""
        claim = claim and claim.get("per_class", {}).get(classes[y[0]], claim)
    said = (
        f"Against the column {header['label']!r}, {measure} is {score['value']:.2f} (95% interval "
        f"{score['ci'][0]:.2f} to {score['ci'][1]:.2f}{guessing}), in "
        f"{counted(int(subjects.max()) + 1, 'subject')}."
        + (f" In cross-validation it was {claim['value']:.2f}." if claim else "")
    )
    column, ungrouped = header.get("subject"), subjects.max() + 1 == len(rows)
    if column and column not in adata.obs and subject is None and ungrouped:
        others.append(
            f"The file has no column {column!r}, so each sample counts as a person. If anyone gave "
            "several, the interval is too narrow: name their column with --subject."
        )
    return [
        *_finding(score, claim, len(present)),
        said,
        *(_class_line(classes, c, predicted[y == c]) for c in present),
        *others,
        "The score holds only if none of these people trained the model, which a model file cannot "
        "tell for sure. evaluate --test checks it.",
    ]


def _finding(score: dict[str, Any], claim: dict[str, Any] | None, classes: int) -> list[str]:
    if claim and falls_short(score, claim):
        return [
            "The model did not hold here: it scores far below its own cross-validation. Do not "
            "rely on these predictions, however high their scores."
        ]
    if classes > 1 and score["ci"][0] <= score["chance"]:
        return ["On these samples, the model is not distinguishable from chance."]
    return []


def _class_line(classes: pd.Index, c: int, predicted: np.ndarray) -> str:
    line = f"  {classes[c]}: {(predicted == c).sum():,} of {len(predicted):,} right"
    wrong = np.bincount(predicted[predicted != c], minlength=1)
    return line + f", and {wrong.max():,} called {classes[wrong.argmax()]}" * bool(wrong.any())


def _trained_on(saved: SavedModel, adata: AnnData, rows: np.ndarray) -> int:
    position = adata.var_names.get_indexer(saved.panel)
    values = np.where(position < 0, np.nan, matrix.dense(adata, rows, position))
    known = int(np.isin(fingerprints(values), saved.arrays["trained_on"]).sum())
    # Where training samples share their values, a stranger may have them too.
    distinct = len(saved.arrays["trained_on"]) > 0.95 * saved.header["samples"]
    return known if distinct and known > (0 if len(position) > 2 else len(rows) / 10) else 0


def _subjects(
    saved: SavedModel, adata: AnnData, rows: np.ndarray, y: np.ndarray, name: str | None
) -> np.ndarray:
    """By the column named, else the model's, else the file's own, else one that is found."""
    obs, roles = adata.obs.iloc[rows], Roles(saved.header["label"])
    remembered = saved.header.get("subject"), Record.read(adata).roles.subject
    name = roles.updated(subject=name).subject
    if name is None:
        name = next((each for each in remembered if each == "" or each in obs), None)
    if name is None:
        name = named_subject(obs, roles)
    if name is None:
        X = matrix.dense(adata, rows)
        name = unnamed_subject(obs, X, y, roles)
        if name is None and not subject_columns(obs, roles):
            check_names(obs, X, y, np.arange(len(rows)))
    if not name:
        return np.arange(len(rows))
    people = [person.casefold() or row for row, person in enumerate(texts(obs, name))]
    return pd.factorize(np.array(people, dtype=object))[0]
