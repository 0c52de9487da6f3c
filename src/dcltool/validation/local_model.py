"""A saved model, calibrated to the samples of another laboratory."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from anndata import AnnData

from dcltool.data import matrix
from dcltool.data.classes.local import basis_of, control_class, local_classes, stated_mix
from dcltool.data.known_names import advised, own_names, under_model_names
from dcltool.data.new_people import cohort_column, panel_digests, subjects_of, trained_on
from dcltool.data.new_samples import new_samples
from dcltool.data.ordered.local import local_roles
from dcltool.data.outcomes import checked_outcome
from dcltool.data.roles import Roles, kept_by, texts
from dcltool.engine import portable
from dcltool.engine.classes.target import Classes
from dcltool.engine.notes import Notes
from dcltool.engine.ordered.target import Ordered
from dcltool.engine.profile import Profile
from dcltool.engine.reliance import UNCALLED, Reliance, gap_rates, unseen
from dcltool.engine.samples import Samples, mix_of
from dcltool.engine.target import Target
from dcltool.errors import DclError, counted, listing
from dcltool.io.saved_model import SavedModel
from dcltool.preprocessing.calibration import FEWEST, calibrated, unmeasured
from dcltool.validation.recalibration import adapted, in_turn

_CHECK = "local_samples"


@dataclass(frozen=True)
class _Local:
    """The `samples` to calibrate on, which have an outcome if the `basis` is their label.

    `names` are the model's features as the laboratory calls them.
    """

    basis: str
    samples: Samples
    mix: np.ndarray
    digests: np.ndarray
    names: list[str]


def local_model(
    saved: SavedModel, adata: AnnData, options: Mapping[str, Any], notes: Notes
) -> SavedModel:
    profile, reliance = _profile(saved), saved.reliance()
    local = _local(saved, reliance, profile, adata, options, notes)
    new, header = local.samples, dict(saved.header)
    if new.outcome:
        fitted = adapted(reliance.fitted, profile, new, new.target.y, "thresholds" in saved.arrays)
    else:
        fitted = calibrated(
            reliance.fitted, profile, new.X, new.subjects, local.mix, "thresholds" in saved.arrays
        )

    if reliance.fitted.libraries.keys() - fitted.libraries.keys():
        notes.add(
            "The model was fitted on read counts, and the local values are logged or lack most "
            "genes. They are not corrected for sequencing depth, so they must be comparable "
            "between samples as they are."
        )

    panel, shares = saved.arrays["panel"], reliance.gap_share.copy()
    shares[panel] = np.maximum(shares[panel], unseen(new.X[:, panel]).mean(axis=0))
    most = np.maximum(saved.arrays["most_missing"], gap_rates(new.X[:, saved.needed]).max())
    arrays = saved.arrays | portable.to_arrays(fitted, None)
    arrays |= {"gap_share": shares, "most_missing": np.asarray(most)}
    arrays["calibrated_on"] = np.unique(local.digests[: 0 if local.basis == "mix" else None])

    found: dict[str, Any] = {
        "basis": local.basis,
        "samples": len(new.X),
        "subjects": int(new.subjects.max()) + 1,
        "mix": dict(zip(saved.classes, local.mix.tolist(), strict=False)),
        "log": fitted.preprocessor.describe_log(),
        "not_measured": np.array(local.names, dtype=object)[panel[fitted.ignored]].tolist(),
    }
    header |= header.get("once_calibrated", {})
    failed = [check for check in header.get("failed_checks", ()) if check["name"] != _CHECK]
    if local.basis == "label":
        found |= _local_score(saved, reliance, profile, local)
    if (score := found.get((metric := saved.target.primary).name)) and not metric.beats(
        score, score["chance"]
    ):
        failed.append({"name": _CHECK, "text": _failure(saved, score)})
    header |= {"calibration": found, "failed_checks": failed, "features": local.names}
    if local.names != saved.header["features"]:
        header.setdefault("symbols", saved.panel)
    return SavedModel(json.loads(json.dumps(header)), arrays)


def _failure(saved: SavedModel, score: dict[str, Any]) -> str:
    target, said = saved.target, saved.target.phrases["check"].format(**score)
    if not target.fixed_strata:
        said = f"its {target.primary.label} is {score['value']:z.2f}"
    elif target.primary.falls_short(score, score["chance"]):
        return (
            f"On the local samples, the model does worse than guessing: {said}. Check whether "
            "their classes are coded the other way round."
        )
    return f"On the local samples, the model is not distinguishable from chance: {said}."


def _profile(saved: SavedModel) -> Profile:
    if saved.recipe.correction is not None:
        raise DclError(
            "This model centres each new batch on its own samples, which calibration replaces. "
            "Fit it again without --correct. If the batches are sites or studies, use --cohort."
        )
    if not saved.panel:
        raise DclError("This model has no measured feature, so there is nothing to calibrate.")
    if (profile := Profile.stored(saved.arrays)) is None:
        raise DclError(
            "This model is from an earlier dcltool, which did not keep the means of the training "
            "classes. Run discover or fit again, and calibrate the new model."
        )
    return profile


def _local(
    saved: SavedModel,
    reliance: Reliance,
    profile: Profile,
    adata: AnnData,
    options: Mapping[str, Any],
    notes: Notes,
) -> _Local:
    model, roles = saved.target, Roles().updated({k: options[k] for k in ("subject", "only")})
    basis, named = _basis(saved, options)
    matrix.check_matrix(adata)
    by_name = matrix.name_order(adata.obs_names)
    adata = adata[by_name[kept_by(adata.obs, roles.only, strict=True)[by_name]]]
    _check_one_site(saved, adata)
    target = None
    if basis == "label":
        assert named is not None
        target = _local_outcome(saved, adata, named)
        if unlabelled := int((~target.known).sum()):
            notes.add(
                f"Left out {counted(unlabelled, 'sample')} with no "
                f"{'label' if named.label else 'outcome'}."
            )
        adata, target = adata[target.known], target.take(np.flatnonzero(target.known))
    _check_enough(adata.n_obs)
    rows = np.arange(adata.n_obs)
    roles = replace(named, subject=roles.subject) if named else roles
    subjects, outlook = subjects_of(saved, adata, rows, target, roles), reliance.fitted.outlook

    def mix_in(target: Target | None, subjects: np.ndarray) -> np.ndarray:
        if not isinstance(model, Classes):
            return outlook.local_mix(target.y, subjects) if target else outlook.mix_
        if target:
            return mix_of(target.y, subjects, len(model.names))
        if basis == "mix":
            return stated_mix(model, options["mix"])
        guessed = saved.header.get("positive_guessed", False)
        return np.eye(len(model.names))[control_class(model, adata, guessed)]

    mix = mix_in(target, subjects)
    stand_in = under_model_names(adata, saved, options["by_symbol"])
    new = new_samples(saved, reliance, stand_in)
    failed = unmeasured(reliance.fitted, profile, new.X, subjects, mix)
    np.asarray(new.absent)[0, saved.arrays["panel"]] = failed
    with advised(stand_in):
        uncalled = reliance.short_of_panel(
            new, options["max_absent"], "The file", Notes(quiet=True)
        )
    if uncalled.any():
        notes.add(f"Left out {counted(int(uncalled.sum()), 'sample')} {UNCALLED}.")
    new = replace(new, outcome=target, subjects=subjects).take(rows := rows[~uncalled])
    new = replace(new, subjects=np.unique(new.subjects, return_inverse=True)[1])
    _check_enough(len(set(new.subjects)))
    mix = mix_in(new.outcome, new.subjects)
    names = own_names(stand_in, saved.header["features"])
    return _Local(basis, new, mix, panel_digests(saved, adata, rows), names)


def _basis(saved: SavedModel, options: Mapping[str, Any]) -> tuple[str, Roles | None]:
    """`label`, `controls` or `mix`, and for the first the roles that name the local outcome."""
    if not isinstance(model := saved.target, Classes):
        return "label" if (named := local_roles(saved, options)) else "mix", named
    for name in (name for name in ("outcome", "time", "event") if options[name]):
        raise DclError(f"This model predicts classes. Use --label in place of --{name}.")
    return basis_of(options, model), Roles(options["label"]) if options["label"] else None


def _local_outcome(saved: SavedModel, adata: AnnData, roles: Roles) -> Target:
    if isinstance(model := saved.target, Classes):
        return local_classes(model, adata.obs, str(roles.label))
    target = checked_outcome(adata, roles)
    assert isinstance(target, Ordered)
    if why := target.take(np.flatnonzero(target.known)).other_units(saved.header["typical"]):
        raise DclError(f"{why} Convert them. If the patients do differ that much, fit a new model.")
    return target


def _check_enough(subjects: int) -> None:
    if subjects < FEWEST:
        raise DclError(
            f"There {'is' if subjects == 1 else 'are'} {counted(subjects, 'subject')} to calibrate "
            f"on, and it takes at least {FEWEST}. With fewer, chance would decide the result. "
            "Measure more: 20 do well."
        )


def _check_one_site(saved: SavedModel, adata: AnnData) -> None:
    if (name := cohort_column(saved, adata)) and len(
        sites := sorted({*texts(adata.obs, name)} - {""})
    ) > 1:
        raise DclError(
            f"The column {name!r} holds the cohorts {listing(sites)}, and a model is calibrated "
            f"to one. Choose it, for example with --only {shlex.quote(f'{name}={sites[0]}')}."
        )


def _local_score(
    saved: SavedModel, reliance: Reliance, profile: Profile, local: _Local
) -> dict[str, Any]:
    """The score of labelled samples, each calibrated on the others, or why they are `unscored`."""
    new, seed = local.samples, saved.header["seed"]
    if not new.target.scorable:
        return {
            "unscored": "are all of one class" if saved.classes else "all have the same outcome"
        }
    if trained_on(saved, local.digests):
        return {"unscored": "include some that trained the model"}
    if np.isnan(
        predicted := in_turn(reliance.fitted, profile, new, new.target.y, seed)[:, 0]
    ).any():
        return {"unscored": "are too few"}
    held_out = new.target.held_out(new.subjects, seed, predicted[None])
    return {new.target.primary.name: new.target.primary.against_chance(held_out)}
