"""Rewrite the groups of nextflow_schema.json that follow from the methods' declarations."""

import json
from pathlib import Path
from typing import Any

from dcltool.plugin import Param
from dcltool.plugin.declaration import Kind, Method
from dcltool.plugin.registry import registry
from dcltool.preprocessing import PREPROCESS

SCHEMA = Path(__file__).parents[1] / "nextflow" / "nextflow_schema.json"
PACKAGES = ("dcltool", "dcltool-r")
SLOTS: tuple[Kind, ...] = ("selector", "reducer", "classifier")


def methods(kind: Kind) -> list[Method]:
    entries = registry().entries.values()
    return [each.method for each in entries if each.kind == kind and each.package in PACKAGES]


def described(kind: Kind) -> str:
    lines = []
    for method in methods(kind):
        params = ", ".join(f"`{p.name}={p.show(p.default)}`" for p in method.params)
        lines.append(f"- `{method.name}`: {method.summary} {params}".rstrip())
    return "\n".join(lines)


def slot(kind: Kind) -> dict[str, Any]:
    names = [method.name for method in methods(kind)] + ["none"] * (kind != "classifier")
    one, listed = f"({'|'.join(names)})", ", ".join(names)
    return {
        "type": "string",
        "description": f"One or more of {listed}.",
        "help_text": described(kind),
        "pattern": f"^{one}(, ?{one})*$",
        "errorMessage": f"one or more of {listed}. Other plugins' methods go in --recipe",
    }


def parameter(param: Param) -> dict[str, Any]:
    limits = {"enum": list(param.choices) or None, "minimum": param.low, "maximum": param.high}
    return {
        "type": {"int": "integer", "float": "number"}.get(param.type, "string"),
        "description": param.help,
        "help_text": f"If another of this group is given, the default is {param.default}.",
        **{key: value for key, value in limits.items() if value is not None},
    }


def schema_text() -> str:
    schema = json.loads(SCHEMA.read_text())
    groups = schema["$defs"]
    groups["methods"]["properties"] = {kind: slot(kind) for kind in SLOTS}
    groups["preprocessing"]["properties"] = {
        **{param.name: parameter(param) for param in PREPROCESS.params},
        "correct": {
            "type": "string",
            "description": "Remove the effect of the batch column.",
            "help_text": described("correction"),
            "enum": [method.name for method in methods("correction")],
        },
    }
    return json.dumps(schema, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    if not any(entry.package == "dcltool-r" for entry in registry().entries.values()):
        raise SystemExit("The schema lists the R plugin's methods. Run scripts/setup --with-r.")
    SCHEMA.write_text(schema_text())
