"""What an option and a command are."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

from dcltool.errors import DclError
from dcltool.options.spelling import COMMANDS, speaking, spelt, worded
from dcltool.plugin.declaration import Kind, Param

F = TypeVar("F", bound=Callable[..., Any])
_LISTS = ("annotations", "values", "missing", "literal")


@dataclass(frozen=True)
class Option(Param):
    """A `Param` of a command. A default of `None` says that it need not be given.

    `flags` are its names on the command line, if not `--name`, and `metavar` stands for its value
    there. `file` is Galaxy's type for a file that it reads, or `output`. `section` is the folded
    part of a form in which it stands, and `words` are what a form calls its `choices`.
    """

    flags: tuple[str, ...] = ()
    metavar: str = ""
    file: str = ""
    repeatable: bool = False
    required: bool = False
    section: str = ""
    words: tuple[str, ...] = ()

    @property
    def flag(self) -> str:
        return self.flags[0] if self.flags else f"--{self.name.replace('_', '-')}"

    @property
    def is_list(self) -> bool:
        """Whether its value is several items with commas between them."""
        return self.type == "columns" or self.name in _LISTS

    def parse(self, value: object) -> Any:
        """Text may be a file's name, a table or a list, so it is left to the code that takes it."""
        if self.metavar.startswith("NAME="):
            return dict(value) if isinstance(value, Mapping) else self._pairs(value or ())
        if value is None or self.type == "text":
            return self.default if value is None else value
        try:
            return self.default if str(value) == "" else self._convert(value)
        except (ValueError, KeyError):
            raise DclError(f"{self.flag} cannot be {value!r}. It takes {self.expects}.") from None

    def _pairs(self, texts: Any) -> dict[str, str]:
        pairs: dict[str, str] = {}
        for text in texts if isinstance(texts, list | tuple) else [texts]:
            name, equals, value = str(text).partition("=")
            if not equals:
                raise DclError(f"{self.flag} takes {self.metavar}, not {text!r}.")
            if pairs.setdefault(name.strip(), value) != value:
                raise DclError(f"{name.strip()} is given twice. Give it once.")
        return pairs


def option(
    label: str, help: str = "", type: Any = "text", default: Any = None, **more: Any
) -> Option:
    """It gets its name from the place where it is declared."""
    return Option("", type, default, help, label=label, **more)


def from_params(*params: Param) -> dict[str, Option]:
    """A method's parameters, as options of a command."""
    return {p.name: replace(Option(**vars(p)), label=p.title) for p in params}


@dataclass(frozen=True)
class Command:
    """`keywords` is a `TypedDict` of the Python function's keywords, annotated with their options.

    `arguments` are those of the command line. `first` and `last` are further options, which the
    function names itself or passes on to a method, or which only the command line has. With `open`,
    other keywords are a method's parameters. Its help ends with the installed methods of `kinds`.
    """

    name: str
    summary: str
    arguments: Mapping[str, str]
    keywords: Any = None
    first: Mapping[str, Option] = field(default_factory=dict)
    last: Mapping[str, Option] = field(default_factory=dict)
    open: bool = False
    kinds: tuple[Kind, ...] = ()

    def __post_init__(self) -> None:
        COMMANDS[self.name] = self

    @cached_property
    def _keywords(self) -> dict[str, Option | None]:
        """`None` for one that only Python has."""
        hints = self.keywords.__annotations__ if self.keywords else {}
        return {name: getattr(hint, "__metadata__", [None])[0] for name, hint in hints.items()}

    @cached_property
    def options(self) -> dict[str, Option]:
        declared = {**self.first, **self._keywords, **self.last}
        return {name: replace(each, name=name) for name, each in declared.items() if each}

    def parse(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A checked value for each keyword."""
        others = {key: value for key, value in given.items() if key not in self._keywords}
        if others and not self.open:
            raise self._unknown(next(iter(others)))
        values: dict[str, Any] = {key: given.get(key) for key in self._keywords}
        values |= {k: self.options[k].parse(values[k]) for k in values if self._keywords[k]}
        for key in others.keys() & (values["params"] if self.open else ()):
            if str(others[key]) != str(values["params"][key]):
                raise DclError(f"{key} is given twice, also with --param. Give it once.")
        return values | ({"params": others | values["params"]} if self.open else {})

    def _nearest(self, key: str) -> str | None:
        """The keyword that is like this one, or whose flag is."""
        own = [o for name, o in self.options.items() if name not in self.last]
        names = {o.flag[2:]: o.name for o in own} | {name: name for name in self._keywords}
        return next((names[close] for close in get_close_matches(key, names, 1, 0.75)), None)

    def _unknown(self, key: str) -> DclError:
        more = " A method's parameter goes in --param." * ("params" in self._keywords)
        advice = f" Did you mean {near!r}?" if (near := self._nearest(key)) else more
        return DclError(f"Unknown keyword {key!r}.{advice} The function's help lists them.")

    def checks(self, function: F) -> F:
        """Give a function its `**options` checked and complete, and show them in its help."""
        *named, rest = inspect.signature(function).parameters.values()

        def call(args: Any, own: dict[str, Any], given: dict[str, Any]) -> Any:
            try:
                return function(*args, **own, **self.parse(given))
            except DclError as error:
                # What no method takes as a parameter may be a mistyped keyword.
                key = "".join(re.findall(r"^Unknown [^']*'(\w+)'", str(error)))
                if key in given.keys() - self._keywords.keys() and self._nearest(key):
                    raise self._unknown(key) from None
                raise

        @wraps(function)
        def run(*args: Any, **given: Any) -> Any:
            own = {each.name: given.pop(each.name) for each in named if each.name in given}
            with speaking(self):
                return worded(call)(args, own, given)

        defaults = {k: getattr(each, "default", None) for k, each in self._keywords.items()}
        kind = inspect.Parameter.KEYWORD_ONLY
        keywords = [inspect.Parameter(name, kind, default=defaults[name]) for name in defaults]
        vars(run)["__signature__"] = inspect.Signature([*named, *keywords, *[rest] * self.open])
        shown = (each for each in self.options.values() if each.file != "output")
        lines = "".join(f"\n{each.name} : {each.label}. {each.help}".rstrip() for each in shown)
        run.__doc__ = f"{inspect.getdoc(function)}\n\nKeywords\n--------{spelt(lines)}"
        return cast(F, run)
