"""How a saved model did on new samples whose outcome is known."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data import matrix
from dcltool.data.cohort import READERS
from dcltool.data.known_names import under_model_names
from dcltool.data.record import Record
from dcltool.data.roles import Roles, texts
from dcltool.data.subjects import check_names, named_subject, unnamed_subject
from dcltool.engine.metric import Estimate
from dcltool.engine.samples import Samples
from dcltool.engine.target import Target
from dcltool.errors import counted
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
                "The model did not hold here: it scores far below its own cross-validation. Do not "
                "rely on these predictions, however high their scores."
            )
        chance = bool(np.ptp(self.target.strata)) and not metric.beats(score, score["chance"])
        return "On these samples, the model is not distinguishable from chance." * chance


def score_predictions(
    saved: SavedModel, adata: AnnData, table: pd.DataFrame, subject: str | None
) -> tuple[PredictionScore | None, list[str]]:
    """The score, if the file allows one, and cautions. `table` is that of `predict`."""
    header, own = saved.header, saved.target
    if own.label not in adata.obs:
        return None, []
    roles = Roles(own.label, bins=header["bins"])
    theirs = READERS[own.kind].read(adata.obs, roles)[0]
    target, rows = own.aligned(theirs), matrix.name_order(adata.obs_names)
    rows = rows[(target.known & table[own.prediction].notna().to_numpy())[rows]]
    strangers = counted(count := int((theirs.known & ~target.known).sum()), "sample")
    cautions = [f"The model lacks the {own.noun} of {strangers}, not scored."] * bool(count)
    if not rows.size:
        return None, cautions
    if known := _trained_on(saved, adata, rows):
        cause = f"{known:,} of them trained the model"
        return None, [f"They are not scored, since {cause}. Use evaluate."]

    target, predicted = target.take(rows), own.from_columns(table)[1][rows]
    subjects = _subjects(saved, adata, rows, target, roles.updated({"subject": subject}))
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


def _trained_on(saved: SavedModel, adata: AnnData, rows: np.ndarray) -> int:
    # With symbols, which only add matches, it finds the features however `predict` did.
    position = under_model_names(adata, saved, by_symbol=True).var_names.get_indexer(saved.panel)
    values = np.where(position < 0, np.nan, matrix.dense(adata, rows, position))
    known = int(np.isin(matrix.fingerprints(values), saved.arrays["trained_on"]).sum())
    # Where training samples share their values, a stranger may have them too.
    distinct = len(saved.arrays["trained_on"]) > 0.95 * saved.header["samples"]
    return known if distinct and known > (0 if len(position) > 2 else len(rows) / 10) else 0


def _subjects(
    saved: SavedModel, adata: AnnData, rows: np.ndarray, target: Target, roles: Roles
) -> np.ndarray:
    """By the column named, else the model's, else the file's own, else one that is found."""
    obs, name, each = adata.obs.iloc[rows], roles.subject, np.arange(len(rows))
    if name is None:
        remembered = saved.header.get("subject"), Record.read(adata).roles.subject
        name = next((column for column in remembered if column == "" or column in obs), None)
    if name is None and (name := named_subject(obs, roles)) is None:
        samples = Samples(matrix.dense(adata, rows), target, each, np.zeros_like(each))
        name = unnamed_subject(obs, samples.X, target.strata, roles)
        check_names(obs, samples, replace(roles, subject=name))
    if not name:
        return each
    people = [person.casefold() or row for row, person in enumerate(texts(obs, name))]
    return pd.factorize(np.array(people, dtype=object))[0]
