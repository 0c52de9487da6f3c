"""Which column of `obs` plays which part, and which samples take part."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from natsort import natsorted

from dcltool.engine.target import Target
from dcltool.engine.targets import TARGETS
from dcltool.errors import DclError, logger, unknown

# Matched against the words of a column's name.
BATCH_NAME = re.compile(
    r"\b(batch|plate|run|plex|(tmt ?)?set|site|cent(er|re)|hospital|cohort|study|date|scanner|"
    r"instrument|injection|slide|chip|lot|platform|source file|box|rack|freezer|collection|"
    r"acquisition)(e?s|id|\d+)?\b"
    # Before any other word, this names a laboratory value.
    r"|\blabs?( ?(id|no|nr|number|code|name))?$"
)
# What pandas makes of a missing value when a column is turned into text.
_NOT_A_VALUE = ("nan", "<NA>")

Only = Mapping[str, Any] | Sequence[str] | str
Bins = Sequence[float] | str


@dataclass(frozen=True)
class Roles:
    """An empty `subject` says that the user has declined one, so that none is looked for."""

    label: str | None = None
    subject: str | None = None
    batch: str | None = None
    positive: str | None = None
    only: dict[str, list[str]] = field(default_factory=dict)
    bins: list[float] = field(default_factory=list)
    cut: float | None = None
    cohort: str | None = None

    @property
    def target(self) -> type[Target]:
        """The kind of outcome that these roles name."""
        return TARGETS["classes"]

    def updated(self, options: Mapping[str, Any]) -> Self:
        """Lay given roles over remembered ones. `none` forgets any but `label` and `positive`."""
        label, subject, batch, positive, only, bins, cut, cohort = map(options.get, vars(self))
        if not all(isinstance(name, str | None) for name in (label, subject, batch, cohort)):
            raise DclError(
                "--label, --subject, --batch and --cohort each take the name of a column of obs."
            )
        roles = self
        if label is not None and label != self.label:
            if self.label is not None:
                logger.info("The label is now %r; it was %r.", label, self.label)
            roles = replace(roles, label=label, positive=None, bins=[], cut=None)
        if bins is not None and (edges := _parse_bins(bins)) != roles.bins:
            roles = replace(roles, bins=edges, positive=None, cut=None)
        if only is not None and (kept := _parse_only(only)) != roles.only:
            same_classes = kept.get(roles.label or "") == roles.only.get(roles.label or "")
            roles = replace(roles, only=kept, positive=roles.positive if same_classes else None)
        if cut is not None:
            edge = None if cut == "none" else float(pd.to_numeric(cut, errors="coerce"))
            if edge is not None and edge not in roles.bins[1:-1]:
                inner = ", ".join(map(as_text, roles.bins[1:-1])) or "there are none"
                raise DclError(f"--cut must be one of the inner edges of --bins: {inner}.")
            roles = replace(roles, cut=edge)
        if subject is not None:
            roles = replace(roles, subject="" if subject == "none" else subject)
        if batch is not None:
            roles = replace(roles, batch=None if batch == "none" else batch)
        if cohort is not None:
            roles = replace(roles, cohort=None if cohort == "none" else cohort)
        return roles if positive is None else replace(roles, positive=as_text(positive))


def _parse_only(only: Only) -> dict[str, list[str]]:
    if isinstance(only, Mapping):
        return {name: [as_text(v) for v in np.ravel(values)] for name, values in only.items()}
    parsed: dict[str, list[str]] = {}
    for rule in [only] if isinstance(only, str) else only:
        name, equals, values = rule.partition("=")
        if equals:
            parsed.setdefault(name.strip(), []).extend(map(as_text, values.split(",")))
        elif rule != "none":
            raise DclError(f"--only takes COLUMN=VALUE or COLUMN=VALUE1,VALUE2, not {rule!r}.")
    return parsed


def _parse_bins(bins: Bins) -> list[float]:
    if isinstance(bins, str) and bins == "none":
        return []
    try:
        edges = [float(edge) for edge in (bins.split(",") if isinstance(bins, str) else bins)]
    except ValueError:
        edges = []
    rising = all(low < high for low, high in pairwise(edges))
    if len(edges) < 3 or not rising or not all(map(math.isfinite, edges)):
        raise DclError(f"--bins takes three or more rising numbers, such as 0,8,16, not {bins!r}.")
    return edges


def as_text(value: object) -> str:
    # Integer codes become floats as soon as one of them is missing.
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def column(obs: pd.DataFrame, name: str) -> pd.Series:
    if name not in obs.columns:
        raise unknown("column", name, obs.columns)
    if list(obs.columns).count(name) > 1:
        raise DclError(f"There are several columns named {name!r}. Rename all but one.")
    return obs[name]


def readable_columns(obs: pd.DataFrame) -> pd.Index:
    """The names that `column` takes: it refuses one that several columns share."""
    return obs.columns[~obs.columns.duplicated(keep=False)]


def texts(obs: pd.DataFrame, name: str) -> np.ndarray:
    """A column as text without surrounding spaces. A missing value is the empty text."""
    # Through numpy, a single-precision 0.1 still reads 0.1.
    cells, places = column(obs, name).to_numpy(), np.arange(len(obs))
    if cells.dtype.kind in "biuf":
        cells, places = np.unique(cells, return_inverse=True)
    values = ["" if pd.isna(value) else as_text(value) for value in cells]
    return np.array(["" if value in _NOT_A_VALUE else value for value in values], object)[places]


def check_spelling(values: np.ndarray, name: str) -> None:
    seen: dict[str, str] = {}
    for value in dict.fromkeys(values):
        if (twin := seen.setdefault(value.casefold(), value)) != value:
            raise DclError(
                f"The column {name!r} holds both {twin!r} and {value!r}. Spell them alike if they "
                "are the same, or give one another name if not."
            )


def kept_by(obs: pd.DataFrame, only: Mapping[str, list[str]], strict: bool) -> np.ndarray:
    """Mask of the samples that pass `--only`. If `strict`, each value must occur."""
    kept = np.ones(len(obs), dtype=bool)
    for name, wanted in only.items():
        values = texts(obs, name)
        known = set(values) - {""}
        check_spelling(values, name)
        # A value may itself hold commas, at which the option was split.
        if whole := [v for v in known if [*map(as_text, v.split(","))] == wanted]:
            wanted = whole
        if strict and (absent := [value for value in wanted if value not in known]):
            raise unknown(f"value of {name!r}:", absent[0], natsorted(known))
        kept &= np.isin(values, wanted)
    return kept
