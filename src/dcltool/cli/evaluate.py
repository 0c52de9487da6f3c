"""`evaluate`."""

from pathlib import Path
from typing import Any

import click

import dcltool
from dcltool.cli import options


@click.command(cls=options.listing_methods("selector", "reducer", "classifier"))
@options.source
@click.option("--selector", metavar="NAME|none", help="In place of the file's selector.")
@options.n_features
@click.option("--reducer", metavar="NAME|none", help="In place of the file's reducer.")
@click.option("--classifier", metavar="NAME", help="[default: logistic]")
@click.option(
    "--cv",
    metavar="kfold|loso|batch",
    help="Hold out a fold of subjects, one subject, or one batch.  [default: kfold]",
)
@click.option("--folds", default=5, show_default=True, help="Folds of kfold.")
@click.option("--repeats", default=3, show_default=True, help="Repeats of kfold.")
@click.option(
    "--test", metavar="OTHER.h5ad", type=options.FILE, help="Fit on IN, and score on this."
)
@click.option(
    "--retrain", is_flag=True, help="Carry only the features to --test, and cross-validate there."
)
@click.option("--features", metavar="FILE", type=options.FILE, help="A panel chosen elsewhere.")
@click.option("--permutations", default=0, show_default=True, help="Reruns on shuffled labels.")
@options.common
@click.option("--jobs", default=1, show_default=True, help="Processes; -1 for one per core.")
@click.option(
    "-o", "--output", metavar="DIR", type=options.FILE, required=True, help="Folder to write."
)
def evaluate(source: Path, output: Path, test: Path | None, **keywords: Any) -> None:
    """Score the file's recipe on subjects that it has not seen."""
    import hashlib

    from dcltool.api.result import OPTIONAL_FILES
    from dcltool.files.atomic import staged_folder

    with staged_folder(output, OPTIONAL_FILES) as folder:
        result = dcltool.evaluate(
            dcltool.read(source), test=test and dcltool.read(test), **keywords
        )
        for key, path in (("input", source), ("test", test)):
            if path:
                with path.open("rb") as file:
                    checksum = hashlib.file_digest(file, "sha256").hexdigest()
                result.summary[key] |= {
                    "file": click.format_filename(path.name),
                    "sha256": checksum,
                }
        result.write(folder)
    click.echo(f"{result}\nReport: {output / 'report.html'}")
