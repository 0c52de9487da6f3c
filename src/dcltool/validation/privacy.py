"""Whether a patient's values could be read back from a saved model."""

import numpy as np
import pandas as pd
from scipy.linalg import orth

from dcltool.engine.recipe import Recipe
from dcltool.engine.samples import Samples
from dcltool.errors import DclError
from dcltool.preprocessing.covariates import encode, learn_encoding


def check_private(recipe: Recipe, samples: Samples) -> None:
    for step in recipe.steps:
        if step.declaration.keeps_samples and step.kind != "selector":
            cause = f"The {step.kind} {step.method} keeps every training sample's values"
            raise _refusal(cause, f"another {step.kind}")
    if recipe.correction is None:
        return
    if _one_subjects_batch(samples):
        cause = "A batch in which one subject alone was measured keeps that subject's mean values"
        raise _refusal(cause, "a recipe without --correct")
    if recipe.covariates and _singled_out(samples, recipe.covariates):
        cause = "Covariates that set one subject apart from all others keep that subject's values"
        raise _refusal(cause, "covariates whose every level several subjects share")


def _refusal(cause: str, other: str) -> DclError:
    return DclError(
        f"{cause} in the model file, for anyone who gets it to read. Use {other} or, if you "
        "will guard the model as you do the data, add --allow-patient-data."
    )


def _one_subjects_batch(samples: Samples) -> bool:
    """Whether over a quarter of a batch's means are of one and the same subject."""
    for rows in pd.Series(samples.subjects).groupby(samples.batch).indices.values():
        seen = pd.DataFrame(~np.isnan(samples.X[rows])).groupby(samples.subjects[rows]).any()
        witnesses = seen.sum().to_numpy()
        if seen.loc[:, witnesses == 1].sum(axis=1).max() > np.count_nonzero(witnesses) / 4:
            return True
    return False


def _singled_out(samples: Samples, names: tuple[str, ...]) -> bool:
    """A subject with a leverage of 1 is fitted exactly by the batches and covariates."""
    assert samples.covariates is not None
    terms = pd.DataFrame(encode(samples.covariates, learn_encoding(samples.covariates, names)))
    by_batch = terms.groupby(samples.batch)
    basis = pd.DataFrame(orth(terms - by_batch.transform("mean")))
    of_terms = (basis.groupby(samples.subjects).sum() ** 2).sum(axis=1)
    cells = terms.groupby([samples.subjects, samples.batch]).size()
    of_batches = (cells**2).div(by_batch.size(), level=1).groupby(level=0).sum()
    return bool(((of_terms + of_batches) / np.bincount(samples.subjects) > 0.99).any())
