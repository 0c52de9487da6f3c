"""`discover`, `evaluate` and `compare`: the commands that write a folder of results."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import dcltool
from dcltool.cli import options

_splitting = options.together(
    click.option(
        "--cv",
        metavar="kfold|loso|batch",
        help="Hold out a fold of subjects, one subject, or one batch.  [default: kfold]",
    ),
    click.option("--folds", default=5, show_default=True, help="Folds of kfold."),
    click.option("--repeats", default=3, show_default=True, help="Repeats of kfold."),
)
_extras = options.together(
    options.specificity,
    click.option("--covariates", metavar="COL1,COL2", help="Show what is gained over these alone."),
    click.option("--permutations", default=0, show_default=True, help="Reruns on shuffled labels."),
)
_sharing = options.together(
    click.option("--shard", metavar="I/N", help="Do only this share of the work; -o is a file."),
    click.option(
        "--merge",
        metavar="PATH",
        type=options.FILE,
        multiple=True,
        callback=lambda ctx, option, paths: paths or None,
        help="Take the work from a shard, or a folder of them. Repeatable.",
    ),
)
_RECIPE = "Such as 'selector=anova n_features=10 classifier=svm', or discover."
_running = options.together(
    click.option("--jobs", default=1, show_default=True, help="Processes; -1 for one per core."),
    click.option(
        "-o", "--output", metavar="DIR", type=options.FILE, required=True, help="Folder to write."
    ),
)


@click.command()
@options.source
@click.option("--max-features", default=20, show_default=True, help="Largest panel.")
@click.option("--features", metavar="FILE", type=options.FILE, help="The only candidates.")
@click.option(
    "--test", metavar="OTHER.h5ad", type=options.FILE, help="A cohort for the final model."
)
@options.max_absent
@options.allow_patient_data
@_splitting
@_extras
@options.cohort
@options.params
@_sharing
@_running
def discover(source: Path, output: Path, test: Path | None, **keywords: Any) -> None:
    """Find a small panel and its model, and say whether to believe them."""
    from dcltool.files.folder import DISCOVERED

    _run(dcltool.discover, DISCOVERED, source, output, keywords, test)


@click.command(cls=options.listing_methods("selector", "reducer", "classifier"))
@options.source
@options.recipe
@click.option("--recipe", metavar="TEXT", help=f"All of the methods as one text. {_RECIPE}")
@_splitting
@click.option(
    "--test", metavar="OTHER.h5ad", type=options.FILE, help="Fit on IN, and score on this."
)
@click.option(
    "--retrain", is_flag=True, help="Carry only the features to --test, and cross-validate there."
)
@options.max_absent
@_extras
@options.common
@_sharing
@_running
def evaluate(source: Path, output: Path, test: Path | None, **keywords: Any) -> None:
    """Score the file's recipe on subjects that it has not seen."""
    from dcltool.files.folder import EVALUATED

    _run(dcltool.evaluate, EVALUATED, source, output, keywords, test)


@click.command(cls=options.listing_methods("selector", "reducer", "classifier"))
@options.source
@click.option(
    "--recipe",
    "recipes",
    metavar="TEXT",
    multiple=True,
    help=f"{_RECIPE} Repeatable.  [default: five common ones, and the file's]",
)
@_splitting
@options.cohort
@_running
def compare(source: Path, output: Path, **keywords: Any) -> None:
    """Score several recipes on the same folds, with their paired differences."""
    from dcltool.files.folder import COMPARED

    _run(dcltool.compare, COMPARED, source, output, keywords)


def _run(
    command: Callable[..., Any],
    writes: list[str],
    source: Path,
    output: Path,
    keywords: dict[str, Any],
    test: Path | None = None,
) -> None:
    from dcltool.files.atomic import staged_files
    from dcltool.files.folder import check_folder

    def run() -> Any:
        second = {"test": dcltool.read(test)} if test else {}
        return command(dcltool.read(source), **second, **keywords, progress=progress)

    inputs = [path for path in (source, test, keywords.get("features")) if path]
    with dcltool.Progress(output) as progress:
        if keywords.get("shard") is not None:
            options.check_not_input(inputs, output)
            output.parent.mkdir(parents=True, exist_ok=True)
            with staged_files(output) as (file,):
                (result := run()).write(file)
            click.echo(f"Wrote {output}. {result}")
            return
        check_folder(output, writes, inputs)
        (result := run()).summary["input"] |= _about(source)
        if test:
            result.summary.get("external", result.summary)["test"] |= _about(test)
        result.write(output)
    click.echo(f"{result}\nReport: {output / 'report.html'}")


def _about(path: Path) -> dict[str, str]:
    from dcltool.files.folder import checksum

    return {"file": click.format_filename(path.name), "sha256": checksum(path)}
