"""`collect`: finished results of several data sets, recipes and test cohorts, side by side."""

import os
from collections.abc import Sequence
from pathlib import Path

from dcltool.errors import DclError, counted
from dcltool.io.atomic import PathLike
from dcltool.options.spelling import worded
from dcltool.report.collection import Collection
from dcltool.validation.stored_scores import summarize_folders


@worded
def collect(
    folders: Sequence[PathLike] | PathLike, datasets: Sequence[str] | str = ()
) -> Collection:
    """Compare the folders that `evaluate` and `discover` wrote. Nothing is fitted again.

    `datasets` names each folder's data set, or that of all, in place of its input file.

    >>> import dcltool
    >>> home, iris = getfixture("tmp_path"), dcltool.example("iris")
    >>> for name in ("svm", "logistic"):
    ...     dcltool.evaluate(iris, label="label", classifier=name, repeats=1).write(home / name)
    >>> table = collect([home / "svm", home / "logistic"], "iris").table
    >>> table["behind_best"].notna().tolist()
    [False, True]
    """
    paths = [Path(f) for f in ([folders] if isinstance(folders, str | os.PathLike) else folders)]
    if not paths:
        raise DclError("There is nothing to collect. Name a folder of evaluate or discover.")
    seen: dict[Path, Path] = {}
    for path in paths:
        if path.resolve() in seen:
            raise DclError(f"{seen[path.resolve()]} is given twice. Give each folder once.")
        seen[path.resolve()] = path
    count = len(paths)
    names = [datasets] if isinstance(datasets, str) else list(datasets)
    if len(names) not in (0, 1, count):
        raise DclError(
            f"There are {counted(len(names), 'name')} for {counted(count, 'folder')}. Give "
            "--dataset a name for each folder, in their order, or one for all."
        )
    if not all(name.strip() for name in names):
        raise DclError("A name given to --dataset is empty. Name each data set.")
    each = names * (count // len(names)) if names else [""] * count
    return Collection(summarize_folders(paths, each))
