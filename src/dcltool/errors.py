"""The error that users can act on, the logger of notes, and help with wording both."""

import logging
import shlex
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

logger = logging.getLogger("dcltool")


class DclError(ValueError):
    """Bad input. The message names the cause and the fix, and is shown without a traceback."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names.

    >>> listing("abc", most=2)
    "'a', 'b' and 1 more"
    """
    quoted = [repr(str(name)) for name in names]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def typed(value: str) -> str:
    """A value as it is typed in a shell, and safe from the full stop that may follow it.

    >>> print(typed("age"), typed("n.q."), typed("a b"))
    age 'n.q.' 'a b'
    """
    quoted = shlex.quote(value)
    return f"'{value}'" if quoted == value and not value[-1].isalnum() else quoted


def short(text: object, most: int = 32) -> str:
    """Cut a text that would swamp a message.

    >>> short("P1;P2;P3", 6)
    'P1;P2…'
    """
    return str(text) if len(str(text)) <= most else f"{str(text)[: most - 1]}…"


def counted(n: int, noun: str) -> str:
    """Put a number before a regular noun.

    >>> counted(1, "sample"), counted(1200, "sample")
    ('1 sample', '1,200 samples')
    """
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def nearest(name: str, known: Iterable[object]) -> str:
    """A sentence suggesting the known name that is most like `name`, or nothing."""
    folded = {str(option).casefold(): str(option) for option in known}
    close = get_close_matches(name.casefold(), folded, n=1)
    return f" Did you mean {folded[close[0]]!r}?" if close else ""


def unknown(what: str, name: object, known: Iterable[object]) -> DclError:
    """The error for a name that does not exist, with the nearest one and the choices."""
    options = list(known)
    choices = f" Choose from {listing(options, 20)}." if options else " There are none."
    return DclError(f"Unknown {what} {str(name)!r}.{nearest(str(name), options)}{choices}")


def duration(seconds: float) -> str:
    """A rough time.

    >>> duration(0.4), duration(100), duration(12000)
    ('a few seconds', 'about 2 minutes', 'about 3 hours')
    """
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 1.5 * length:
            return f"about {counted(round(seconds / length), unit)}"
    return f"about {round(seconds, -1):.0f} seconds" if seconds > 5 else "a few seconds"


def and_list(items: Sequence[str]) -> str:
    """
    >>> and_list(["age", "sex", "BMI"]), and_list(["age"])
    ('age, sex and BMI', 'age')
    """
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
