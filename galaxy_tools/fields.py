"""A declared parameter as a field of a Galaxy form."""

import html
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement

from dcltool.plugin.declaration import Method, Param

Catalogue = Mapping[str, Sequence[Method]]

# macros.xml has fields of these names beside a method's own, and takes the underscore off again.
_RESERVED = ("method", "advanced", "tune")


def as_help(text: str) -> str:
    """Galaxy reads help as HTML, and an @ could start one of its tokens."""
    return html.escape(text, quote=False).replace("@", "&#64;")


def add_field(parent: Element, param: Param, methods: Catalogue) -> Element:
    name = param.name + "_" * (param.name in _RESERVED)
    takes = f" Takes {param.expects}." if param.type in ("int", "float", "layers") else ""
    about = as_help(f"{param.help}{takes} ({param.name})")
    field = SubElement(parent, "param", name=name, type="text", label=param.title, help=about)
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
        text = ",".join(default or ()) if param.type == "columns" else default
        field.attrib |= {"value": text or "", "optional": "true"}
    return field


def _make_numeric(field: Element, param: Param) -> None:
    number = int if param.type == "int" else float
    field.set("type", "integer" if number is int else "float")
    default = param.parse(param.default)
    field.attrib |= {"optional": "true"} if default is None else {"value": str(default)}
    for name, bound in (("min", param.low), ("max", param.high)):
        if bound is not None:
            field.set(name, str(number(bound)))
    if param.positive:
        above = {"min": "0", "exclude_min": "true", "message": "Give a number above 0."}
        SubElement(field, "validator", above, type="in_range")
