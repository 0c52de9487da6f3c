"""What is known of the classes of a laboratory's own samples: labels, controls or a mix."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from dcltool.data.classes import labels
from dcltool.data.classes.positive import only_control
from dcltool.data.roles import Roles, as_text, texts
from dcltool.engine.classes.target import Classes
from dcltool.errors import DclError, listing, unknown


def basis_of(options: Mapping[str, Any], model: Classes) -> str:
    """The one of `label`, `controls` and `mix` that was given."""
    given = [name for name in ("label", "controls", "mix") if options[name]]
    if len(given) > 1:
        raise DclError(f"--{given[0]} and --{given[1]} each say what the samples are. Give one.")
    if not given:
        raise DclError(
            "Say what the local samples are, since a guess at their classes would move the "
            "cut-off. If their classes are known, name the column with --label. If all are "
            f"controls, add --controls. Otherwise give the share of each of {listing(model.names)} "
            "with --mix."
        )
    return given[0]


def local_classes(model: Classes, obs: pd.DataFrame, label: str) -> Classes:
    """In the model's codes, with -1 for a sample that has no label."""
    theirs, _ = labels.read(obs, Roles(label, bins=model.bins))
    present = [theirs.names[c] for c in np.unique(theirs.y[theirs.known])]
    if new := [name for name in present if name not in model.names]:
        raise DclError(
            f"The class {listing(new)} of {label!r} is not among the model's, "
            f"{listing(model.names)}. Rename it, or leave it out with --only."
        )
    return replace(model.aligned(theirs), label=label)


def control_class(model: Classes, adata: AnnData, guessed: bool) -> int:
    """Refuse a file whose own labels show that some samples are none."""
    control = only_control(model.names) if model.positive is None else 1 - model.positive
    if control is None or guessed:
        raise DclError(
            f"The names {listing(model.names)} do not tell which class is the controls. Say so in "
            f"place of --controls, for example with --mix {shlex.quote(f'{model.names[0]}=1')}."
        )
    name = model.names[control]
    known = set(texts(adata.obs, model.label)) if model.label in adata.obs else set()
    if others := sorted(known & {*model.names} - {name}):
        raise DclError(
            f"--controls says that every sample is {name!r}, but the column {model.label!r} also "
            f"holds {listing(others)}. Add --only {shlex.quote(f'{model.label}={name}')}, or use "
            f"--label {shlex.quote(model.label)} in place of --controls."
        )
    return control


def stated_mix(model: Classes, given: Mapping[str, Any] | Sequence[str] | str) -> np.ndarray:
    """The shares of the classes. The last one follows from the others.

    >>> model = Classes(np.empty(0), "label", ["AD", "control"])
    >>> stated_mix(model, ["AD=25%"]).tolist()
    [0.25, 0.75]
    """
    rules = [given] if isinstance(given, str) else given
    pairs = rules.items() if isinstance(rules, Mapping) else (r.rpartition("=")[::2] for r in rules)
    shares = np.full(len(model.names), np.nan)
    for name, text in ((as_text(name), as_text(share)) for name, share in pairs):
        share = pd.to_numeric(text.removesuffix("%").replace(",", "."), errors="coerce")
        share /= 100 if text.endswith("%") else 1
        if not (name and 0 <= share <= 1):
            example = shlex.quote(f"{model.names[0]}=0.3")
            raise DclError(
                f"--mix takes one class and its share from 0 to 1, such as {example}, not "
                f"{f'{name}={text}'.lstrip('=')!r}. Repeat it for each class."
            )
        if name not in model.names:
            raise unknown("class", name, model.names)
        if not np.isnan(shares[code := model.names.index(name)]):
            raise DclError(f"--mix gives the class {name!r} twice. Give each class one share.")
        shares[code] = share
    lacking, total = np.isnan(shares), np.nansum(shares)
    if lacking.sum() == 1 and total <= 1:
        return np.where(lacking, 1 - total, shares)
    if abs(total - 1) > 0.02:
        raise DclError(
            f"The shares of --mix add up to {total:g}, not 1. Give one for each of "
            f"{listing(model.names)}."
        )
    return np.nan_to_num(shares) / total
