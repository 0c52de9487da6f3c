"""The columns that say when or where samples were measured, and the order of their values."""

import re

import numpy as np
import pandas as pd

from dcltool.data.gap_codes import UNKNOWN
from dcltool.data.roles import BATCH_NAME, Roles, readable_columns, texts
from dcltool.io.vocabulary import words

_DATE = r"^(\d{1,4})[-./ ]+(\d{1,2})[-./ ]+(\d{1,4})(?!\d)\.?(.*)$"
_NAMED_MONTH = (
    r"(?i)(?=.*\d\d)[\d\s,./-]*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\d\s,./:-]*$"
)
# These dates are the patient's, and may well follow the disease.
_PERSONAL = re.compile(r"birth|\bdob\b|born|death|onset|diagnos")
# Where the year, month and day stand.
_ORDERS = ((0, 1, 2), (2, 1, 0), (2, 0, 1))


def batch_columns(obs: pd.DataFrame, roles: Roles) -> dict[str, np.ndarray]:
    """The batch column, the others that are named like one, and those that hold dates."""
    found = {}
    for name in readable_columns(obs):
        values, said = texts(obs, name), words(str(name))
        named = BATCH_NAME.search(said) or (are_dates(values) and not _PERSONAL.search(said))
        taken = name in (*roles.outcome_columns, roles.cohort)
        if not taken and (name == roles.batch or (named and name != roles.subject)):
            found[name] = values
    # A column of dates may have become the samples' names. Without its year, 10-1-2 is no date.
    names = obs.index.astype(str)
    if names.str.contains(r"(?<!\d)(?:19|20)\d\d(?!\d)").all() and are_dates(np.array(names)):
        found["the date in the sample's name"] = np.array(names)
    return found


def _known(values: np.ndarray) -> pd.Series:
    cells = pd.Series(values, dtype=object)
    return cells[~cells.str.casefold().isin({"", *UNKNOWN})]


def are_dates(values: np.ndarray) -> bool:
    known = _known(values)[:100]
    known = known.str.replace(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", regex=True)
    return bool((known.str.match(_DATE) | known.str.match(_NAMED_MONTH)).mean() > 0.9) and any(
        reading.notna().mean() > 0.9 for reading in _as_dates(known)
    )


def orders(levels: np.ndarray) -> list[np.ndarray]:
    """Each value's place from 0 to 1, under every reading as dates or numbers that fits best.

    02/03/2024 may be in March or in February, but a whole column is read one way.

    >>> [each.tolist() for each in orders(np.array(["01/04/2024", "31/03/2024"]))]
    [[1.0, 0.5]]
    """
    known = _known(levels)
    # The run_ of run_1 and run_2.
    parts = known.str.extract(r"^(\D*)(\d+)$")
    numbered = parts[1].astype(float) * (1 if parts[0].nunique() == 1 else np.nan)
    dates = _as_dates(known)
    if numbered.notna().mean() > 0.9 and known.str.fullmatch(r"\d{7,8}").all():
        dates += _as_dates(
            known.str.zfill(8).str.replace(r"(..)(..)(....)", r"\1/\2/\3", regex=True)
        )
    readings = [pd.to_numeric(known, errors="coerce"), numbered, *dates]
    most = max(reading.count() for reading in readings)
    fitting = (r for r in readings if r.count() == most > 0.9 * len(known))
    places = {tuple(r.rank(pct=True).reindex(range(len(levels))).fillna(0)) for r in fitting}
    return [np.array(each) for each in sorted(places)]


def _as_dates(values: pd.Series) -> list[pd.Series]:
    parts = values.str.extract(_DATE)
    if parts[0].notna().mean() < 0.5:
        worded = values.where(values.str.match(_NAMED_MONTH))
        # Excel shows December 2020 as Dec-20.
        worded = worded.str.replace(r"^([A-Za-z]+)[-./ ](\d\d)$", r"1 \1 20\2", regex=True)
        return [pd.to_datetime(worded, format="mixed", utc=True, errors="coerce")]
    # The time of day only breaks ties.
    time = pd.to_datetime("2000-01-01" + parts[3], format="mixed", utc=True, errors="coerce")
    since_midnight = (time - time.dt.normalize()).fillna(pd.Timedelta(0))
    numbers, readings = parts[[0, 1, 2]].astype(float), []
    for year, month, day in _ORDERS:
        years = numbers[year].where(parts[year].str.len().isin([2, 4]))
        fields = {
            "year": years + 2000 * (years < 100),
            "month": numbers[month],
            "day": numbers[day],
        }
        valid = (numbers[month] <= 12) & (numbers[day] <= 31)
        date = pd.to_datetime(pd.DataFrame(fields).where(valid), errors="coerce")
        readings.append(date + since_midnight)
    # A column may mix the ISO spelling, which has one reading, with a local one.
    iso = readings[0].where(parts[0].str.len() == 4)
    return [reading.fillna(iso) for reading in readings]
