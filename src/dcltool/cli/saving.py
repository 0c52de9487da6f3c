"""`fit` and `calibrate` on the command line: the model file, and the formula beside it."""

from contextlib import ExitStack, suppress
from pathlib import Path
from textwrap import fill
from typing import Any

import dcltool
from dcltool.errors import DclError
from dcltool.io.atomic import is_among, staged_files
from dcltool.io.tables import table_text, write_table
from dcltool.options.spelling import spelt


def make_and_save(
    command: str,
    inputs: list[Path],
    source: Path,
    output: Path,
    formula: Path | None = None,
    **options: Any,
) -> str:
    """Returns what to print. An earlier model's formula goes when that model does."""
    before = [dcltool.load_model(options.pop("model"))] if command == "calibrate" else []
    beside = output.with_name(f"{output.name.removesuffix('.dcl')}.formula.tsv")
    outdated = _is_formula_of(beside, output) and not is_among(beside, inputs)
    with (
        ExitStack() as afterwards,
        staged_files(output, *filter(None, [formula])) as (file, *named),
    ):
        (model := getattr(dcltool, command)(*before, dcltool.read(source), **options)).write(file)
        if (table := model.formula) is None:
            if formula:
                raise DclError(
                    f"The recipe {model.recipe} has no formula, since it is not linear. Leave out "
                    "--formula, or use --classifier "
                    f"{model.target.search['classifier']} with no reducer."
                )
        elif formula:
            write_table(table, *named)
        elif beside.exists() and not outdated:
            raise DclError(
                f"The formula would replace {beside}, which is not that of a model in {output}. "
                "Move it away, or name another file with --formula."
            )
        else:
            write_table(table, *afterwards.enter_context(staged_files(formula := beside)))
    if outdated and not (formula and is_among(beside, [formula])):
        beside.unlink()
    said = [
        f"Wrote {output}{f' and {formula}' * bool(formula)}. {model}",
        f"Recipe: {model.recipe}",
    ]
    if before:
        from dcltool.report.result import target_part

        wording = target_part(model.target.kind, "wording")
        said += [fill(line, 100) for line in wording.describe_calibration(model)]
    said += [fill(table["note"][0], 100)] if table is not None else []
    said += [fill(f"Warning: {spelt(doubt)}", 100) for doubt in model.doubts]
    return "\n".join(filter(None, said))


def _is_formula_of(formula: Path, model: Path) -> bool:
    with suppress(DclError):
        if formula.is_file() and (table := dcltool.load_model(model).formula) is not None:
            return formula.read_bytes() == table_text(table).encode()
    return False
