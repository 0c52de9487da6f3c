"""report.html, and the figures that it shows."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from dcltool.output import wording
from dcltool.output.methods_text import methods_paragraph
from dcltool.output.style import save


def write_page(
    template: str, figures: dict[str, Figure], folder: Path, summary: dict[str, Any], **more: Any
) -> None:
    images = {}
    for name, figure in figures.items():
        save(figure, folder / f"{name}.pdf")
        save(figure, folder / f"{name}.png")
        images[name] = b64encode((folder / f"{name}.png").read_bytes()).decode()
    templates = Environment(
        loader=PackageLoader("dcltool", "output/templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": "{:.0%}".format, "with_interval": wording.with_interval}
    page = templates.get_template(f"{template}.html.j2").render(summary, images=images, **more)
    (folder / "report.html").write_text(page, encoding="utf-8")


def write_report(summary: dict[str, Any], figures: dict[str, Figure], folder: Path) -> None:
    protocol = wording.protocol(summary)
    write_page(
        "evaluation",
        figures,
        folder,
        summary,
        protocol=protocol,
        rows=wording.metric_rows(summary),
        tuning=wording.tuning_lines(summary),
        clinical=wording.clinical_lines(summary["metrics"]),
        stability=wording.stability_text(summary),
        paragraph=methods_paragraph(summary, protocol),
    )
