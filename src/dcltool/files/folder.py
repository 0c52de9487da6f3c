"""A folder of results: it holds one run's files, and all of the user's.

report.html ends with the checksums of what its run wrote. A later run replaces or removes only
files that still match those.
"""

import hashlib
import json
import logging
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dcltool.errors import DclError, listing
from dcltool.files.atomic import PathLike, is_among, nearest_folder, put_in_place, scratch

logger = logging.getLogger("dcltool")

REPORT = "report.html"
_RECEIPT = b"<!-- dcltool wrote "


def _figures(*names: str) -> list[str]:
    return [f"{name}.{kind}" for name in names for kind in ("png", "pdf")]


# What each command writes, whatever its options.
EVALUATED = [REPORT, "metrics.json", "predictions.tsv", *_figures("bsr", "confusion", "roc")]
DISCOVERED = [
    *(*EVALUATED, "panel.tsv", "model.dcl"),
    *_figures("distributions", "heatmap", "panel_size", "embedding"),
]
COMPARED = [
    *(REPORT, "comparison.json", "comparison.tsv", "differences.tsv", "predictions.tsv"),
    *_figures("comparison"),
]


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_folder(
    target: PathLike, names: Collection[str], inputs: Collection[Path] = ()
) -> set[str]:
    """Refuse a folder in which writing `names` would lose an input, or a file of the user's.

    Returns the earlier run's files, which may go.
    """
    folder = Path(target)
    for path in (folder.resolve(), *folder.resolve().parents):
        if path.exists() and not path.is_dir():
            raise DclError(f"Cannot write into {target}: {path} is a file. Name a folder.")
    scratch(nearest_folder(folder.resolve()), target).cleanup()
    ours = _earlier_run(folder)
    for name in sorted({*names, *ours}):
        if is_among(folder / name, inputs):
            raise DclError(
                f"{folder / name} is an input, and this run would replace the results in "
                f"{target}. Name another folder."
            )
    if theirs := sorted(name for name in names if (folder / name).exists() and name not in ours):
        raise DclError(
            f"This run would replace {listing(theirs)} in {target}, which no earlier run there "
            "wrote or which has been changed since. Name another folder"
            + ("." if REPORT in theirs else ", or move that away.")
        )
    return ours


@contextmanager
def staged_folder(target: PathLike) -> Iterator[Path]:
    """Yield a stand-in for the folder, and move its files into place if the block succeeds."""
    check_folder(target, ())
    final = Path(target).resolve()
    with scratch(nearest_folder(final), target) as home:
        stand_in = Path(home, "results")
        stand_in.mkdir()
        yield stand_in
        written = {path.name: checksum(path) for path in sorted(stand_in.iterdir())}
        with (stand_in / REPORT).open("ab") as report:
            report.write(_RECEIPT + json.dumps(written).encode() + b" -->\n")
        if not final.exists():
            final.parent.mkdir(parents=True, exist_ok=True)
            stand_in.rename(final)
            return
        outdated = sorted(check_folder(target, written) - written.keys())
        for name in outdated:
            (final / name).unlink()
        if outdated:
            logger.warning("Removed the earlier run's %s from %s.", listing(outdated, 30), target)
        for name in sorted(written, key=REPORT.__eq__):
            put_in_place(stand_in / name, final / name)


def _earlier_run(folder: Path) -> set[str]:
    """The files that the folder's last run wrote, as far as they are unchanged."""
    present = {path.name for path in folder.glob("*") if path.is_file()}
    report = (folder / REPORT).read_bytes() if REPORT in present else b""
    page, signed, receipt = report.rpartition(_RECEIPT)
    if not signed:
        is_ours = re.search(rb"Seed \d+.*dcltool \d", report, re.DOTALL)
        return _without_receipt(folder, present) if is_ours else set()
    with suppress(ValueError, TypeError):
        written = dict(json.loads(receipt.strip().removesuffix(b"-->")))
        now = {name: checksum(folder / name) for name in written.keys() & present}
        now[REPORT] = hashlib.sha256(page).hexdigest()
        return {name for name in now if now[name] == written.get(name)}
    return set()


def _without_receipt(folder: Path, present: set[str]) -> set[str]:
    """A run wrote what its summary implies: the summary first, and the report about last."""
    written = {name: (folder / name).stat().st_mtime for name in present}
    found: set[str] = set()
    for file in ("metrics.json", "comparison.json", "collection.json"):
        names: list[str] = []
        with suppress(OSError, ValueError, LookupError, TypeError):
            summary = json.loads((folder / file).read_bytes())
            if "dcltool" not in summary["versions"]:
                continue
            if file == "comparison.json":
                names += COMPARED
            elif file == "collection.json":
                groups = enumerate(summary["groups"], start=1)
                drawn = (f"comparison_{n}" for n, group in groups if len(group["recipes"]) > 1)
                names += [REPORT, file, "comparison.tsv", *_figures(*drawn)]
            else:
                metrics = summary["metrics"]
                names += DISCOVERED if "discovery" in summary else EVALUATED
                names += _figures("calibration") * ("calibration" in metrics)
                names += _figures("permutation") * ("null" in metrics["bsr"])
                names += ["auc_scores.tsv"] * (metrics["auc"]["basis"] == "matched")
                names += ["test_predictions.tsv"] * ("external" in summary)
            start, end = written[file] - 1, min(written[REPORT] + 1, written[file] + 120)
            found |= {name for name in present.intersection(names) if start <= written[name] <= end}
    return found
