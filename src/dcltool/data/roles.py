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
from dcltool.errors import DclError, listing, logger, unknown
from dcltool.limits import MAX_HORIZONS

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

COLUMN_ROLES = ("label", "outcome", "time", "event", "subject", "batch", "cohort")
_OF_SAMPLES = ("subject", "batch", "cohort", "only")
Only = Mapping[str, Any] | Sequence[str] | str
Bins = Sequence[float] | str


@dataclass(frozen=True)
class Roles:
    """An empty `subject` says that the user has declined one, so that none is looked for.

    Of `label`, `outcome` and `time`, at most one is set. `event_values` mean that it happened.
    """

    label: str | None = None
    subject: str | None = None
    batch: str | None = None
    positive: str | None = None
    only: dict[str, list[str]] = field(default_factory=dict)
    bins: list[float] = field(default_factory=list)
    cut: float | None = None
    cohort: str | None = None
    outcome: str | None = None
    time: str | None = None
    event: str | None = None
    event_values: list[str] = field(default_factory=list)
    horizons: list[float] = field(default_factory=list)

    @property
    def target(self) -> type[Target]:
        """The kind of outcome that these roles name."""
        return TARGETS["survival" if self.time else "continuous" if self.outcome else "classes"]

    @property
    def predicted(self) -> str | None:
        """The column of the classes, the number or the times."""
        return self.label or self.outcome or self.time

    @property
    def outcome_columns(self) -> list[str]:
        return [name for name in (self.predicted, self.event) if name]

    @classmethod
    def of_model(cls, header: Mapping[str, Any]) -> Self:
        """Those with which to read a saved model's outcome from another file."""
        role = {"continuous": "outcome", "survival": "time"}.get(header.get("target", ""), "label")
        own = {k: header[k] for k in ("bins", "event", "event_values", "horizons") if k in header}
        return cls(**{role: header["label"]}, **own)

    def _retargeted(self, options: Mapping[str, Any]) -> Self:
        """A new outcome drops all that described the old one."""
        given = {k: options[k] for k in ("label", "outcome", "time") if options.get(k) is not None}
        if len(given) > 1:
            first, second, *_ = given
            raise DclError(f"--{first} and --{second} each say what to predict. Give one of them.")
        roles = self
        if any(getattr(self, role) != name for role, name in given.items()):
            if self.predicted is not None:
                noun, name = "label" if "label" in given else "outcome", max(given.values())
                logger.info("The %s is now %r; it was %r.", noun, name, self.predicted)
            roles = type(self)(**given, **{k: getattr(self, k) for k in _OF_SAMPLES})
        if (event := options.get("event")) is not None:
            name, _, values = event.partition("=")
            listed = [as_text(value) for value in values.split(",") if value.strip()]
            if listed or name != roles.event:
                roles = replace(roles, event=name, event_values=listed)
        if (horizons := options.get("horizons")) is not None:
            roles = replace(roles, horizons=_parse_horizons(horizons))
        if bool(roles.time) != bool(roles.event):
            raise DclError(
                "Survival takes two columns: --time, for the time to the event or the last "
                "contact, and --event, for whether it happened. Give both."
            )
        if roles.horizons and not roles.time:
            raise DclError("--horizons are times of a survival analysis. Add --time and --event.")
        return roles

    def updated(self, options: Mapping[str, Any]) -> Self:
        """Lay given roles over remembered ones. `none` forgets any but what is predicted."""
        subject, batch, cohort, only = map(options.get, _OF_SAMPLES)
        positive, bins, cut = map(options.get, ("positive", "bins", "cut"))
        for role in (
            role for role in COLUMN_ROLES if not isinstance(options.get(role), str | None)
        ):
            raise DclError(f"--{role} takes the name of a column of obs.")
        roles = self._retargeted(options)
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


def _parse_horizons(horizons: Bins | float) -> list[float]:
    if isinstance(horizons, str) and horizons == "none":
        return []
    listed = horizons.split(",") if isinstance(horizons, str) else np.ravel(horizons)
    times = np.unique(pd.to_numeric(listed, errors="coerce")).astype(float)
    if not (0 < len(times) <= MAX_HORIZONS and np.isfinite(times).all() and times[0] > 0):
        raise DclError(
            f"--horizons takes up to {MAX_HORIZONS} times above 0, in the units of the time "
            f"column, such as 1,3,5, not {horizons!r}."
        )
    return times.tolist()


def as_text(value: object) -> str:
    # Integer codes become floats as soon as one of them is missing.
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def column(obs: pd.DataFrame, name: str) -> pd.Series:
    if name not in obs.columns:
        if len(each := [key for key in obs if str(key).partition(":")[2] == name]) > 1:
            raise DclError(
                f"The modalities disagree on the column {name!r} for some samples. Correct that, "
                f"or name one modality's own: {listing(each)}."
            )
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
