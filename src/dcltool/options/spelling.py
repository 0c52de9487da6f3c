"""Names an option as its reader knows it: as a flag, a Python keyword, or a field of a form.

Messages are written, and stored, with flags. They are spelt anew where they are shown.
"""

import logging
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from dcltool.errors import DclError
from dcltool.plugin.declaration import Param

P = ParamSpec("P")
T = TypeVar("T")

# Each declared command, by its name.
COMMANDS: dict[str, Any] = {}
_speaker: ContextVar[tuple[Any, str]] = ContextVar("speaker", default=(None, "keywords"))
# A user's own text is in quotes, and is not touched.
_FLAG = re.compile(
    r"""(?<!\w)'[^']*'|"[^"]*"|(?P<advised>\b(?:[Aa]dd|[Uu]se|or) )?"""
    r"""(?<![\w-])`?(?P<flag>--[a-z][a-z-]*[a-z]|-p)\b(?![-/]|\.\w)(?:(?P<gap>[ =])(?!--)"""
    r"""(?P<value>(?P<quoted>(?:'[^']*'|"'")+)|[^\s`']+?(?=[.,;:)]*(?:[\s`]|$))))?`?"""
)
_VALUE = re.compile(r"none|-?\d[\d.]*|[A-Z/]{2,}|'.*|.+=.+")


@contextmanager
def speaking(command: Any, style: str | None = None) -> Iterator[None]:
    """`style` is `flags`, `keywords` or `fields`. Without one, it stays as it is."""
    token = _speaker.set((command, style or _speaker.get()[1]))
    try:
        yield
    finally:
        _speaker.reset(token)


def spelt(text: str) -> str:
    """The text with each flag, and the value after it, in the reader's terms.

    >>> from dcltool.options import commands
    >>> spelt("Name it with --batch, and add --cv batch.")
    "Name it with `batch`, and add cv='batch'."
    """
    if (style := _speaker.get()[1]) == "flags":
        return text
    text = _FLAG.sub(_respelt, re.sub(r"(dcltool import) IN (.*) -o OUT", r"\1 and \2", text))
    return re.sub("`?dcltool import`?", "import_data", text) if style == "keywords" else text


def _respelt(found: re.Match[str]) -> str:
    (command, style), flag, value = _speaker.get(), found["flag"], found["value"]
    options = (o for each in (command, *COMMANDS.values()) if each for o in each.options.values())
    if not (option := flag and next((o for o in options if flag in (o.flag, *o.flags)), None)):
        return found[0]
    # The next word is the option's value if it looks like one, or if the option is advised.
    taken = found["gap"] == "=" or found["advised"] or flag == "-p" or value in option.choices
    taken = value and option.type != "bool" and (taken or _VALUE.fullmatch(value))
    typed = "".join(shlex.split(value)) if found["quoted"] else value
    typed, rest = (typed, "") if taken else (None, f" {value}" * bool(value))
    if style == "fields":
        said = _as_field(option, typed)
    elif flag == "-p" and typed:
        name, _, setting = typed.partition("=")
        said = f"params={ {name: setting} }" if setting else f"the parameter {name}"
    elif typed is None:
        said = f"{option.name}=True" if option.type == "bool" else f"`{option.name}`"
    else:
        bare = option.type in ("int", "float") or (typed.isdecimal() and "table" in flag)
        said = f"{option.name}={typed if bare else repr(typed)}"
    return f"{found['advised'] or ''}{said}{rest}"


def _as_field(option: Any, typed: str | None) -> str:
    label, typed = option.label, "Yes" if option.type == "bool" else typed
    if "-p" in option.flags and typed:  # A method's parameter has a field of its own.
        name, _, typed = typed.partition("=")
        label = Param(name, "text", "", "").title
    words = dict(zip(option.choices, option.words, strict=False)).get(typed, typed)
    return f"“{words}” in “{label}”" if typed else f"“{label}”"


def spelt_within(summary: Any, key: str = "") -> Any:
    """A copy of a result's summary, with its notes, checks and evidence `spelt`."""
    if isinstance(summary, dict):
        return {name: spelt_within(value, name) for name, value in summary.items()}
    if isinstance(summary, list):
        return [spelt_within(value, key) for value in summary]
    wordy = isinstance(summary, str) and key in ("notes", "text", "evidence")
    return spelt(summary) if wordy else summary


def worded(function: Callable[P, T]) -> Callable[P, T]:
    """Spell the message of a function's refusal."""

    @wraps(function)
    def run(*args: P.args, **keywords: P.kwargs) -> T:
        try:
            return function(*args, **keywords)
        except DclError as error:
            error.args = (spelt(str(error)),)
            raise

    return run


def _spell_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = spelt(record.getMessage()), ()
    return True


logging.getLogger("dcltool").addFilter(_spell_record)
