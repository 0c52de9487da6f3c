"""A folder of results: it holds one run's files, and all of the user's.

report.html ends with the checksums of what its run wrote. A later run replaces or removes only
files that still match those.
"""

import hashlib
import json
import re
from base64 import b64encode
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dcltool.errors import DclError, listing, logger
from dcltool.io.atomic import PathLike, is_among, nearest_folder, put_in_place, scratch

REPORT = "report.html"
_RECEIPT = b"<!-- dcltool wrote "
TABLES = {
    "metrics.json": ["predictions.tsv"],
    "comparison.json": ["comparison.tsv", "differences.tsv", "predictions.tsv"],
    "collection.json": ["comparison.tsv"],
}


def figure_files(*names: str) -> list[str]:
    return [f"{name}.{kind}" for name in names for kind in ("png", "pdf")]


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
        return _without_receipt(folder, present, report) if is_ours else set()
    with suppress(ValueError, TypeError):
        written = dict(json.loads(receipt.strip().removesuffix(b"-->")))
        now = {name: checksum(folder / name) for name in written.keys() & present}
        now[REPORT] = hashlib.sha256(page).hexdigest()
        return {name for name in now if now[name] == written.get(name)}
    return set()


def _without_receipt(folder: Path, present: set[str], report: bytes) -> set[str]:
    """A run wrote the tables that its summary implies, and the figures that its report holds. The
    summary came first, and the report about last."""
    written = {name: (folder / name).stat().st_mtime for name in present}
    drawn = (path.stem for path in folder.glob("*.png") if _is_shown(path, report))
    figures, found = figure_files(*drawn), set[str]()
    for file, tables in TABLES.items():
        with suppress(OSError, ValueError, LookupError, TypeError):
            summary = json.loads((folder / file).read_bytes())
            if "dcltool" not in summary["versions"]:
                continue
            names = [REPORT, file, *tables, *figures]
            names += ["panel.tsv", "model.dcl"] * ("discovery" in summary)
            names += ["test_predictions.tsv"] * ("external" in summary)
            names += ["auc_scores.tsv"] * ('"basis": "matched"' in json.dumps(summary))
            start, end = written[file] - 1, min(written[REPORT] + 1, written[file] + 120)
            found |= {name for name in present.intersection(names) if start <= written[name] <= end}
    return found


def _is_shown(picture: Path, report: bytes) -> bool:
    small = picture.is_file() and 0 < picture.stat().st_size < len(report)
    return small and b64encode(picture.read_bytes()) in report
