"""Whose the samples of a new file are, and whether a model has met them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data import matrix
from dcltool.data.known_names import under_model_names
from dcltool.data.record import Record
from dcltool.data.roles import Roles, texts
from dcltool.data.subjects import check_names, named_subject, unnamed_subject
from dcltool.engine.samples import Samples
from dcltool.engine.target import Target
from dcltool.io.saved_model import SavedModel


def cohort_column(saved: SavedModel, adata: AnnData) -> str | None:
    """The file's column of cohorts: the one that the model had, or else its own."""
    names = saved.header.get("cohort"), Record.read(adata).roles.cohort
    return next((name for name in names if name and name in adata.obs), None)


def panel_digests(saved: SavedModel, adata: AnnData, rows: np.ndarray) -> np.ndarray:
    """A fingerprint of each sample's values for the model's panel."""
    # With symbols, which only add matches, it finds the features however `predict` did.
    position = under_model_names(adata, saved, by_symbol=True).var_names.get_indexer(saved.panel)
    values = np.where(position < 0, np.nan, matrix.dense(adata, rows, position))
    return np.asarray(matrix.fingerprints(values))


def trained_on(saved: SavedModel, digests: np.ndarray) -> int:
    """How many of the samples with these digests surely trained the model."""
    known = int(np.isin(digests, saved.arrays["trained_on"]).sum())
    # Where training samples share their values, a stranger may have them too.
    distinct = len(saved.arrays["trained_on"]) > 0.95 * saved.header["samples"]
    return known if distinct and known > (0 if len(saved.panel) > 2 else len(digests) / 10) else 0


def subjects_of(
    saved: SavedModel, adata: AnnData, rows: np.ndarray, target: Target | None, roles: Roles
) -> np.ndarray:
    """By the column named, else the model's, else the file's own, else one that is found."""
    obs, name, each = adata.obs.iloc[rows], roles.subject, np.arange(len(rows))
    if name is None:
        remembered = saved.header.get("subject"), Record.read(adata).roles.subject
        name = next((column for column in remembered if column == "" or column in obs), None)
    if name is None and (name := named_subject(obs, roles)) is None and target:
        samples = Samples(matrix.dense(adata, rows), target, each, np.zeros_like(each))
        name = unnamed_subject(obs, samples.X, target.strata, roles)
        check_names(obs, samples, replace(roles, subject=name))
    if not name:
        return each
    people = [person.casefold() or row for row, person in enumerate(texts(obs, name))]
    return pd.factorize(np.array(people, dtype=object))[0]
