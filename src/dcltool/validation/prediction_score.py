"""How a saved model did on new samples whose outcome is known."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data import matrix
from dcltool.data.new_people import panel_digests, subjects_of, trained_on
from dcltool.data.outcomes import READERS
from dcltool.data.record import Record
from dcltool.data.roles import Roles
from dcltool.engine.metric import Estimate
from dcltool.engine.target import Target
from dcltool.errors import DclError, counted
from dcltool.io.saved_model import SavedModel


@dataclass(frozen=True)
class PredictionScore:
    """The primary metric of `predicted`, beside the model's own `claim`, if it makes one."""

    target: Target
    predicted: np.ndarray
    subjects: int
    score: Estimate
    claim: Estimate | None

    @property
    def verdict(self) -> str:
        metric, score = self.target.primary, self.score
        if self.claim and metric.falls_short(score, self.claim["value"]):
            return (
                "The model did not hold here: it scores far below its own validation. Do not "
                "rely on these predictions, however high their scores. `dcltool calibrate` with "
                + (
                    "--label shows whether only the cut-off has moved."
                    if self.target.fixed_strata
                    else "their outcomes shows whether only the level has moved."
                )
            )
        chance = self.target.scorable and not metric.beats(score, score["chance"])
        return "On these samples, the model is not distinguishable from chance." * chance


def score_predictions(
    saved: SavedModel, adata: AnnData, table: pd.DataFrame, subject: str | None
) -> tuple[PredictionScore | None, list[str]]:
    """The score, if the file allows one, and cautions. `table` is that of `predict`."""
    header, own = saved.header, saved.target
    roles = Roles.of_model(header)
    if not all(name in adata.obs for name in roles.outcome_columns):
        return None, []
    if (remembered := Record.read(adata).roles).event == roles.event and remembered.event_values:
        roles = replace(roles, event_values=remembered.event_values)
    try:
        theirs = READERS[own.kind].read(adata.obs, roles)[0]
    except DclError as error:
        how = " Give that to dcltool import, with --time, and predict on the result."
        raise DclError(f"{error}{how * ('--event' in str(error))}") from error
    target, rows = own.aligned(theirs), matrix.name_order(adata.obs_names)
    rows = rows[(target.known & table[own.prediction].notna().to_numpy())[rows]]
    strangers = counted(count := int((theirs.known & ~target.known).sum()), "sample")
    cautions = [f"The model lacks the {own.noun} of {strangers}, not scored."] * bool(count)
    if not rows.size:
        return None, cautions
    if known := trained_on(saved, digests := panel_digests(saved, adata, rows)):
        cause = f"{known:,} of them trained the model"
        return None, [f"They are not scored, since {cause}. Use evaluate."]

    subjects = subjects_of(
        saved, adata, rows, target.take(rows), roles.updated({"subject": subject})
    )
    if (
        met := np.isin(subjects, subjects[np.isin(digests, saved.arrays.get("calibrated_on", []))])
    ).any():
        used = counted(int(met.sum()), "sample")
        cautions.append(
            f"The check against the labels leaves out {used}, from the people whose {own.noun} "
            "was used to calibrate the model."
        )
        if not (rows := rows[~met]).size:
            return None, cautions
        subjects = pd.factorize(subjects[~met])[0]
    target, predicted = target.take(rows), own.from_columns(table)[1][rows]
    if not (target.scorable or target.fixed_strata):
        return None, cautions
    held_out = target.held_out(subjects, header["seed"], predicted[None])
    column, people = header.get("subject"), int(subjects.max()) + 1
    if column and column not in adata.obs and subject is None and people == len(rows):
        cautions.append(
            f"The file has no column {column!r}, so each sample counts as a person. If anyone gave "
            "several, the interval is too narrow: name their column with --subject."
        )
    cautions.append(
        "The score holds only if none of these people trained the model, which a model file cannot "
        "tell for sure. evaluate checks it, if it gets them with --test."
    )
    claim = saved.claim and target.claim(saved.claim)
    score = target.primary.against_chance(held_out)
    return PredictionScore(target, predicted, people, score, claim), cautions
