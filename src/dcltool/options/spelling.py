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

P = ParamSpec("P")
T = TypeVar("T")

# Each declared command, by its name.
COMMANDS: dict[str, Any] = {}
_speaker: ContextVar[tuple[Any, str]] = ContextVar("speaker", default=(None, "keywords"))
# A user's own text is in quotes, and a whole command is for a shell. Neither is touched.
_FLAG = re.compile(
    r"""(?<!\w)'[^']*'|"[^"]*"|dcltool \w+ IN .*? -o OUT|(?P<advised>\b(?:[Aa]dd|[Uu]se|or) )?"""
    r"""(?<![\w-])`?(?P<flag>--[a-z][a-z-]*[a-z]|-p)\b(?![-/]|\.\w)"""
    r"""(?:(?P<gap>[ =])(?!--)(?P<value>(?:'[^']*'|"'")+|[^\s`']+?(?=[.,;:)]*(?:[\s`]|$))))?`?"""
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
    return text if _speaker.get()[1] == "flags" else _FLAG.sub(_respelt, text)


def _respelt(found: re.Match[str]) -> str:
    (command, style), flag, value = _speaker.get(), found["flag"], found["value"]
    options = (o for each in (command, *COMMANDS.values()) if each for o in each.options.values())
    if not (option := flag and next((o for o in options if flag in (o.flag, *o.flags)), None)):
        return found[0]
    # The next word is the option's value if it looks like one, or if the option is advised.
    taken = found["gap"] == "=" or found["advised"] or flag == "-p" or value in option.choices
    taken = value and option.type != "bool" and (taken or _VALUE.fullmatch(value))
    typed, rest = ("".join(shlex.split(value)), "") if taken else ("", f" {value}" * bool(value))
    name, equals, setting = typed.partition("=")
    if flag == "-p" and equals and style == "keywords":
        said = f"params={ {name: setting} }"
    elif flag == "-p" and typed:
        said = f"the parameter {typed}"
    elif style == "fields":
        said = f"“{typed}” in " * bool(typed) + f"“{option.label}”"
    elif typed or option.type == "bool":
        shown = typed if option.type in ("int", "float") else repr(typed or True)
        said = f"{option.name}={shown}"
    else:
        said = f"`{option.name}`"
    return f"{found['advised'] or ''}{said}{rest}"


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
