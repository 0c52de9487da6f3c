"""A file of several cohorts: which can be learned from together, and which is set aside."""

from collections.abc import Sequence

import numpy as np
from anndata import AnnData
from natsort import natsorted

from dcltool.data.cohort import Cohort
from dcltool.data.roles import Roles, as_text, texts
from dcltool.engine.cohorts import linked, mixed
from dcltool.engine.notes import Notes
from dcltool.engine.recipe import Recipe
from dcltool.engine.samples import membership
from dcltool.errors import DclError, and_list, counted, listing, unknown

_FEWEST = 3


def set_aside(adata: AnnData, roles: Roles, names: Sequence[str]) -> tuple[AnnData, AnnData]:
    """The file without the cohorts of these names, and with them alone."""
    if roles.cohort is None:
        raise DclError("--test-cohort needs the column of cohorts. Name it with --cohort.")
    values, names = texts(adata.obs, roles.cohort), [as_text(name) for name in names]
    for name in (name for name in names if name not in values):
        raise unknown("cohort", name, natsorted(set(values) - {""}))
    if (aside := np.isin(values, names)).all():
        raise DclError("--test-cohort leaves no cohort to train on. Name fewer, or leave it out.")
    return adata[~aside], adata[aside]


def check_cohorts(cohort: Cohort, recipe: Recipe, notes: Notes) -> None:
    """Refuse cohorts that cannot be put on one scale."""
    samples, name, names = cohort.samples, cohort.roles.cohort, np.array(cohort.cohort_names)
    if name is None:
        return
    if recipe.correction is not None:
        raise DclError(
            "--cohort puts each cohort on one scale, and cannot follow a batch correction. Run "
            "preprocess again without --correct, or use --cohort none."
        )
    if (small := names[membership(samples.cohort, samples.subjects).sum(axis=0) < _FEWEST]).size:
        raise DclError(
            f"The cohort {listing(small)} of {name!r} has fewer than {_FEWEST} subjects, too few "
            "to learn its scale from. Merge it into a cohort that it was measured with, or leave "
            "it out with --only."
        )
    if shared := int((membership(samples.cohort, samples.subjects).sum(axis=1) > 1).sum()):
        notes.add(
            f"There are samples in several cohorts from {counted(shared, 'subject')}. They are "
            "left out of training wherever one of their cohorts is held out. If the cohorts only "
            "reuse the same codes for different people, give each person a code of their own."
        )
    if samples.outcome is None or not samples.strata.any():
        return
    check_comparable(cohort)
    if (
        samples.target.fixed_strata
        and (single := names[~mixed(samples.cohort, samples.strata)]).size
    ):
        notes.add(
            f"There is only one {samples.target.stratum} in {and_list(single.tolist())}. Such a "
            f"cohort cannot show how the {samples.target.strata_noun} differ, so it has no part in "
            "the mean scores."
        )


def check_comparable(cohort: Cohort) -> None:
    """Refuse strata that differ only as their cohorts do."""
    samples, target = cohort.samples, cohort.samples.target
    if not target.fixed_strata:
        own = (target.take(np.flatnonzero(samples.cohort == c)) for c in np.unique(samples.cohort))
        if not any(each.scorable for each in own):
            raise DclError(
                f"Cohort and outcome are confounded: {target.label!r} does not differ within any "
                "cohort, so its effect cannot be told from that of the cohorts."
            )
    elif not linked(samples.cohort, samples.strata, len(target.strata_names)):
        held = membership(samples.strata, samples.cohort)[:4]
        which = (
            f"{name} has {listing(np.array(target.strata_names)[own])}"
            for name, own in zip(cohort.cohort_names, held, strict=False)
        )
        raise DclError(
            f"Cohort and {target.noun} are confounded: {'; '.join(which)}. A difference between "
            f"those {target.strata_noun} cannot be told from one between the cohorts. Each "
            f"{target.stratum} must be measured together with another, in at least one cohort."
        )
