"""Makes click's commands from the declarations."""

import os
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from dcltool.errors import DclError, listing
from dcltool.options.commands import EXAMPLE, IMPORT
from dcltool.options.declaration import Command, Option
from dcltool.options.simulation import SIMULATION
from dcltool.options.spelling import speaking, worded
from dcltool.plugin.declaration import Param

_FILE = click.Path(path_type=Path)
_IDLE = "Has no effect here."
_METAVARS = {"int": "N", "float": "NUMBER", "columns": "COL1,COL2", "text": "TEXT"}


def param_rows(parameters: Iterable[Param]) -> list[tuple[str, str]]:
    return [(f"{p.name}={p.show(p.default)}", f"{p.help} Takes {p.expects}.") for p in parameters]


def _option(option: Option) -> click.Option:
    said = f"{option.label}. {option.help} {'Repeatable.' * option.repeatable}".strip()
    if option.default not in (None, "") and option.type != "bool":
        said += f"  [default: {option.show(option.default)}]"
    metavar = option.metavar or "|".join(option.choices) or _METAVARS.get(option.type)
    return click.Option(
        [option.name, *(option.flags or [option.flag])],
        help=said,
        metavar="FILE" if option.file and not option.metavar else metavar,
        type=_FILE if option.file else None,
        is_flag=option.type == "bool" or None,
        multiple=option.type != "bool",
        required=option.required,
    )


def _typed(option: Option, values: Any, command: Command) -> Any:
    """A repeated list adds to the first. A second input file is refused, as is any other repeat in
    `import`. Elsewhere the last setting holds, so that a pipeline's `ext.args` can override one."""
    if option.repeatable or option.type == "bool":
        return option.parse(values)
    if option.is_list:
        return option.parse(",".join(values))
    if len({*values}) > 1 and (command is IMPORT or option.file not in ("", "output")):
        raise DclError(f"{option.flag} is given twice, as {listing(values)}. Give it once.")
    return option.parse(values[-1])


class DeclaredCommand(click.Command):
    def __init__(self, command: Command) -> None:
        arguments = [
            click.Argument(
                [name],
                metavar=metavar,
                required=True,
                nargs=-1 if metavar.endswith("...") else 1,
                type=None if "|" in metavar else _FILE,
            )
            for name, metavar in command.arguments.items()
        ]
        options = [*map(_option, command.options.values())]
        if "jobs" not in command.options:  # A pipeline passes its number of cores to every command.
            options.append(click.Option(["--jobs"], type=int, expose_value=False, help=_IDLE))
        super().__init__(command.name, params=[*arguments, *options], help=command.summary)
        self.declared = command

    def invoke(self, ctx: click.Context) -> None:
        """An option that was not typed is left out, so that the function's default applies."""
        default = click.core.ParameterSource.DEFAULT
        given = {k: v for k, v in ctx.params.items() if ctx.get_parameter_source(k) != default}
        style = "fields" if os.environ.get("DCLTOOL_INTERFACE") == "galaxy" else "flags"
        with speaking(self.declared, style):
            click.echo(worded(self._run)(given))

    def _run(self, given: dict[str, Any]) -> str:
        declared = self.declared.options
        given = {
            k: _typed(declared[k], v, self.declared) if k in declared else v
            for k, v in given.items()
        }
        return import_module("dcltool.cli.running").run(self.declared, given)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from dcltool.plugin.registry import registry

        for kind in self.declared.kinds:
            with formatter.section(f"{kind.capitalize()}s"):
                formatter.write_dl([(m.name, m.summary) for m in registry().methods(kind)])
        if self.declared.kinds:
            formatter.write_paragraph()
            formatter.write_text("`dcltool plugins NAME` lists a method's parameters.")
        if self.declared is EXAMPLE:
            with formatter.section("Parameters of simulated"):
                formatter.write_dl(param_rows(SIMULATION))
