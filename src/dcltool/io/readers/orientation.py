"""Which column names a table's rows, and whether those are samples or features."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from dcltool.errors import DclError, listing, typed
from dcltool.io import vocabulary
from dcltool.io.readers.axis import Axis
from dcltool.io.readers.layout import Table
from dcltool.io.readers.numbers import WORD, is_number


def _on_sheet(names: Sequence[str], sheet: Collection[str]) -> bool:
    """Whether a sample sheet lists these names. A few numbers match its other cells by chance."""
    found = [name for name in set(names) if name and name in sheet]
    return len(found) > 0.8 * len(names) or sum(not is_number(name) for name in found) > 2


def _mostly(pattern: re.Pattern[str], names: Sequence[str]) -> bool:
    return sum(bool(pattern.fullmatch(name)) for name in names[:1000]) > len(names[:1000]) / 2


def id_column(
    table: Table, values: np.ndarray, sheet: Collection[str], measured: np.ndarray
) -> int | None:
    """The first column that identifies each row, or else the one that was meant to.

    `measured` is the mask of the columns that the user has called measurements.
    """
    header, top = table.header, values[:2000]
    fractions = (np.isfinite(top) & (top != top.round())).sum(axis=0)
    # A stray word does not make names of measurements.
    wordy = (values == WORD).any(axis=0) & ((top == WORD).sum(axis=0) >= fractions)
    filled, whole = ~np.isnan(values).all(axis=0) & ~measured, fractions == 0
    candidates = [
        i
        for i in np.flatnonzero(filled).tolist()
        if (wordy[i] or (i < 3 and whole[i]) or vocabulary.names_rows(header[i]))
        and (
            vocabulary.names_rows(header[i]) or not vocabulary.only_describes(header[i], "samples")
        )
    ][:50]
    texts = dict(zip(candidates, table.texts(candidates).T, strict=True))

    def counts(i: int) -> bool:
        stepping = len(values) > 1 and not wordy[i] and (np.diff(values[:, i]) == 1).all()
        specific = vocabulary.names_samples(header[i]) or vocabulary.names_people(header[i])
        return not specific and (stepping or (not wordy[i] and vocabulary.counts_rows(header[i])))

    def unique(i: int) -> bool:
        names = [name for name in texts[i] if name]
        return len(set(names)) == len(names) > len(values) / 2

    real = [i for i in candidates if not counts(i)]
    headed = [i for i in real if vocabulary.names_rows(header[i]) or not header[i]]
    of_samples = [i for i in headed if vocabulary.names_samples(header[i])]
    first = [i for i in real[:1] if wordy[i] and not vocabulary.names_people(header[i])]
    # Gene symbols may happen to be unique in one cohort's table and not in the next one's.
    accessions = [i for i in real if _mostly(vocabulary.FEATURE_ID, texts[i]) and i in headed]
    for i in [i for i in real if _on_sheet(texts[i], sheet)] + accessions + first:
        if unique(i):
            return i
    # Samples under one name are replicates or a mistake. Another column must not hide that.
    choices = of_samples[:1] or [i for i in headed if unique(i)]
    choices = choices or [i for i in headed if not vocabulary.names_people(header[i])]
    choices = choices or [i for i in real if wordy[i] and unique(i)]
    choices = choices or [i for i in candidates if counts(i) and unique(i)]
    if not choices and 0 in candidates and unique(0):
        if whole[1:].mean() > 0.5:
            raise DclError(
                f"{table.path}: it is unclear whether the numbers in the first column name the "
                f"rows. If they do, add --id-column {typed(header[0])}. If they are "
                f"measurements, add --values {typed(f'{header[0]}:{header[-1]}')}."
            )
        return 0
    return choices[0] if choices else None


def samples_in_rows(
    rows: Axis, columns: Axis, corner: str, above: list[str], sheet: Collection[str], source: object
) -> tuple[bool, str]:
    """The answer and its reason: the sample sheet, or else two signs that agree and none against.

    `above` has the names of the rows above the header.
    """
    listed = [axis for axis in (rows, columns) if _on_sheet(axis.used, sheet)]
    if len(listed) == 1:
        return listed[0] is rows, f"the sample sheet lists the {listed[0].noun}s"
    signs: dict[bool, list[str]] = {True: [], False: []}
    for axis, more in ((rows, above), (columns, [])):
        for holds_samples, reason in _signs(axis, corner, more):
            signs[holds_samples == (axis is rows)].append(reason)
    if (says := _names(corner)) is not None:
        # Above a row such as `Group`, the heading `Sample` is the name of its own row.
        row_names = any(_describes(name) == says for name in rows.unused + above)
        signs[says != row_names].append(f"the first heading is {corner!r}")
        # Transposing a table leaves that heading where it was, so the shape must suit it.
        tall = len(rows.used) / len(columns.used)
        if not (row_names or above) and (tall < 5 if says else tall >= 1):
            signs[says].append("the shape suits that")
    if lead := _like_samples(rows.used) - _like_samples(columns.used):
        samples, features = (rows, columns) if lead > 0 else (columns, rows)
        # A handful of names may second another sign, but overrules none.
        if signs[lead > 0] or len(features.used) >= 10:
            signs[lead > 0].append(f"the {samples.noun}s are named more like samples")
    for in_rows, reasons in signs.items():
        if len(reasons) > 1 and not signs[not in_rows] and not listed:
            return in_rows, " and ".join([*dict.fromkeys(reasons)][:2])
    raise DclError(
        f"{source}: it is unclear whether the samples are the {len(rows.used):,} rows "
        f"({listing(rows.used, 3)}) or the {len(columns.used):,} columns "
        f"({listing(columns.used, 3)}). Settle it with --samples-in rows or --samples-in columns."
    )


def _names(heading: str) -> bool | None:
    """Whether it is the heading of samples' names (True) or of features' (False)."""
    if vocabulary.names_samples(heading) or vocabulary.names_people(heading):
        return True
    return False if vocabulary.names_features(heading) else None


def _describes(name: str) -> bool | None:
    """The same for the name of an annotation."""
    if vocabulary.only_describes(name, "samples"):
        return True
    of_features = vocabulary.names_features(name) or vocabulary.only_describes(name, "features")
    return False if of_features else None


def _signs(axis: Axis, corner: str, more: list[str]) -> Iterator[tuple[bool, str]]:
    """Reasons to think that the axis holds samples (True) or features (False)."""
    for are, pattern in ((True, vocabulary.SAMPLE_ID), (False, vocabulary.FEATURE_ID)):
        if _mostly(pattern, axis.used):
            # Many identifiers are enough on their own.
            reason = f"the {axis.noun}s are named like {'samples' if are else 'features'}"
            yield from [(are, reason)] * 2
    # A column that describes samples stands among columns of features, and the other way round.
    for name in (axis.unused + more)[:50]:
        if (name != corner or _names(name) is None) and (samples := _describes(name)) is not None:
            what = "samples" if samples else "features"
            yield not samples, f"the {axis.noun} {name!r} describes {what}"


def _like_samples(names: list[str]) -> int:
    """1 for a few stems with numbers, as samples have; -1 for the likes of gene symbols; else 0."""
    if _mostly(vocabulary.FEATURE_ID, names):
        return 0
    stems = Counter(re.sub(r"\d+", "0", name) for name in names[:1000] if re.search(r"\d", name))
    if sum(count for _, count in stems.most_common(4) if count > 1) >= len(names[:1000]) / 2:
        return 1
    return -_mostly(re.compile(r"[A-Z]{2}[A-Z\d-]*"), names)
