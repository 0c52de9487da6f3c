"""What `predict` says of its table: the model's doubts, and how it did where labels are known."""

from textwrap import fill

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.errors import DclError, counted
from dcltool.io.saved_model import SavedModel
from dcltool.options.spelling import spelt, worded
from dcltool.report.result import target_part
from dcltool.validation.prediction_score import score_predictions


@worded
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
    lines = [*(f"Warning: {doubt}" for doubt in saved.doubts), said]
    try:
        found, cautions = score_predictions(saved, adata, table, subject)
    except DclError as error:
        if subject is not None:
            raise
        found, cautions = None, [f"They are not scored. {error}"]
    if found:
        (measure, details), score = own.score_lines(found), found.score
        guessing = f"; guessing gives {score['chance']:.2f}" * bool(np.ptp(found.target.strata))
        lines += [
            found.verdict,
            f"Against the column {found.target.label!r}, the {measure} is {score['value']:.2f} "
            f"(95% interval {score['ci'][0]:.2f} to {score['ci'][1]:.2f}{guessing}), in "
            f"{counted(found.subjects, 'subject')}."
            + (f" In cross-validation it was {found.claim['value']:.2f}." if found.claim else ""),
            *details,
        ]
    return "\n".join(fill(spelt(line), 100) for line in lines + cautions if line)
