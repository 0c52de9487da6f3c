"""Rewrite the pipeline's parameters that follow from the declarations, in both of their files."""

import json
import re
from pathlib import Path
from typing import Any

from dcltool.options.commands import DISCOVER, EVALUATE, PREPROCESSING
from dcltool.options.declaration import Option
from dcltool.options.keywords import Columns, Splitting
from dcltool.plugin.declaration import SLOTS, Kind, Method
from dcltool.plugin.registry import registry

SCHEMA = Path(__file__).parents[1] / "nextflow" / "nextflow_schema.json"
CONFIG = SCHEMA.with_name("nextflow.config")
PACKAGES = ("dcltool", "dcltool-r")
# The pipeline sets these itself, or has its own parameter for them. Every other option of its three
# commands is a parameter.
OWN = {
    *("output", "jobs", "shard", "merge", "test", "retrain", "features"),
    *("recipe", *SLOTS, "n_features", "params", "tune"),
}
# The title and description of each group that is written here. The others are the pipeline's own.
GROUPS = {
    "data": None,
    "columns": ("Columns", "Each is the default for the sample sheet's column of that name."),
    "recipes": None,
    "methods": ("Methods, each combination of which is a recipe", "Lists with commas."),
    "preprocessing": (
        "Preprocessing, in place of the file's",
        "If any is given, dcltool preprocess runs first, with its defaults for the others.",
    ),
    "splitting": ("Cross-validation", "How the patients of a data set are split."),
    "scoring": ("Scoring", "For every recipe."),
    "evaluate": ("Recipes other than discover", "As for dcltool evaluate."),
    "discover": ("The recipe discover", "As for dcltool discover."),
    "running": None,
}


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


def parameter(option: Option) -> dict[str, Any]:
    """It has no default, since one that is not given is left to dcltool."""
    types = {"int": "integer", "float": "number", "bool": "boolean"}
    default = None if option.default is None else f"The default is {option.show(option.default)}."
    entries = {
        "type": types.get(option.type, "string"),
        "description": f"{option.label}.{' Repeatable.' * option.repeatable}",
        "help_text": " ".join(filter(None, (option.help, default))) or None,
        "enum": list(option.choices) or None,
        "minimum": option.low,
        "maximum": option.high,
        "repeatable": option.repeatable or None,
    }
    return {key: value for key, value in entries.items() if value is not None}


def group_of(name: str) -> str:
    """The pipeline gives each group to the commands that take it."""
    if name in Columns.__annotations__:
        return "columns"
    if name in Splitting.__annotations__:
        return "splitting"
    if name in EVALUATE.options:
        return "scoring" if name in DISCOVER.options else "evaluate"
    return "discover" if name in DISCOVER.options else "preprocessing"


def schema_text() -> str:
    schema = json.loads(SCHEMA.read_text())
    groups = {
        name: {"title": about[0], "type": "object", "description": about[1], "properties": {}}
        if about
        else schema["$defs"][name]
        for name, about in GROUPS.items()
    }
    for name, option in (PREPROCESSING.options | DISCOVER.options | EVALUATE.options).items():
        if name not in OWN:
            groups[group_of(name)]["properties"][name] = parameter(option)
    groups["methods"]["properties"] = {kind: slot(kind) for kind in SLOTS}
    groups["preprocessing"]["properties"]["correct"] |= {
        "help_text": described("correction"),
        "enum": [method.name for method in methods("correction")],
    }
    schema["$defs"] = {name: group for name, group in groups.items() if group["properties"]}
    schema["allOf"] = [{"$ref": f"#/$defs/{name}"} for name in schema["$defs"]]
    return json.dumps(schema, indent=2, ensure_ascii=False) + "\n"


def config_text(schema: str) -> str:
    """nf-core's linter wants every parameter in the configuration, with the schema's default."""
    groups = json.loads(schema)["$defs"].values()
    rules = {name: rule for group in groups for name, rule in group["properties"].items()}
    lines = "".join(f"    {name} = {rule.get('default')!r}\n" for name, rule in rules.items())
    lines = lines.replace("= None", "= null")
    return re.sub(r"(?ms)^params \{\n.*?^\}", f"params {{\n{lines}}}", CONFIG.read_text())


if __name__ == "__main__":
    if not any(entry.package == "dcltool-r" for entry in registry().entries.values()):
        raise SystemExit("The schema lists the R plugin's methods. Run scripts/setup --with-r.")
    SCHEMA.write_text(schema_text())
    CONFIG.write_text(config_text(schema_text()))
