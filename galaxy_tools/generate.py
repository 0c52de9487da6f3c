"""Write methods.xml, the forms of the installed methods, from their declarations."""

import argparse
import html
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

import dcltool
from dcltool.errors import DclError
from dcltool.plugin.declaration import Kind, Method, Param
from dcltool.plugin.registry import registry
from dcltool.preprocessing import PREPROCESS
from dcltool.readers import TABLE

Catalogue = Mapping[str, Sequence[Method]]

STEPS: tuple[Kind, ...] = ("selector", "reducer", "classifier", "correction")
# macros.xml has fields of these names beside a method's own, and takes the underscore off again.
_RESERVED = ("method", "advanced", "tune")
_IN_FULL = {"n": "number of", "max": "maximum", "min": "minimum", "id": "ID", "fdr": "FDR"}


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


def label(param: Param) -> str:
    words = " ".join(_IN_FULL.get(word, word) for word in param.name.split("_"))
    return words[:1].upper() + words[1:]


def add_field(parent: Element, param: Param, methods: Catalogue) -> None:
    name = param.name + "_" * (param.name in _RESERVED)
    takes = f" Takes {param.expects}." if param.type in ("int", "float", "layers") else ""
    # Galaxy reads help as HTML, and an @ could start one of its tokens.
    about = html.escape(f"{param.help}{takes} ({param.name})", quote=False).replace("@", "&#64;")
    field = SubElement(parent, "param", name=name, type="text", label=label(param), help=about)
    default = param.parse(param.default)
    if param.type == "bool":
        field.attrib |= {"type": "boolean", "checked": param.show(default)}
    elif param.type in ("int", "float"):
        _make_numeric(field, param)
    elif param.type == "choice" or param.type in methods:
        field.set("type", "select")
        for choice in param.choices or [method.name for method in methods[param.type]]:
            chosen = {"selected": "true"} if choice == default else {}
            SubElement(field, "option", {"value": choice, **chosen}).text = choice
    elif param.type == "layers":
        field.attrib |= {"value": param.show(default), "optional": "false"}
        check = SubElement(field, "validator", type="regex", message=f"Give {param.expects}.")
        check.text = r"^(none|\d+(-\d+)*)$"
    else:
        text = ",".join(default) if param.type == "columns" else default
        field.attrib |= {"value": text, "optional": "true"}


def _make_numeric(field: Element, param: Param) -> None:
    number = int if param.type == "int" else float
    field.set("type", "integer" if number is int else "float")
    field.set("value", str(param.parse(param.default)))
    for name, bound in (("min", param.low), ("max", param.high)):
        if bound is not None:
            field.set(name, str(number(bound)))
    if param.positive:
        above = {"min": "0", "exclude_min": "true", "message": "Give a number above 0."}
        SubElement(field, "validator", above, type="in_range")


def add_fields(parent: Element, method: Method, methods: Catalogue, tunable: bool) -> None:
    folded = Element("section", name="advanced", title="Advanced parameters", expanded="false")
    for param in method.params:
        add_field(folded if param.advanced else parent, param, methods)
    if tunable and (candidates := [param for param in method.params if param.type != "columns"]):
        tuning = SubElement(folded, "expand", macro="tuning")
        for param in candidates:
            SubElement(tuning, "option", value=param.name).text = label(param)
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
    add_fields(SubElement(macros, "xml", name="preprocess_fields"), PREPROCESS, methods, True)
    table = SubElement(macros, "xml", name="table_fields")
    for param in TABLE.params:
        add_field(table, param, methods)
    for kind in methods:
        add_kind(macros, kind, methods)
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
