"""`pathways`."""

from pathlib import Path
from typing import Any

import click

import dcltool
from dcltool.cli import options


@click.command()
@options.source
@click.option("--gmt", type=options.FILE, required=True, help="Gene sets, in GMT format.")
@click.option("--map", "gene_map", type=options.FILE, help="Table of features and their genes.")
@click.option("--gene-column", metavar="COL", help="Feature annotation that holds the genes.")
@click.option("--min-size", default=1, show_default=True, help="Measured genes that a set needs.")
@click.option("--method", metavar="NAME", help="An earlier selector, in place of the current one.")
@click.option("--plot", type=options.FILE, help="Heat map to write: PNG, or .pdf or .svg.")
@options.output_file("OUT.tsv")
def pathways(source: Path, output: Path, plot: Path | None, **keywords: Any) -> None:
    """Score gene sets against the features that select chose."""
    from dcltool.api.gene_sets import class_rows
    from dcltool.files.atomic import staged_files
    from dcltool.files.tables import write_table
    from dcltool.output.style import save

    options.check_not_input([source, keywords["gmt"], keywords["gene_map"]], output, plot)
    with staged_files(output, plot) as (out, plot):
        assert out is not None
        table = dcltool.pathways(dcltool.read(source), **keywords)
        write_table(table, out)
        if plot:
            save(dcltool.plot_pathways(table), plot)
    best = class_rows(table).nsmallest(10, "p_value")
    click.echo(f"Wrote {output}. The smallest p-values:")
    shown = best[["gene_set", "class", "score", "overlap", "measured", "fdr"]]
    click.echo(shown.to_string(index=False, float_format="{:.3g}".format))
