"""`preprocess`, `select` and `reduce`."""

from pathlib import Path
from typing import Any

import click

import dcltool
from dcltool.cli import options
from dcltool.errors import counted
from dcltool.preprocessing import PREPROCESS

_method = click.option("--method", metavar="NAME", required=True, help="One of those listed below.")
_plot = click.option("--plot", type=options.FILE, help="Figure to write: PNG, or .pdf or .svg.")


@click.command(cls=options.listing_methods("correction"))
@options.source
@options.declared(PREPROCESS.params)
@click.option("--correct", metavar="METHOD", help="Remove the effect of the --batch column.")
@click.option(
    "--covariates", metavar="COL1,COL2", help="Columns whose effect --correct removes too."
)
@options.common
@options.jobs_unused
@options.output
def preprocess(source: Path, output: Path, **keywords: Any) -> None:
    """Choose how values are prepared. Without this, the defaults apply."""
    from dcltool.files.atomic import staged_files

    # An option left at its default must not stand in the way of --tune.
    keywords = options.given(keywords)
    options.check_update(source, output)
    with staged_files(output) as (out,):
        adata = dcltool.read(source)
        dcltool.preprocess(adata, **keywords)
        dcltool.write(adata, out)
    click.echo(f"Wrote {output}, with the prepared values in layers['preprocessed'].")


@click.command(cls=options.listing_methods("selector"))
@options.source
@_method
@options.n_features
@click.option("--table", type=options.FILE, help="TSV of every feature, from best to worst.")
@click.option(
    "--groups",
    type=options.FILE,
    help="TSV of the features up and down per class or pair (dcldl, ifr-ssvm).",
)
@_plot
@options.common
@click.option(
    "--jobs", default=1, show_default=True, help="Threads for ifr-ssvm; -1 for one per core."
)
@options.output
def select(
    source: Path,
    output: Path,
    n_features: int | None,
    table: Path | None,
    groups: Path | None,
    plot: Path | None,
    **keywords: Any,
) -> None:
    """Rank the features and choose a panel."""
    from dcltool.files.atomic import staged_files
    from dcltool.files.tables import write_table

    options.check_update(source, output, table, groups, plot)
    size = {} if n_features is None else {"n_features": n_features}
    with staged_files(output, table, groups, plot) as (out, table, groups, plot):
        adata = dcltool.read(source)
        dcltool.select(adata, **size, **keywords)
        ranked = dcltool.feature_table(adata)
        if table:
            write_table(ranked, table)
        if groups:
            write_table(dcltool.feature_groups(adata), groups)
        if plot:
            _save(dcltool.plot_selection(adata), plot)
        dcltool.write(adata, out)
    panel = ranked[ranked["selected"]]
    click.echo(f"Selected {len(panel):,} of {counted(len(ranked), 'feature')}. Wrote {output}.")
    if account := dcltool.describe_selection(adata):
        click.echo(account)
    shown = [name for name in ("rank", "feature", "symbol", "score") if name in panel]
    if len(panel):
        click.echo(panel[shown].head(20).to_string(index=False, float_format="{:.4g}".format))
    if len(panel) > 20:
        click.echo(f"… and {len(panel) - 20:,} more, which --table lists.")


@click.command(cls=options.listing_methods("reducer"))
@options.source
@_method
@_plot
@options.common
@options.jobs_unused
@options.output
def reduce(source: Path, output: Path, plot: Path | None, **keywords: Any) -> None:
    """Embed the samples in a few dimensions."""
    from dcltool.files.atomic import staged_files

    options.check_update(source, output, plot)
    with staged_files(output, plot) as (out, plot):
        adata = dcltool.read(source)
        dcltool.reduce(adata, **keywords)
        if plot:
            _save(dcltool.plot_embedding(adata, keywords["device"]), plot)
        dcltool.write(adata, out)
    key = f"X_{dcltool.get_recipe(adata)['reducer']['method']}"
    size = counted(adata.obsm[key].shape[1], "dimension")
    click.echo(f"Wrote {output}, with {size} in obsm[{key!r}].")


def _save(figure: Any, path: Path) -> None:
    from dcltool.output.style import save

    save(figure, path)
