"""`collect`: finished results of several data sets, recipes and test cohorts, side by side."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from dcltool.api.finished import Finished, read_finished
from dcltool.api.result import write_json
from dcltool.errors import DclError, counted
from dcltool.evaluators.paired import differences
from dcltool.files.atomic import PathLike
from dcltool.files.folder import staged_folder
from dcltool.files.tables import write_table
from dcltool.output.collection import collection_text, write_collection
from dcltool.output.comparison import score_columns

FORMAT = 1
_SCORES = ("bsr", "auc", "behind_best", "auc_behind_best")
_COLUMNS = (
    *("group", "dataset", "test", "label", "validation", "recipe", "features"),
    *(f"{name}{end}" for name in _SCORES for end in ("", "_low", "_high")),
    *("chance", "p_value", "verdict", "failed_checks", "folder"),
)


@dataclass(frozen=True, repr=False)
class Collection:
    """`summary` is the content of collection.json. A group's recipes share samples and folds."""

    summary: dict[str, Any]

    @property
    def table(self) -> pd.DataFrame:
        rows = [
            score_columns(
                row,
                **{key: row[key] for key in ("dataset", "features", "p_value", "folder")},
                group=number,
                test=group["test"] and group["test"]["name"],
                label=group["label"],
                validation=group["validation"]["scheme"],
                chance=group["chance"],
                recipe=row["name"],
                verdict=row["verdict"]["headline"],
                failed_checks=", ".join(check["name"] for check in row["failed_checks"]),
            )
            for number, group in enumerate(self.summary["groups"], start=1)
            for row in group["recipes"]
        ]
        return pd.DataFrame(rows, columns=_COLUMNS)

    def __repr__(self) -> str:
        return collection_text(self.summary)

    def write(self, folder: PathLike) -> None:
        """Write the table, the summary, the figures and the report, all or none."""
        for name in ("metrics.json", "comparison.json"):
            if Path(folder, name).exists():
                raise DclError(
                    f"{folder} holds the results of another command ({name}), and this would "
                    "replace them. Name another folder."
                )
        with staged_folder(folder) as stand_in:
            write_json(self.summary, stand_in / "collection.json")
            write_table(self.table, stand_in / "comparison.tsv")
            write_collection(self.summary, stand_in)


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
        raise DclError(
            "There is nothing to collect. Name a folder that evaluate or discover wrote."
        )
    seen: dict[Path, Path] = {}
    for path in paths:
        if path.resolve() in seen:
            raise DclError(f"{seen[path.resolve()]} is given twice. Give each folder once.")
        seen[path.resolve()] = path
    found = [
        each
        for path, name in zip(paths, _names(datasets, len(paths)), strict=True)
        for each in read_finished(path, name)
    ]
    alike: dict[tuple[Any, ...], list[Finished]] = {}
    for each in found:
        alike.setdefault(each.key, []).append(each)
    groups = [_group(members) for members in alike.values()]
    order = list(dict.fromkeys(group["dataset"] for group in groups))
    groups.sort(key=lambda group: (order.index(group["dataset"]), group["test"] is not None))
    versions: dict[str, list[str]] = {}
    for name, number in sorted({item for each in found for item in each.versions.items()}):
        versions.setdefault(name, []).append(number)
    return Collection({"format": FORMAT, "groups": groups, "versions": versions})


def _names(datasets: Sequence[str] | str, count: int) -> Sequence[str | None]:
    names = [datasets] if isinstance(datasets, str) else list(datasets)
    if len(names) not in (0, 1, count):
        raise DclError(
            f"There are {counted(len(names), 'name')} for {counted(count, 'folder')}. Give "
            "--dataset once for each folder, in their order, or once for all."
        )
    if not all(name.strip() for name in names):
        raise DclError("A name given to --dataset is empty. Name each data set.")
    return names * (count // len(names)) if names else [None] * count


def _group(members: list[Finished]) -> dict[str, Any]:
    """Results on the same samples and folds, from the highest BSR down."""
    dataset = ", ".join(dict.fromkeys(each.row["dataset"] for each in members))
    best, *others = members = sorted(members, key=lambda each: -each.row["bsr"]["value"])
    uses = Counter(each.row["name"] for each in members)
    for row in (each.row for each in members if uses[each.row["name"]] > 1):
        row["name"] += f" ({row['folder']})"
    known = [each.held_out.subjects for each in members if each.held_out.subjects.size]
    for each in others if known else ():
        gaps = differences(replace(best.held_out, subjects=known[0]), each.held_out)
        each.row.update(behind_best=gaps["bsr"], auc_behind_best=gaps["auc"])
    return {"dataset": dataset, **best.setting, "recipes": [each.row for each in members]}
