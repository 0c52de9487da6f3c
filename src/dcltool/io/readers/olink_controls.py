"""Which of an Olink file's rows are controls: by their type or, where it has none, their name."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from dcltool.errors import DclError, listing
from dcltool.io.vocabulary import words

# A study may use SampleType for its matrix or its groups, as in Plasma or Control.
_TYPE = re.compile(r"(?i:.*[ _](ctrl|control)([ _]\d)?|calibrator.*|not_used|empty)|CONTROL")
_SAMPLE = re.compile(
    r"((sample|plate|neg|negative|inter ?plate) ?(ctrl|control)|empty well).*|"
    r"(ipc|calibrator|empty)( ?\d.*)?"
)
_ASSAY = re.compile(r"(inc|det|ext|amp)[a-z]* (ctrl|control)( \d+)?")
# NC may be a negative control or a normal one, and PC a plate control or prostate cancer.
_LOOKALIKE = re.compile(r"(NC|SC|PC|(?i:neg)|CONTROL)([ _-]?\d+([ _-].*)?)?")
# No plate has more wells of one kind of control.
_PER_PLATE = 5

Cells = Mapping[str, pd.Categorical]


def _by_type(cells: Cells, what: str) -> np.ndarray | None:
    kinds = cells.get(f"{what}type")
    if kinds is None:
        return None
    controls = [*filter(_TYPE.fullmatch, named := [*filter(None, kinds.categories)])]
    olinks = what in map(words, named) or 0 < len(controls) == len(named)
    return kinds.isin(controls) if olinks else None


def control_assays(cells: Cells) -> np.ndarray:
    if (typed := _by_type(cells, "assay")) is not None:
        return typed
    names = cells["assay" if "assay" in cells else "olinkid"]
    return names.isin([name for name in names.categories if _ASSAY.fullmatch(words(name))])


def control_samples(
    cells: Cells, lookalikes: str, listed: Collection[str], source: object
) -> np.ndarray:
    """`listed` holds the sample sheet's cells. A name there is no lookalike."""
    if (typed := _by_type(cells, "sample")) is not None:
        return typed
    names = [*filter(None, cells["sampleid"].categories)]
    # A study's own controls, such as Control_1 or Control sample 1, must not match.
    sure = [name for name in names if _SAMPLE.fullmatch(words(name)) or "CONTROL_SAMPLE" in name]
    stems = {n: found[1] for n in names if n not in listed and (found := _LOOKALIKE.fullmatch(n))}
    most, sizes = _PER_PLATE * max(1, round(len(names) / 96)), Counter(stems.values())
    doubtful = [name for name, stem in stems.items() if sizes[stem] <= most]
    # An export that has its other controls has these too.
    if doubtful and lookalikes == "auto" and not (sure and len(doubtful) <= len(names) / 10):
        raise DclError(
            f"{source}: it is unclear whether the samples {listing(doubtful)} are the plate's "
            "controls or patients. If they are controls, add -p lookalikes=drop. If they are "
            "patients, add -p lookalikes=keep."
        )
    return cells["sampleid"].isin(sure + doubtful * (lookalikes != "keep"))
