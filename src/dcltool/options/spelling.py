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
    command, style = _speaker.get()
    commands = filter(None, (command, *COMMANDS.values()))
    known = (
        o for each in commands for o in each.options.values() if found["flag"] in (o.flag, *o.flags)
    )
    if not found["flag"] or (option := next(known, None)) is None:
        return found[0]
    value, rest = found["value"], ""
    sure = found["gap"] == "=" or found["advised"] or found["flag"] == "-p"
    if value and (
        option.type == "bool" or not (sure or value in option.choices or _VALUE.fullmatch(value))
    ):
        value, rest = None, f" {value}"
    typed = value and "".join(shlex.split(value))
    if found["flag"] == "-p" and typed and typed not in ("and", "or"):
        name = f"the parameter {typed}"
    elif style == "fields":
        name = f"{f'“{typed}” in ' if typed else ''}the field “{option.label}”"
    elif typed or option.type == "bool":
        shown = "True" if not typed else typed if option.type in ("int", "float") else repr(typed)
        name = f"{option.name}={shown}"
    else:
        name = f"`{option.name}`"
    opens = (
        not found["advised"]
        and name.startswith("the ")
        and re.search(r"(^|\. )$", found.string[: found.start()])
    )
    return f"{found['advised'] or ''}{'T' + name[1:] if opens else name}{rest}"


def spelt_within(summary: Any, key: str = "") -> Any:
    """A copy of a result's summary, with its notes, checks and evidence `spelt`."""
    if isinstance(summary, dict):
        return {name: spelt_within(value, name) for name, value in summary.items()}
    if isinstance(summary, list):
        return [spelt_within(value, key) for value in summary]
    return (
        spelt(summary)
        if isinstance(summary, str) and key in ("notes", "text", "evidence")
        else summary
    )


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
