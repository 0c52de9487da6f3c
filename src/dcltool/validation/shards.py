"""A share of an evaluation's tasks, and the checks before shares are joined."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dcltool.errors import DclError, counted, listing
from dcltool.io.atomic import PathLike, staged_files
from dcltool.io.work_file import read_work, write_work

MAX_SHARDS = 10_000
# The parts of an identity, and how each is called where a shard's differs.
_PARTS = {
    "software": "another version of dcltool, a plugin or a library",
    "input": "another input, or other samples, labels or subjects of it",
    "recipe": "another recipe",
    "validation": "other options for the validation: splits, seed, permutations or measures",
}


@dataclass(frozen=True, repr=False)
class Shard:
    """Share `number` of `count` of an evaluation's folds and permutations."""

    number: int
    count: int
    identity: dict[str, str]
    tasks: dict[str, Any]

    def __repr__(self) -> str:
        kinds = Counter(name.split()[0] for name in self.tasks)
        held = " and ".join(counted(n, kind) for kind, n in kinds.items())
        return f"Shard {self.number} of {self.count}, with {held or 'nothing left to do'}."

    def write(self, path: PathLike) -> None:
        header = {"number": self.number, "count": self.count, "identity": self.identity}
        with staged_files(path) as (stand_in,):
            write_work(stand_in, header, self.tasks)

    @classmethod
    def read(cls, path: Path) -> "Shard":
        if not path.is_file():
            raise DclError(f"There is no file {path}. Check the path.")
        header, *tasks = read_work(path)
        if header.keys() != {"number", "count", "identity"}:
            raise DclError(f"{path} is the progress of an unfinished run, and no shard. Rerun it.")
        return cls(**header, tasks={k: v for task in tasks for k, v in task.items()})


Shards = Sequence[PathLike | Shard] | PathLike


def parse_share(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", str(text))
    if not found or not 1 <= int(found[1]) <= int(found[2]) <= MAX_SHARDS:
        raise DclError(
            f"--shard takes I/N, such as 2/4, with I from 1 to N and N up to {MAX_SHARDS:,}; "
            f"not {text!r}."
        )
    return int(found[1]), int(found[2])


def merged(sources: Shards, identity: dict[str, str]) -> dict[str, Any]:
    named: list[tuple[str, Shard]] = []
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        if isinstance(source, Shard):
            named.append((f"Shard {source.number}/{source.count}", source))
        else:
            paths = sorted(Path(source).glob("[!.]*")) if Path(source).is_dir() else [Path(source)]
            named += [(str(path), Shard.read(path)) for path in paths]
    if not named:
        raise DclError(
            "--merge found no shard. Name the files that --shard wrote, or their folder."
        )
    count, seen = named[0][1].count, dict[int, str]()
    for name, shard in named:
        for part, other in _PARTS.items():
            if shard.identity.get(part) != identity[part]:
                raise DclError(
                    f"{name} was made with {other}. Merge with the same command that wrote the "
                    "shards, changing only --shard, --jobs and the output."
                )
        if shard.count != count:
            raise DclError(
                f"{name} is one of {shard.count} shards, and {named[0][0]} one of {count}. Merge "
                "the shards of one division."
            )
        if shard.number in seen:
            raise DclError(
                f"Shard {shard.number}/{count} is there twice, as {seen[shard.number]} and as "
                f"{name}. Give each once."
            )
        seen[shard.number] = name
    if missing := [f"{i}/{count}" for i in range(1, count + 1) if i not in seen]:
        raise DclError(f"The merge lacks the shard {listing(missing)}. Run it with --shard.")
    return {name: result for _, shard in named for name, result in shard.tasks.items()}
