"""The columns of a Parquet file, as the text that a CSV file of them would hold."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dcltool.errors import DclError
from dcltool.io.packing import start
from dcltool.io.rows import GLUE, Row, Sheet, filled_rows
from dcltool.limits import check_packed, check_table, check_text


def is_parquet(path: Path) -> bool:
    return start(path).startswith(b"PAR1")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pyarrow
    from pyarrow import parquet

    try:
        names = parquet.read_schema(path).names
        # A text that many rows share is then held once.
        with parquet.ParquetFile(path, read_dictionary=names) as file:
            yield file
    except (pyarrow.ArrowException, OSError) as error:
        raise DclError(
            f"{path} is a truncated or damaged Parquet file, or holds lists in its cells "
            f"({error}). Copy, download or write it again."
        ) from error


def _order(file: Any) -> list[str]:
    """pandas stores the names of the rows last."""
    schema = file.schema_arrow
    index = [n for n in (schema.pandas_metadata or {}).get("index_columns", ()) if type(n) is str]
    return [*index, *(name for name in schema.names if name not in index)]


def _heading(names: Sequence[str]) -> Row:
    return Row(1, GLUE.join("" if n.startswith("__index_level_") else n.strip() for n in names))


def parquet_head(path: Path) -> list[Row]:
    with _opened(path) as file:
        return [_heading(_order(file))]


def parquet_columns(path: Path, positions: Sequence[int]) -> list[Any]:
    """Arrow's arrays, of their own types."""
    with _opened(path) as file:
        about, order = file.metadata, _order(file)
        groups = map(about.row_group, range(about.num_row_groups))
        size = about.num_rows * len(positions) + sum(group.total_byte_size for group in groups)
        check_text(path, size, about.num_rows)
        check_packed(path, size)
        table = file.read(names := [order[i] for i in positions])
        if table.num_columns != len(names) or len({*names}) < len(names):
            raise DclError(f"{path} has several columns of one name. Give each its own.")
        return [table[name] for name in names]


def read_parquet(path: Path) -> Sheet:
    from pyarrow import compute

    with _opened(path) as file:
        order = _order(file)
        check_table(path, file.metadata.num_rows, len(order))
        columns = parquet_columns(path, range(len(order)))
        size = sum(_characters(chunk) for column in columns for chunk in column.chunks)
        check_text(path, size)
        check_packed(path, size)
        texts = [column.cast("string").fill_null("") for column in columns]
        lines = compute.binary_join_element_wise(*texts, GLUE).to_pylist()
    rows = filled_rows((number, line.split(GLUE)) for number, line in enumerate(lines, start=2))
    return Sheet("", "", [_heading(order), *rows])


def _characters(chunk: Any) -> int:
    """Those that the texts which are held once would have in all rows."""
    from pyarrow import compute

    if not hasattr(chunk, "dictionary"):
        return 0
    lengths = compute.binary_length(chunk.dictionary.cast("string"))
    return compute.sum(lengths.take(chunk.indices)).as_py() or 0
