"""`import` and `export`."""

from pathlib import Path
from typing import Any

import click

import dcltool
from dcltool.cli import options
from dcltool.readers import TABLE


@click.command("import", cls=options.listing_methods("reader"))
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.FILE)
@click.option("--format", metavar="NAME", help="One of those listed below.  [default: by content]")
@click.option("--samples", metavar="SHEET", type=options.FILE, help="Table of sample annotations.")
@click.option("--samples-table", metavar="N", help="Of several tables in SHEET, the one to take.")
@click.option("--samples-encoding", metavar="NAME", help="Of SHEET, as for --encoding.")
@click.option("--sample-column", metavar="COL", help="The column of SHEET that names the samples.")
@click.option(
    "--match", metavar="COL", help="Join SHEET on this column, not on the samples' names."
)
@click.option(
    "--pattern",
    metavar="[COL=]REGEX",
    multiple=True,
    help="A column for each named group in the samples' names: '(?P<label>[A-Z]+)'. Repeatable.",
)
@click.option("--map", "gene_map", type=options.FILE, help="Table of features and their genes.")
@click.option("--map-encoding", metavar="NAME", help="Of that table, as for --encoding.")
@click.option("--quantity", metavar="NAME", help="Which of a vendor's quantities, such as ibaq.")
@options.declared(TABLE.params)
@click.option("--literal", metavar="TEXT", help="Cells that look like gaps but are real: NA,9999.")
@click.option("--duplicates", metavar="refuse|mean", help="For repeated names.  [default: refuse]")
@click.option("--label-free", is_flag=True, help="Zero means not detected, and a gap a low value.")
@options.roles
@options.params
@options.jobs_unused
@options.output
def import_files(files: tuple[Path, ...], output: Path, **keywords: Any) -> None:
    """Make an .h5ad file of tables or of a vendor's output, and say how they were read."""
    from dcltool.files.atomic import staged_files

    keywords = options.given(keywords)
    options.check_not_input([*files, keywords.get("samples"), keywords.get("gene_map")], output)
    with staged_files(output) as (out,):
        adata = dcltool.import_data(*files, **keywords)
        dcltool.write(adata, out)
    click.echo(f"{dcltool.describe_import(adata)}\nWrote {output}.")


@click.command(cls=options.listing_methods("writer"))
@options.source
@click.option("--format", metavar="NAME", default="rds", show_default=True, help="Listed below.")
@options.jobs_unused
@options.output_file("OUT.rds")
def export(source: Path, format: str, output: Path) -> None:
    """Write the data, embeddings and selections for R, as a SummarizedExperiment."""
    from dcltool.plugin.registry import registry

    options.check_not_input([source], output)
    registry().get("writer", format)
    dcltool.write(dcltool.read(source), output, format)
    click.echo(f"Wrote {output}.")
