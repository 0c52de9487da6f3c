"""Write methods.xml: the fields of the commands and of the installed methods, as declared."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

from command_forms import add_commands
from fields import Catalogue, add_field

import dcltool
from dcltool.errors import DclError
from dcltool.io.readers import TABLE
from dcltool.plugin.declaration import Kind, Method
from dcltool.plugin.registry import registry
from dcltool.preprocessing import PREPROCESS

STEPS: tuple[Kind, ...] = ("selector", "reducer", "classifier", "correction")


def catalogue(packages: Sequence[str] = ()) -> Catalogue:
    """The methods of these packages, or of all, by kind."""
    entries = registry().entries.values()
    for package, reason in registry().failures.items():
        if not packages or package in packages:
            raise DclError(f"The plugin {package} failed to load: {reason}")
    if absent := set(packages) - {entry.package for entry in entries}:
        raise DclError(f"Not installed beside this Python: {', '.join(sorted(absent))}.")
    wanted = [entry for entry in entries if not packages or entry.package in packages]
    return {kind: [e.method for e in wanted if e.kind == kind] for kind in (*STEPS, "reader")}


def add_fields(parent: Element, method: Method, methods: Catalogue, tunable: bool) -> None:
    folded = Element("section", name="advanced", title="Advanced parameters", expanded="false")
    for param in method.params:
        add_field(folded if param.advanced else parent, param, methods)
    if tunable and (candidates := [param for param in method.params if param.type != "columns"]):
        tuning = SubElement(folded, "expand", macro="tuning")
        for param in candidates:
            SubElement(tuning, "option", value=param.name).text = param.title
    if len(folded):
        parent.append(folded)


def plain_rst(text: str) -> str:
    """One line of reStructuredText that shows as it was written."""
    return re.sub(r"([\\*`|_@$]|:(?=:|$))", r"\\\1", " ".join(text.split()))


def add_kind(macros: Element, kind: str, methods: Catalogue) -> None:
    options, cases, citations = (
        SubElement(macros, "xml", name=f"{kind}_{part}")
        for part in ("options", "cases", "citations")
    )
    entries = []
    for method in methods[kind]:
        SubElement(options, "option", value=method.name).text = f"{method.name}: {method.summary}"
        add_fields(SubElement(cases, "when", value=method.name), method, methods, kind in STEPS)
        about = [method.summary]
        about += [f"At most {method.max_samples:,} samples."] if method.max_samples else []
        about += [f"{method.citation}."] if method.citation else []
        entries.append(f"- **{method.name}**: {plain_rst(' '.join(about))}\n")
    cited = " ".join(method.citation for method in methods[kind])
    for doi in dict.fromkeys(re.findall(r"\b10\.\d{4,}/\S*[^\s.,;]", cited)):
        SubElement(citations, "citation", type="doi").text = doi
    SubElement(macros, "token", name=f"@{kind.upper()}_HELP@").text = "\n" + "".join(entries)


def render(methods: Catalogue) -> str:
    macros = Element("macros")
    macros.append(Comment(" Written by generate.py. Change the declarations, not this file. "))
    SubElement(macros, "token", name="@TOOL_VERSION@").text = dcltool.__version__
    add_fields(SubElement(macros, "xml", name="preparing_fields"), PREPROCESS, methods, True)
    table = SubElement(macros, "xml", name="table_fields")
    for param in TABLE.params:
        add_field(table, param, methods)
    for kind in methods:
        add_kind(macros, kind, methods)
    add_commands(macros)
    indent(macros, "    ")
    return tostring(macros, encoding="unicode") + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", metavar="PACKAGE", help="default: all installed")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path(__file__).with_name("methods.xml")
    )
    given = parser.parse_args()
    try:
        given.output.write_text(render(catalogue(given.packages)), encoding="utf-8")
    except (DclError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
