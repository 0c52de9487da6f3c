"""Reads each sample's time and event. Events that are read the wrong way round reverse every
result and look as good, so only a column that can have one meaning is taken without asking."""

import re
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData
from natsort import natsorted

from dcltool.data.ordered.numbers import check_codes, column_of_numbers, known_texts
from dcltool.data.roles import Roles
from dcltool.engine.survival.curves import survival_y
from dcltool.engine.survival.target import Survival
from dcltool.errors import DclError, counted, listing, unknown
from dcltool.io.vocabulary import words
from dcltool.preprocessing.covariates import numbers

_ANSWERS = {"1": True, "true": True, "yes": True, "y": True}
_ANSWERS |= {"0": False, "false": False, "no": False, "n": False}
# These say it themselves. cBioPortal puts the code first, as in 1:DECEASED.
_EVENT = re.compile(
    r"(1 )?(event|dead|deceased|died|death|relapsed?|recurred|recurrence|progressed|progression|"
    r"recurred progressed)"
)
_NONE = re.compile(
    r"(0 )?(censored|alive|living|no (event|relapse|recurrence|progression)|(disease|event|"
    r"relapse) ?free)"
)
# In a column with such a name, yes may mean that the event did not happen.
_REVERSED = re.compile(
    r"\b(cens\w*|cnsr|alive|living|survived|surviving|survivors?|free|no|non|not|without|ned|"
    r"ongoing|active|remission|stable|cured|well|healthy|lost|at risk)\b|^survival$|vital"
)


def read(obs: pd.DataFrame, roles: Roles) -> tuple[Survival, dict[str, np.ndarray]]:
    """The outcome of every sample, and masks of those that have none, by the reason."""
    assert roles.time is not None and roles.event is not None
    advice = "From dates, first work out the time to the event or to the last contact."
    time = column_of_numbers(obs, roles.time, "time", advice)
    values = known_texts(obs, roles.event)
    values = np.array(
        [f"{n:g}" if n == n else v for v, n in zip(values, numbers(values), strict=True)]
    )
    y = survival_y(np.where(values == "", np.nan, time), _events(values, roles))
    coding = {
        str(value): bool(y["event"][first])
        for value, first in zip(*np.unique(values, return_index=True), strict=True)
        if value
    }
    target = Survival(y, roles.time, roles.event, roles.event_values, roles.horizons, coding)
    return target, {"with no time": np.isnan(time), "with no event status": values == ""}


def _events(values: np.ndarray, roles: Roles) -> np.ndarray:
    seen, name = natsorted(set(values.tolist()) - {""}), str(roles.event)
    if wanted := [value.casefold() for value in roles.event_values]:
        return np.isin(np.strings.lower(values), wanted)
    doubted = _REVERSED.search(words(name))
    meanings = {value: _meaning(value, bool(doubted)) for value in seen}
    if None in meanings.values():
        why = "do not say which one is the event"
        if all(value.casefold() in _ANSWERS for value in seen):
            why = "could be read either way under that name"
        named = (f"--event {shlex.quote(f'{name}={value}')}" for value in seen[::-1][:2])
        several = " Join several with commas." * (len(seen) > 2)
        choices = " or ".join(named)
        raise DclError(
            f"The meaning of the event column {name!r} is unclear: its values, {listing(seen)}, "
            f"{why}. Name the value that means that the event happened, as in {choices}."
            f"{several} All others then count as censored."
        )
    return np.array([bool(meanings.get(value)) for value in values], dtype=bool)


def _meaning(value: str, doubted: bool) -> bool | None:
    if _EVENT.fullmatch(said := words(value)) or _NONE.fullmatch(said):
        return bool(_EVENT.fullmatch(said))
    return None if doubted else _ANSWERS.get(value.casefold())


def settled(target: Survival, adata: AnnData, roles: Roles) -> Survival:
    """Check the samples that take part, and find horizons for them unless those were given."""
    time, seen = target.y["time"], natsorted(set(known_texts(adata.obs, target.event)) - {""})
    event = target.event + f"={','.join(target.event_values)}" * bool(target.event_values)
    check_codes(time, adata, target.label, shlex.join(["--time", target.label, "--event", event]))
    if (negative := time[time < 0]).size:
        raise DclError(
            f"The time column {target.label!r} is negative for {counted(len(negative), 'sample')}, "
            f"down to {negative.min():g}. A time counts from the sampling to the event or the last "
            "contact. Correct those, or empty their cells to leave the samples out."
        )
    if roles.event_values and not target.y["event"].any():
        raise unknown(f"value of {target.event!r}:", roles.event_values[0], seen)
    return replace(target, horizons=roles.horizons or usual_horizons(target.y))


def usual_horizons(y: np.ndarray) -> list[float]:
    """The quartiles of the times of the events, as the roundest numbers that stay near them.

    >>> usual_horizons(survival_y([95, 310, 720, 1480, 2600], [1, 1, 1, 1, 1]))
    [300.0, 700.0, 1500.0]
    """
    quartiles = pd.Series(y["time"][y["event"]]).quantile([0.25, 0.5, 0.75])
    rounded = ((float(f"{q:.1g}"), float(f"{q:.2g}"), q) for q in quartiles if q > 0)
    return sorted({one if abs(one - q) <= q / 6 else two for one, two, q in rounded}) or [1.0]
