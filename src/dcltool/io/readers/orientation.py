"""Which column names a table's rows, and whether those are samples or features."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from dcltool.errors import DclError, listing
from dcltool.io import vocabulary
from dcltool.io.readers.axis import Axis
from dcltool.io.readers.layout import Table
from dcltool.io.readers.numbers import WORD, is_number


def _on_sheet(names: Sequence[str], sheet: Collection[str]) -> bool:
    """Whether a sample sheet lists these names. A few numbers match its other cells by chance."""
    found = [name for name in set(names) if name and name in sheet]
    return len(found) > 0.8 * len(names) or sum(not is_number(name) for name in found) > 2


def _mostly(pattern: re.Pattern[str], names: np.ndarray) -> bool:
    return sum(bool(pattern.fullmatch(name)) for name in names[:1000]) > len(names[:1000]) / 2


def id_column(table: Table, values: np.ndarray, sheet: Collection[str]) -> int | None:
    """The first column that identifies each row, or else the one that was meant to."""
    header = table.header
    wordy = (values == WORD).any(axis=0)
    filled = ~np.isnan(values).all(axis=0)
    whole = ((values[:, :3] == values[:, :3].round()) | np.isnan(values[:, :3])).all(axis=0)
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
    choices = choices or [i for i in candidates if (i == 0 or counts(i)) and unique(i)]
    return choices[0] if choices else None


def samples_in_rows(
    rows: Axis, columns: Axis, corner: str, sheet: Collection[str], source: object
) -> tuple[bool, str]:
    """The answer and its reason. The table's shape can cast doubt, but never decides."""
    reasons: dict[bool, str] = {}
    for axis, in_rows in ((rows, True), (columns, False)):
        names = [name for name, used in zip(axis.names, axis.measured, strict=True) if used]
        if _on_sheet(names, sheet):
            reasons[in_rows] = f"the sample sheet lists the {axis.noun}s"
    if not reasons:
        for axis, in_rows in ((rows, True), (columns, False)):
            reasons |= {in_rows == are: why for are, why in _by_names(axis, corner).items()}
    if not reasons:
        tall = (rows.measured.sum() + 1) / (columns.measured.sum() + 1)
        # Transposing a table leaves its first heading where it was.
        if vocabulary.names_features(corner) and tall > 0.2:
            reasons[False] = f"the rows are headed {corner!r}"
        elif (vocabulary.names_samples(corner) or vocabulary.names_people(corner)) and tall < 5:
            reasons[True] = f"the rows are headed {corner!r}"
    if len(reasons) == 1:
        return next(iter(reasons.items()))
    across = [name for name, used in zip(columns.names, columns.measured, strict=True) if used]
    raise DclError(
        f"{source}: it is unclear whether the samples are the {len(rows.names):,} rows "
        f"({listing(rows.names, 3)}) or the columns ({listing(across, 3)}). "
        "Settle it with --samples-in rows or --samples-in columns."
    )


def _by_names(axis: Axis, corner: str) -> dict[bool, str]:
    """Reasons to think that the axis holds samples (True) or features (False)."""
    names = np.array(axis.names, dtype=object)
    reasons = {}
    for are, pattern in ((True, vocabulary.SAMPLE_ID), (False, vocabulary.FEATURE_ID)):
        if _mostly(pattern, names[axis.measured]):
            reasons[are] = f"the {axis.noun}s are named like {'samples' if are else 'features'}"
    # A column that describes samples stands among columns of features, and the other way round.
    for name in names[~axis.measured][:50]:
        if name == corner:
            continue
        if vocabulary.only_describes(name, "samples"):
            reasons[False] = f"the {axis.noun} {name!r} describes samples"
        elif vocabulary.names_features(name) or vocabulary.only_describes(name, "features"):
            reasons[True] = f"the {axis.noun} {name!r} describes features"
    return reasons
