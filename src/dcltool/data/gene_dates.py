"""Genes such as MARCH1 and SEPT2, which a spreadsheet turns into dates."""

import re

import numpy as np
from anndata import AnnData

from dcltool.errors import DclError, counted, listing
from dcltool.io.readers.frames import assemble, dropped, numbered

# As a workbook holds them, as they are shown in several languages, and as a number of days.
_DATE = re.compile(
    r"(?i)\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?[./]\d\d?[./](19|20)?\d\d|(mar|sep|dec)-\d\d|"
    r"\d\d?[-./] ?(feb|mar|mär|mrz|mars|apr|sep|sept|set|oct|okt|nov|dec|dez|déc|dic)\.?(-\d+)?|"
    r"(3[6-9]|4\d)\d{3}"
)


def without_dates(adata: AnnData, source: object, choice: str, notes: list[str]) -> AnnData:
    """Where most features have such names, they are meant."""
    names = adata.var_names
    dates = np.array([bool(_DATE.fullmatch(name)) for name in names], dtype=bool)
    if not dates.any() or (dates | [name[:1].isdecimal() for name in names]).mean() > 0.5:
        return adata
    if choice == "refuse":
        raise DclError(
            f"{source} has {counted(int(dates.sum()), 'feature')} named like a date: "
            f"{listing(names[dates].unique(), 5)}. A spreadsheet such as Excel has changed gene "
            "symbols such as MARCH1 and SEPT2, and one date may stand for two genes. Best use the "
            "file from before that. To go on without those genes, add --gene-dates drop. To keep "
            "them under these names, add --gene-dates keep."
        )
    if choice == "drop":
        dropped(names[dates], "date-named feature", notes)
        return assemble(adata.X[:, ~dates], adata.obs, adata.var[~dates], adata.uns)
    adata.var_names = np.where(dates, numbered(names), names)
    return adata
