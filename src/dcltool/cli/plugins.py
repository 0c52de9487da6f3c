"""`plugins`."""

import json

import click

import dcltool
from dcltool.cli.commands import param_rows
from dcltool.errors import unknown
from dcltool.plugin.declaration import KINDS


@click.command()
@click.argument("name", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print the declarations as JSON.")
def plugins(name: str | None, as_json: bool) -> None:
    """List the installed methods, or describe the one named."""
    from dcltool.plugin.registry import registry

    everything = registry().entries.values()
    entries = [entry for entry in everything if name in (None, entry.method.name)]
    if not entries:
        raise unknown("method", name, dict.fromkeys(entry.method.name for entry in everything))
    if as_json:
        listed = dcltool.plugins()
        listed["methods"] = [each for each in listed["methods"] if name in (None, each["name"])]
        click.echo(json.dumps(listed, indent=2))
        return
    page = click.HelpFormatter(max_width=120)
    for kind in KINDS:
        found = [(f"{e.package} {e.version}", e.method) for e in entries if e.kind == kind]
        if found and name is None:
            with page.section(f"{kind.capitalize()}s"):
                page.write_dl([(m.name, f"{m.summary} [{origin}]") for origin, m in found])
        elif found:
            origin, method = found[0]
            with page.section(f"{method.name}, a {kind} of {origin}"):
                page.write_text(f"{method.summary} {method.citation}")
                if method.params:
                    page.write_paragraph()
                    page.write_dl(param_rows(method.params))
    if registry().failures:
        with page.section("Failed to load"):
            page.write_dl(list(registry().failures.items()))
    click.echo(page.getvalue(), nl=False)
