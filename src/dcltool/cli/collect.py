"""`collect`."""

from pathlib import Path

import click

import dcltool
from dcltool.cli import options


@click.command()
@click.argument("folders", metavar="RESULTS_DIR...", nargs=-1, required=True, type=options.FILE)
@click.option(
    "--dataset",
    "datasets",
    metavar="NAME",
    multiple=True,
    help="The data set's name: once for each folder, or once for all.  [default: its file]",
)
@options.jobs_unused
@click.option(
    "-o", "--output", metavar="DIR", type=options.FILE, required=True, help="Folder to write."
)
def collect(folders: tuple[Path, ...], datasets: tuple[str, ...], output: Path) -> None:
    """Compare finished folders of evaluate and discover, in one table and report."""
    found = dcltool.collect(folders, datasets)
    found.write(output)
    click.echo(f"{found}\nReport: {output / 'report.html'}")
