"""`read`, and `write`, which is `export`: through the reader and writer plugins."""

from pathlib import Path

from anndata import AnnData

from dcltool.data.imported import remember_import
from dcltool.errors import DclError, logger
from dcltool.io.atomic import PathLike, staged_files
from dcltool.io.formats import reader_of, reads_text
from dcltool.options.spelling import worded
from dcltool.plugin.calls import call
from dcltool.plugin.registry import registry


@worded
def read(path: PathLike) -> AnnData:
    """Read a file of any known format. `import_data` does so with options and a sample sheet."""
    path, notes = Path(path), list[str]()
    method = reader_of(path, None, {})
    try:
        adata = call(registry().build("reader", method.name, {}).read, path, notes=notes)
    except DclError as error:
        if not method.params:
            raise
        raise DclError(f"{error} Make an .h5ad file of it with `dcltool import` first.") from error
    for note in notes:
        logger.warning("%s", note)
    if reads_text(method):
        remember_import(adata, method.name, [path], notes, text=True)
    return adata


def write(adata: AnnData, path: PathLike, format: str = "h5ad") -> None:
    """Write `adata` atomically, with the writer of that name."""
    writer = registry().build("writer", format, {})
    with staged_files(path) as (stand_in,):
        writer.write(adata, stand_in)
