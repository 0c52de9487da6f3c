"""Whether a cohort's batches can be used, and whether they are confounded with its outcome."""

import numpy as np

from dcltool.data.cohort import Cohort
from dcltool.engine.notes import Notes
from dcltool.engine.samples import Samples, membership
from dcltool.errors import DclError, listing


def confounding(batches: np.ndarray, samples: Samples) -> float:
    """How strongly these codes follow the outcome, from 0 to 1, or 0 if weakly or by luck.

    Of several cohorts, it is the highest within one.
    """
    found = [0.0]
    for code in (codes := np.unique(samples.cohort)):
        rows = np.flatnonzero(samples.cohort == code)
        strength, p = samples.target.take(rows).association(batches[rows], samples.subjects[rows])
        found.append(float(strength) * (p < 0.01 / len(codes)))
    return max(found) * (max(found) >= 0.3)


def check_batches(cohort: Cohort, corrected: bool, notes: Notes) -> None:
    """Refuse batches that cannot be used."""
    if cohort.samples.batch is None:
        if corrected:
            raise DclError("A correction needs a batch column. Name it with --batch.")
        return
    batches, sizes = np.unique(cohort.samples.batch, return_counts=True)
    if (sizes == 1).any():
        raise DclError(
            f"The batch {listing(batches[sizes == 1])} of {cohort.roles.batch!r} has only one "
            "sample. Merge it into a batch that it was measured with, or leave it out with --only."
        )
    check_confounding(cohort, corrected, notes)


def check_confounding(cohort: Cohort, corrected: bool, notes: Notes) -> None:
    """Say if the batches follow the outcome, and refuse to correct if they nearly coincide."""
    samples, name = cohort.samples, cohort.roles.batch
    codes = np.unique(np.asarray(samples.batch), return_inverse=True)[1]
    if not (samples.strata.any() and codes.any()):
        return
    single, target = membership(samples.strata, codes).sum(axis=1) == 1, samples.target
    stratum, strata = target.stratum, target.strata_noun
    # Centring then leaves only a batch's spread, which a model can read its size from.
    if corrected and single[codes].mean() >= 0.9:
        raise DclError(
            f"{'Every' if single.all() else 'Nearly every'} batch of {name!r} holds one {stratum}, "
            f"so correcting for it would erase the difference between the {strata}. Leave out "
            "--correct."
        )
    count = f"{single.sum()} of the {len(single)} batches of {name!r} hold one {stratum} only."
    measure = "Cramér's V" if target.fixed_strata else "correlation ratio"
    if strength := confounding(codes, samples):
        notes.add(
            f"Batch and {target.noun} are confounded ({measure} {strength:.2f}); "
            f"{count} A difference between {strata} may be one between batches."
        )
    elif corrected and single.any():
        notes.add(f"{count} Correcting such a batch removes part of what sets the {strata} apart.")
