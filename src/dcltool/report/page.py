"""report.html, and the figures that it shows."""

import re
from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from matplotlib.figure import Figure

from dcltool.report.phrases import ends, number, p_text, with_interval
from dcltool.report.style import save


def _whole_flags(text: str) -> Markup:
    """A browser would break the line between a flag's hyphens."""
    safe = str(escape(text))
    return Markup(re.sub(r"(?<!\S)--[a-z-]+", r'<span class="flag">\g<0></span>', safe))


def write_page(
    template: str, figures: dict[str, Figure], folder: Path, values: dict[str, Any]
) -> None:
    images = {}
    for name, figure in figures.items():
        save(figure, folder / f"{name}.pdf")
        save(figure, folder / f"{name}.png")
        images[name] = b64encode((folder / f"{name}.png").read_bytes()).decode()
    templates = Environment(
        loader=PackageLoader("dcltool", "report/templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": "{:.0%}".format, "with_interval": with_interval, "p": p_text}
    templates.filters |= {"ends": ends, "number": number, "whole_flags": _whole_flags}
    page = templates.get_template(f"{template}.html.j2").render(values, images=images)
    (folder / "report.html").write_text(page, encoding="utf-8")
