"""Options and help that several commands share."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from dcltool.errors import DclError
from dcltool.files.atomic import is_among
from dcltool.plugin.declaration import Kind, Param

Decorator = Callable[[Any], Any]
FILE = click.Path(path_type=Path)


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _pairs(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise click.BadParameter(f"write NAME=VALUE, not {text!r}.")
        if pairs.setdefault(name.strip(), value) != value:
            raise click.BadParameter(f"{name.strip()} is given twice. Give it once.")
    return pairs


def output_file(metavar: str) -> Decorator:
    return click.option(
        "-o", "--output", metavar=metavar, type=FILE, required=True, help="File to write."
    )


source = click.argument("source", metavar="IN.h5ad", type=FILE)
output = output_file("OUT.h5ad")
n_features = click.option(
    "--n-features", type=int, metavar="K", help="Size of the panel.  [default: the method's]"
)
params = click.option(
    "-p",
    "--param",
    "params",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_pairs,
    help="A method's parameter; METHOD.NAME=VALUE where several run. Repeatable.",
)
# Accepted so that a pipeline can pass its CPU count to every command.
jobs_unused = click.option("--jobs", type=int, expose_value=False, help="Has no effect here.")
roles = together(
    click.option("--label", metavar="COL", help="Column that holds each sample's class."),
    click.option(
        "--subject",
        metavar="COL|none",
        help="Column that says whose sample it is. Looked for if not given.",
    ),
    click.option("--batch", metavar="COL", help="Column that holds each sample's batch."),
)
recipe = together(
    click.option("--selector", metavar="NAME|none", help="In place of the file's selector."),
    n_features,
    click.option("--reducer", metavar="NAME|none", help="In place of the file's reducer."),
    click.option("--classifier", metavar="NAME", help="[default: logistic]"),
    click.option("--features", metavar="FILE", type=FILE, help="A panel chosen elsewhere."),
)
specificity = click.option(
    "--specificity", type=float, metavar="0.9", help="Also set a threshold for this specificity."
)
max_absent = click.option(
    "--max-absent",
    default=0.4,
    show_default=True,
    help="Share of the model's weight that new samples may lack.",
)
allow_patient_data = click.option(
    "--allow-patient-data", is_flag=True, help="Save a model even if it holds patients' values."
)
cohort = together(
    roles,
    click.option("--positive", metavar="CLASS", help="Of two classes, the one to detect."),
    click.option(
        "--only",
        metavar="COL=V1,V2",
        multiple=True,
        callback=lambda ctx, option, rules: rules or None,
        help="Use only these samples. Repeatable.",
    ),
    click.option("--bins", metavar="0,8,16", help="Cut a numeric label into right-closed classes."),
    click.option("--cut", metavar="EDGE", help="An edge of --bins; also score early against late."),
    click.option("--seed", type=int, help="Random seed.  [default: the file's, or 0]"),
    click.option(
        "--device",
        type=click.Choice(["auto", "cpu", "cuda"], case_sensitive=False),
        default="auto",
        show_default=True,
        help="Where networks train.",
    ),
)
common = together(
    cohort,
    params,
    click.option(
        "--tune",
        metavar="NAME=V1,V2",
        multiple=True,
        callback=_pairs,
        help="Candidates for a parameter, chosen inside each training fold. Repeatable.",
    ),
)


def declared(parameters: Iterable[Param]) -> Decorator:
    """An option for each declared parameter."""
    return together(
        *(
            click.option(
                f"--{param.name.replace('_', '-')}",
                metavar="|".join(param.choices) or {"text": "TEXT"}.get(param.type, "NUMBER"),
                default=param.show(param.default),
                show_default=param.default != "",
                help=param.help,
            )
            for param in parameters
        )
    )


def given(keywords: dict[str, Any]) -> dict[str, Any]:
    """Those of a command's options that were typed."""
    origin = click.get_current_context().get_parameter_source
    return {k: v for k, v in keywords.items() if origin(k) != click.core.ParameterSource.DEFAULT}


def param_rows(parameters: Iterable[Param]) -> list[tuple[str, str]]:
    return [(f"{p.name}={p.show(p.default)}", f"{p.help} Takes {p.expects}.") for p in parameters]


def listing_methods(*kinds: Kind) -> type[click.Command]:
    """A command whose help ends with the installed methods of these kinds."""

    class Command(click.Command):
        def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
            from dcltool.plugin.registry import registry

            for kind in kinds:
                with formatter.section(f"{kind.capitalize()}s"):
                    formatter.write_dl([(m.name, m.summary) for m in registry().methods(kind)])
            formatter.write_paragraph()
            formatter.write_text("`dcltool plugins NAME` lists a method's parameters.")

    return Command


def check_not_input(inputs: Sequence[Path | None], *outputs: Path | None) -> None:
    for path in outputs:
        if path is not None and is_among(path, inputs):
            raise DclError(f"{path} is the input, and would be lost. Give the output another name.")


def check_update(source: Path, output: Path, *others: Path | None) -> None:
    """Only an .h5ad file may be updated in place."""
    from dcltool.files.h5ad import H5ad

    check_not_input([source], None if H5ad().accepts(source) else output, *others)
