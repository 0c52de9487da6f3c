"""`fit` and `predict`."""

from pathlib import Path
from textwrap import fill
from typing import Any

import click

import dcltool
from dcltool.cli import options


@click.command(cls=options.listing_methods("selector", "reducer", "classifier"))
@options.source
@options.recipe
@options.specificity
@options.allow_patient_data
@options.common
@options.jobs_unused
@options.output_file("MODEL")
def fit(source: Path, output: Path, **keywords: Any) -> None:
    """Fit the recipe on all samples, and save it for predict."""
    from dcltool.files.atomic import staged_files

    options.check_not_input([source, keywords["features"]], output)
    with staged_files(output) as (out,):
        model = dcltool.fit(dcltool.read(source), **keywords)
        model.write(out)
    click.echo(f"Wrote {output}. {model}\nRecipe: {model.recipe}")
    for doubt in model.doubts:
        click.echo(fill(f"Warning: {doubt}", 100))


@click.command()
@click.argument("model", type=options.FILE)
@click.argument("source", metavar="NEW.h5ad", type=options.FILE)
@click.option("--batch", metavar="COL", help="For a model that corrects.  [default: the model's]")
@click.option(
    "--subject", metavar="COL|none", help="For the score's interval.  [default: the model's]"
)
@options.max_absent
@options.jobs_unused
@options.output_file("OUT.tsv")
def predict(model: Path, source: Path, output: Path, subject: str | None, **keywords: Any) -> None:
    """Apply a model from fit or discover to new samples."""
    from dcltool.files.atomic import staged_files
    from dcltool.files.tables import write_table

    options.check_not_input([model, source], output)
    with staged_files(output) as (out,):
        assert out is not None
        saved, adata = dcltool.load_model(model), dcltool.read(source)
        table = dcltool.predict(saved, adata, **keywords)
        said = dcltool.describe_predictions(saved, adata, table, subject)
        write_table(table, out)
    click.echo(f"{said}\nWrote {output}.")
