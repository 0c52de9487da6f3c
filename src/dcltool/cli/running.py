"""Runs a command on files, so that no input is lost and the outputs appear together."""

from pathlib import Path
from typing import Any

import click

import dcltool
from dcltool.cli import actions
from dcltool.cli.saving import make_and_save
from dcltool.errors import DclError
from dcltool.io.atomic import is_among, staged_files
from dcltool.io.folder import check_folder, checksum
from dcltool.io.h5ad import H5ad
from dcltool.options.declaration import Command

_RESULTS = {"evaluate": "Evaluation", "discover": "Discovery", "compare": "Comparison"}


def run(command: Command, given: dict[str, Any]) -> str:
    """Returns what to print."""
    written = [name for name, o in command.options.items() if o.file == "output" and name in given]
    values = (given[name] for name in given if name not in (*written, "merge"))
    listed = (each for v in values for each in (v if isinstance(v, tuple) else [v]))
    inputs = [each for each in listed if isinstance(each, Path)]
    if command.name in _RESULTS:
        return _score(command.name, inputs, **given)
    if command.name in ("fit", "calibrate"):
        _check_not_input(inputs, *(given[name] for name in written))
        return make_and_save(command.name, inputs, **given)
    if command.name == "qc":
        return _inspect(inputs, **given)
    if command.name == "collect":
        return _report(given.pop("output"), dcltool.collect(**given))
    # Only an .h5ad file may be updated in place.
    updates = command.name in ("preprocess", "select", "reduce") and H5ad().accepts(given["source"])
    _check_not_input(inputs, *(given[n] for n in written if not (updates and n == "output")))
    with staged_files(*(given[name] for name in written)) as stand_ins:
        action = getattr(actions, command.name.replace("import", "import_data").replace("-", "_"))
        staged = dict(zip(written, stand_ins, strict=True))
        return action(**given | staged).replace(str(staged["output"]), str(given["output"]))


def _check_not_input(inputs: list[Path], *outputs: Path) -> None:
    for path in outputs:
        if is_among(path, inputs):
            raise DclError(f"{path} is the input, and would be lost. Give the output another name.")


def _score(name: str, inputs: list[Path], source: Path, output: Path, **given: Any) -> str:
    def result() -> Any:
        second = {"test": dcltool.read(test)} if test else {}
        return getattr(dcltool, name)(dcltool.read(source), **given | second, progress=progress)

    test = given.get("test")
    with dcltool.Progress(output) as progress:
        if "shard" in given:
            _check_not_input(inputs, output)
            output.parent.mkdir(parents=True, exist_ok=True)
            with staged_files(output) as (file,):
                (shard := result()).write(file)
            return f"Wrote {output}. {shard}"
        check_folder(output, getattr(dcltool, _RESULTS[name]).files(), inputs)
        (found := result()).summary["input"] |= _about(source)
        if test or given.get("test_cohort"):
            found.summary.get("external", found.summary)["test"] |= _about(test or source)
        return _report(output, found)


def _inspect(inputs: list[Path], source: Path, output: Path, **given: Any) -> str:
    check_folder(output, dcltool.QualityReport.files(), inputs)
    (found := dcltool.qc(dcltool.read(source), **given)).summary["input"] |= _about(source)
    return _report(output, found)


def _about(path: Path) -> dict[str, str]:
    return {"file": click.format_filename(path.name), "sha256": checksum(path)}


def _report(folder: Path, result: Any) -> str:
    result.write(folder)
    return f"{result}\nReport: {folder / 'report.html'}"
