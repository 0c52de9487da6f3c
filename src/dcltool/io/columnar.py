"""Some columns of a long text table, read in a fraction of the time and memory of all its rows."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from dcltool.io.grid import Encoding, check_size, head_lines, quotes_text
from dcltool.io.packing import DAMAGE, unpacked


def text_columns(
    path: Path,
    separator: str,
    first_line: int,
    width: int,
    positions: Sequence[int],
    varied: Collection[int],
) -> list[Any] | None:
    """Arrow's arrays of text, or None unless the file is UTF-8 and every row has `width` cells.

    A text that many rows share is held once, except in the `varied` columns.
    """
    import pyarrow
    from pyarrow import csv

    check_size(path)
    names, shared = [*map(str, range(width))], pyarrow.dictionary(pyarrow.int32(), pyarrow.string())
    try:
        with unpacked(path) as file:
            table = csv.read_csv(
                file,
                csv.ReadOptions(skip_rows=first_line - 1, column_names=names, use_threads=False),
                csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                csv.ConvertOptions(
                    column_types={names[i]: "string" if i in varied else shared for i in positions},
                    include_columns=[names[i] for i in positions],
                    null_values=["NA"],
                    strings_can_be_null=quotes_text(head_lines(path, Encoding("utf-8")), separator),
                    quoted_strings_can_be_null=False,
                ),
            )
    except (pyarrow.ArrowException, *DAMAGE):
        return None
    return table.columns
