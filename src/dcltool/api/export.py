"""`read`, and `write`, which is `export`: through the reader and writer plugins."""

from pathlib import Path
from typing import Any

from anndata import AnnData

from dcltool.data import archives
from dcltool.data.gene_dates import without_dates
from dcltool.data.imported import remember_import
from dcltool.data.omics import flat
from dcltool.errors import DclError, logger
from dcltool.io.atomic import PathLike, staged_files
from dcltool.io.formats import reader_of, reads_text
from dcltool.io.modalities import is_mudata
from dcltool.options.spelling import worded
from dcltool.plugin.calls import call
from dcltool.plugin.registry import registry


@worded
def read(path: PathLike) -> Any:
    """Read a file of any known format, as an AnnData or, if it has several omics, a MuData.

    `import_data` does so with options and a sample sheet.
    """
    path, notes = Path(path), list[str]()
    try:
        with archives.opened([path]) as files:
            method = reader_of(files[0], None, {})
            if len(files) > 1:
                raise DclError(
                    f"{path} holds {len(files):,} files. Merge them with dcltool import."
                )
            adata = call(registry().build("reader", method.name, {}).read, files[0], notes=notes)
            if reads_text(method):
                adata = without_dates(adata, path, "refuse", notes)
    except DclError as error:
        if " --" not in str(error) or "dcltool import" in str(error):
            raise
        raise DclError(f"{error} Make an .h5ad file of it with `dcltool import` first.") from error
    for note in notes:
        logger.warning("%s", note)
    if reads_text(method):
        remember_import(adata, method.name, [path], notes, text=True)
    return adata


def write(adata: AnnData, path: PathLike, format: str | None = None) -> None:
    """Write `adata` atomically, in that format: by default h5ad, or h5mu for a MuData.

    In any other format, the modalities of a MuData stand side by side in one matrix.
    """
    format = format or ("h5mu" if is_mudata(adata) else "h5ad")
    writer, adata = (
        registry().build("writer", format, {}),
        adata if format == "h5mu" else flat(adata),
    )
    with staged_files(path) as (stand_in,):
        writer.write(adata, stand_in)
