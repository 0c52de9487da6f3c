"""Numbers and lists as people read them."""

import math
from typing import Any


def number(value: float, like: float | None = None) -> str:
    """With two decimals, or as many as an error that is `like` this needs, in whatever units.

    >>> number(0.456), number(1234.5), number(0.00123, 0.00123)
    ('0.46', '1,234', '0.0012')
    """
    size = abs(value if like is None else like)
    if like is not None and 0 < size < 0.1:
        return f"{value:z.{1 - math.floor(math.log10(size))}f}"
    return f"{value:z,.{0 if size >= 100 else 2}f}"


def ends(score: dict[str, Any], like: float | None = None) -> str:
    """A dash beside a minus sign would be hard to read."""
    low, high = (number(end, like) for end in score["ci"])
    return f"{low} to {high}" if low.startswith("-") else f"{low}–{high}"


def with_interval(score: dict[str, Any], like: float | None = None) -> str:
    return "{} ({} to {})".format(*(number(each, like) for each in (score["value"], *score["ci"])))


def scale_of(name: str, score: dict[str, Any]) -> float | None:
    """What a metric is `like`, if it is in the outcome's units."""
    return score["value"] if name in ("rmse", "mae") else None


def percent(part: float) -> str:
    """With a decimal where a whole number would claim none or all.

    >>> [percent(share) for share in (0.5, 0.996, 0.99999, 1)]
    ['50%', '99.6%', 'over 99.9%', '100%']
    """
    if 0 < (margin := min(part, 1 - part)) < 0.0005:
        return "under 0.1%" if part < 0.5 else "over 99.9%"
    return f"{part:.1%}" if 0 < margin < 0.0095 else f"{part:.0%}"


def share(score: dict[str, Any]) -> str:
    return "{} ({} to {})".format(*map(percent, (score["value"], *score["ci"])))


def p_text(p: float) -> str:
    """
    >>> p_text(0.0251), p_text(3e-9)
    ('0.025', '<0.0001')
    """
    return f"{p:.2g}" if p >= 0.0001 else "<0.0001"


def signed(number: float, form: str = ".4g") -> str:
    """With a true minus sign, and large numbers written out.

    >>> signed(-0.123456), signed(1234567.0)
    ('−0.1235', '1,235,000')
    """
    text = format(number, f"z{form}")
    return (f"{float(text):,.0f}" if 1000 <= abs(float(text)) < 1e12 else text).replace("-", "−")
