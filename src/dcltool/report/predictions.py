"""What `predict` says of its table: the model's doubts, and how it did where labels are known."""

from textwrap import fill

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data.omics import takes_mudata
from dcltool.engine.reliance import Reliance
from dcltool.errors import DclError, counted, short
from dcltool.io.saved_model import SavedModel
from dcltool.options.spelling import spelt, worded
from dcltool.report.result import target_part
from dcltool.validation.prediction_score import score_predictions
from dcltool.validation.shift import Shift


@worded
@takes_mudata
def describe_predictions(
    saved: SavedModel, adata: AnnData, table: pd.DataFrame, subject: str | None = None
) -> str:
    """What the samples were predicted to be and, if the file has their labels, how well.

    `subject` names the column of people, where that is not the model's own.
    """
    own, count = target_part(saved.target.kind, "wording"), table[saved.target.prediction].count()
    said = f"Predicted {counted(count, 'sample')}: {own.tally(saved, table)}."
    if not (saved.panel or saved.include):
        said = "The model has no features, since none had evidence for it, so it predicts nothing."
    elif uncalled := len(table) - count:
        said += f" Too little was measured to predict {uncalled:,} more."
    if shifted := int(np.sum(table.get("cohort_shifted", 0))):
        said += f" For {shifted:,} of them the {_at_stake(saved)} may not hold, since their cohort "
        said += "is shifted."
    lines = [*(f"Warning: {doubt}" for doubt in saved.doubts), said]
    try:
        found, cautions = score_predictions(saved, adata, table, subject)
    except DclError as error:
        if subject is not None:
            raise
        found, cautions = None, [f"They are not scored. {error}"]
    if found:
        (measure, details), score = own.score_lines(found), found.score
        guessing = f"; guessing gives {score['chance']:.2f}" * found.target.scorable
        lines += [
            found.verdict,
            f"Against the column {found.target.label!r}, the {measure} is {score['value']:.2f} "
            f"(95% interval {score['ci'][0]:.2f} to {score['ci'][1]:.2f}{guessing}), in "
            f"{counted(found.subjects, 'subject')}."
            + (f" {_validated(saved)} it was {found.claim['value']:.2f}." if found.claim else ""),
            *details,
        ]
    return "\n".join(fill(spelt(line), 100) for line in lines + cautions if line)


def _at_stake(saved: SavedModel) -> str:
    return "cut-off" if saved.classes else "level of the predictions"


def _validated(saved: SavedModel) -> str:
    if saved.header.get("scheme") != "cohort":
        return "In cross-validation"
    return f"In the held-out cohorts{', once calibrated,' * ('calibration' in saved.header)}"


def shift_warning(saved: SavedModel, reliance: Reliance, shift: Shift, cohort: str) -> str:
    """What sets these samples apart from the training cohort, and what to do about it."""
    names, usual = (
        saved.header.get("symbols", saved.panel),
        reliance.gap_share[saved.arrays["panel"]],
    )
    parts = [
        f"{short(names[i])} is missing or zero in {shift.gaps[i]:.0%} of them, against at most "
        f"{usual[i]:.0%} in training"
        for i in np.argsort(usual - shift.gaps)
        if shift.vanished[i]
    ][:3]
    parts += [
        f"{short(names[i])} is {'higher' if far > 0 else 'lower'} by {abs(far):,.1f} standard "
        "deviations"
        for i in np.argsort(-np.abs(shift.distance))[: 4 - len(parts)]
        if abs(far := shift.distance[i]) > 0.7
    ]
    whose = f"The samples of {short(cohort)}" if cohort else "These samples"
    step = "Adapt the model with `dcltool calibrate`, on 10 or more samples from their laboratory."
    if saved.recipe.correction is not None:
        step = "Fit a model without --correct, and adapt it with `dcltool calibrate`."
    return (
        f"{whose} are shifted from those that the model was made for, in a way that no mix of "
        f"{saved.target.strata_noun} explains{': ' * bool(parts)}{'; '.join(parts)}. The "
        f"{_at_stake(saved)} may not hold for them. {step}"
    )
