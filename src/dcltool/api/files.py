"""Reading and writing through the reader and writer plugins."""

from pathlib import Path

from anndata import AnnData

from dcltool.errors import DclError, listing
from dcltool.files.atomic import PathLike, staged_files
from dcltool.plugin.registry import registry


def read(path: PathLike) -> AnnData:
    """Read a file with the first reader that recognises its content. The name plays no part."""
    path = Path(path)
    if not path.is_file():
        raise DclError(f"There is no file {path}. Check the path.")
    if not path.stat().st_size:
        raise DclError(f"{path} is empty. Copy, download or write it again.")
    names = [method.name for method in registry().methods("reader")]
    for name in names:
        reader = registry().build("reader", name, {})
        if reader.accepts(path):
            return reader.read(path)
    raise DclError(
        f"{path} is in none of the formats that can be read: {listing(names)}. Write the data as "
        "an .h5ad file, with samples as obs and features as var."
    )


def write(adata: AnnData, path: PathLike, format: str = "h5ad") -> None:
    """Write `adata` atomically, with the writer of that name."""
    writer = registry().build("writer", format, {})
    with staged_files(path) as (stand_in,):
        writer.write(adata, stand_in)
