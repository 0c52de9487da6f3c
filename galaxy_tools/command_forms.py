"""Each command's fields, and the part of its command line that passes them on.

A tool expands `<command>_fields` and a `<command>_<section>` for each of its sections. What it puts
inside `<command>_fields` follows the first fields. Its command has `@<COMMAND>_FILES@` before the
program, and `@<COMMAND>_OPTIONS@` after it.
"""

from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element, SubElement

from fields import add_field, as_help

from dcltool.io.readers import TABLE
from dcltool.options.commands import EVALUATE
from dcltool.options.declaration import Command, Option
from dcltool.options.spelling import COMMANDS, speaking, spelt
from dcltool.preprocessing import PREPROCESS


@dataclass(frozen=True)
class Form:
    """The tool's XML has these folded `sections`, and lays out its `own` options itself. Any other
    option gets a field: in its section if the tool has that, and else on top, after the `first`."""

    sections: tuple[str, ...] = ()
    own: tuple[str, ...] = ()
    first: tuple[str, ...] = ("label",)


# These are the server's to decide.
_NO_FIELD = ("jobs", "device", "shard", "merge")
_STEP = ("method", "n_features", "params", "tune")
_RECIPE = ("selector", "reducer", "classifier", *_STEP)
_SPLITTING = ("cv", "folds", "repeats")
_READER = ("format", "params", "quantity", "layer", *(param.name for param in TABLE.params))
_PREPARING = ("correct", "covariates", *_STEP, *(param.name for param in PREPROCESS.params))
FORMS = {
    "import": Form(("outcome", "more", "text"), _READER, ("samples", "label")),
    "qc": Form(("outcome", "samples")),
    "discover": Form(
        ("outcome", "samples", "extras"), (*_SPLITTING, "selector"), ("label", "max_features")
    ),
    "predict": Form(),
    "calibrate": Form(("outcome", "samples")),
    "preprocess": Form(("outcome", "samples"), _PREPARING),
    "select": Form(("outcome", "samples"), _STEP),
    "reduce": Form(("outcome", "samples"), _STEP),
    "evaluate": Form(
        ("outcome", "samples", "extras"), (*_RECIPE, *_SPLITTING, "recipe", "test", "retrain")
    ),
    "compare": Form(("outcome", "samples"), (*_SPLITTING, "recipes")),
    "fit": Form(("outcome", "samples"), _RECIPE),
    "pathways": Form(),
    "export": Form(own=("format",)),
}
_TITLES = {
    "outcome": "A number or survival, in place of a class",
    "samples": "Patients, batches and subsets",
    "extras": "Permutation test and clinical use",
    "more": "Matching names",
    "text": "If the job stopped at a cell or an encoding",
}
# Users' workflows know these fields and lists by other names than their options have.
_FIELDS, _LISTS = {"samples": "sheet"}, {"only": "subsets", "pattern": "patterns"}


def add_commands(macros: Element) -> None:
    labels: dict[str, str] = {}
    for name, form in FORMS.items():
        with speaking(command := COMMANDS[name], "fields"):
            _add_command(macros, command, form)
        labels |= {key: each.label for key, each in command.options.items() if key in form.own}
    for key in ("selector", "reducer", "classifier", "correct", "format", "recipes", "retrain"):
        SubElement(macros, "token", name=f"@LABEL_{key.upper()}@").text = labels[key]
    placed = {key: EVALUATE.options[key] for key in ("test", "folds", "repeats")}
    placed["test"] = replace(placed["test"], required=True)
    for default in ("kfold", "loso"):
        placed[f"cv_{default}"] = replace(EVALUATE.options["cv"], default=default)
    for key, option in placed.items():
        _add_option(SubElement(macros, "xml", name=f"field_{key}"), option)


def _add_command(macros: Element, command: Command, form: Form) -> None:
    places = {"": SubElement(macros, "xml", name=f"{command.name}_fields")}
    for name in form.sections:
        macro = SubElement(macros, "xml", name=f"{command.name}_{name}")
        places[name] = SubElement(
            macro, "section", name=name, title=_TITLES[name], expanded="false"
        )
    files, words = [], []
    for key in dict.fromkeys([*form.first, "", *command.options]):
        if not key:
            SubElement(places[""], "yield")
        option = command.options.get(key)
        if option is None or option.file == "output" or key in (*form.own, *_NO_FIELD):
            continue
        section = option.section if option.section in places else ""
        parent, path, flag = places[section], f"${section}." if section else "$", option.flag
        if option.repeatable and not option.file:
            rows = _LISTS.get(key, f"{key}_list")
            parent = SubElement(parent, "repeat", name=rows, title=option.label)
            words += [f"#for $row in {path}{rows}", f"$option('{flag}', $row.{key})", "#end for"]
        elif option.file:
            files.append(f"$link('{key}', {path}{_FIELDS.get(key, key)})")
            words.append(f"$linked('{flag}', '{key}', {path}{_FIELDS.get(key, key)})")
        else:
            words.append(path + key if option.type == "bool" else f"$option('{flag}', {path}{key})")
        _add_option(parent, option)
    for part, lines in (("FILES", files), ("OPTIONS", words)):
        token = SubElement(macros, "token", name=f"@{command.name.upper()}_{part}@")
        token.text = "\n".join(["", *lines, ""])


def _add_option(parent: Element, option: Option) -> None:
    field = add_field(parent, option, {})
    field.attrib |= {"argument": option.flag, "help": as_help(spelt(option.help))}
    field.set("name", name := _FIELDS.get(option.name, option.name))
    if name == option.flag[2:].replace("-", "_"):
        del field.attrib["name"]  # Galaxy's linter wants none that the argument implies.
    for choice, words in zip(field.iter("option"), option.words, strict=False):
        choice.text = words
    if option.type == "bool":
        field.attrib |= {"truevalue": option.flag, "falsevalue": ""}
    elif option.file:
        del field.attrib["value"]
        optional = str(not option.required).lower()
        field.attrib |= {"type": "data", "format": option.file, "optional": optional}
    elif option.repeatable:
        field.set("optional", "false")
        SubElement(field, "validator", type="empty_field")
