"""Which of an evaluation's tasks are done already, and which are this process's to do.

A task is a fold or a permutation. Its result depends on nothing but the evaluation's identity and
its own number, so it makes no difference where or when it ran.
"""

import hashlib
import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from dcltool.engine.notes import Notes
from dcltool.engine.workers import as_finished, progress_bar, worker_count
from dcltool.errors import DclError, counted, logger
from dcltool.io.atomic import PathLike, nearest_folder, staged_files
from dcltool.io.work_file import Damaged, append_work, read_work, write_work
from dcltool.validation.shards import Shard, Shards, merged, parse_share

_WORTH_KEEPING = 60  # Seconds.


@dataclass
class Ledger:
    """`done` holds each finished task's result and warnings, by name. `progress` keeps them too."""

    jobs: int = 1
    identity: dict[str, str] = field(default_factory=dict)
    share: tuple[int, int] | None = None
    merging: bool = False
    progress: Path | None = None
    done: dict[str, Any] = field(default_factory=dict)
    resumed: bool = False
    _dealt: int = 0

    def run(
        self,
        kind: str,
        function: Callable[[list[Any]], list[Any]],
        tasks: Sequence[Any],
        notes: Notes,
        together: int = 1,
        stop: Callable[[list[Any]], int | None] | None = None,
    ) -> list[Any]:
        """The result of each task of this share, in order.

        `function` takes up to `together` tasks, and returns plain data for each. `stop` gets the
        first results, and says how many of them are wanted, or None if it needs more.
        """
        number, count = self.share or (1, 1)
        own = range((number - 1 - self._dealt) % count, len(tasks), count)
        self._dealt += len(tasks)
        named = {f"{kind} {i + 1}": tasks[i] for i in own}
        waiting = [name for name in named if name not in self.done]
        if waiting and self.merging:
            raise DclError(f"The shards lack {waiting[0]}: one is truncated. Run them again.")

        def wanted() -> int | None:
            first = takewhile(self.done.__contains__, named)
            return None if stop is None else stop([self.done[name][0] for name in first])

        workers = worker_count(self.jobs, len(waiting))
        rounds = _few(waiting, workers) if stop else _rounds(waiting, workers, together)
        with progress_bar(f"{kind.capitalize()}s", len(waiting)) as advance:
            for groups in takewhile(lambda _: wanted() is None, rounds):
                calls = [([named[name] for name in group],) for group in groups]
                for i, (results, warned) in as_finished(function, calls, self.jobs):
                    for name, result in zip(groups[i], results, strict=True):
                        self.done[name] = result, warned
                        self._keep(name)
                    advance(len(results))
        names = list(named)[: wanted()]
        notes.add(*(text for name in names for text in self.done[name][1]))
        return [self.done[name][0] for name in names]

    def shard(self) -> Shard:
        assert self.share is not None
        return Shard(*self.share, self.identity, dict(sorted(self.done.items())))

    def resume(self, output: Path) -> None:
        """The name holds the identity, so that no other evaluation takes this one's progress."""
        name = f".dcltool-progress-{_digest([output.resolve().name, self.identity, self.share])}"
        homes = [output.resolve(), *output.resolve().parents]
        earlier = (home / name for home in homes if (home / name).is_file())
        self.progress = next(earlier, nearest_folder(homes[0]) / name)
        if self.progress.exists():
            with suppress(Damaged):
                lines = read_work(self.progress)
                next(lines)
                for task in lines:
                    self.done |= task
            self.resumed = True
            self._rewrite(self.progress)
            logger.info("Resuming after %s.", counted(len(self.done), "finished task"))

    def _keep(self, name: str) -> None:
        if self.progress is not None and self.progress.exists():
            append_work(self.progress, name, self.done[name])
        elif self.progress is not None:
            self._rewrite(self.progress)

    def _rewrite(self, path: Path) -> None:
        with staged_files(path) as (stand_in,):
            stand_in.touch(0o600)  # It may lie beside a folder of results that is private.
            write_work(stand_in, {"identity": self.identity}, self.done)


def _few(names: list[str], workers: int) -> Iterator[list[list[str]]]:
    """A task for each worker at a time, so that little is done in vain."""
    for start in range(0, len(names), max(workers, 1)):
        yield [[name] for name in names[start : start + workers]]


def _rounds(names: list[str], workers: int, together: int) -> Iterator[list[list[str]]]:
    """Groups of tasks, a list at a time. They grow to about a minute, which a kill may lose."""
    size, alone = 1, 0.0
    while names and together > 1:
        now, names, started = names[: size * workers], names[size * workers :], time.monotonic()
        yield [now[i::workers] for i in range(min(workers, len(now)))]
        took = time.monotonic() - started
        if 2 * took < max(_WORTH_KEEPING, 4 * (alone := alone or took)):
            size = min(2 * size, together)
    yield [[name] for name in names]


def _digest(value: Any) -> str:
    text = json.dumps(value, sort_keys=True, default=lambda array: array.tolist())
    return hashlib.sha256(text.encode()).hexdigest()[:24]


class Progress:
    """Keeps an evaluation's finished tasks near `output`, until the `with` block succeeds."""

    def __init__(self, output: PathLike) -> None:
        self.output, self.ledger = Path(output), Ledger()
        self._started = time.monotonic()

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if (path := self.ledger.progress) is None:
            return
        # An early error is most likely a refusal, which should leave nothing behind.
        early = not self.ledger.resumed and time.monotonic() - self._started < _WORTH_KEEPING
        refused = kind and issubclass(kind, Exception) and not issubclass(kind, MemoryError)
        if kind is None or (early and refused):
            path.unlink(missing_ok=True)
        elif path.exists():
            done = counted(len(self.ledger.done), "finished task")
            logger.info("The same command will resume after %s, which %s holds.", done, path)


@dataclass(frozen=True)
class Sharing:
    """The options that divide an evaluation between workers, processes or attempts."""

    jobs: int = 1
    progress: Progress | None = None
    shard: str | None = None
    merge: Shards | None = None

    def __post_init__(self) -> None:
        if self.share and self.merge is not None:
            raise DclError("--shard writes one shard, and --merge joins them all. Give one.")

    @property
    def share(self) -> tuple[int, int] | None:
        return None if self.shard is None else parse_share(self.shard)

    def ledger(self, parts: Callable[[], Mapping[str, Any]]) -> Ledger:
        """`parts` gives all that the tasks' results depend on."""
        ledger = Ledger(self.jobs, share=self.share, merging=self.merge is not None)
        if self.share or ledger.merging or self.progress:
            ledger.identity = {name: _digest(part) for name, part in parts().items()}
        if self.merge is not None:
            ledger.done = merged(self.merge, ledger.identity)
        elif self.progress is not None:
            self.progress.ledger = ledger
            ledger.resume(self.progress.output)
        return ledger
