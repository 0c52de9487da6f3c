"""report.html, and the figures that it shows."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from dcltool.output.figures import evaluation_figures
from dcltool.output.style import save
from dcltool.output.wording import metric_rows, protocol, tuning_lines, verdict


def write_report(summary: dict[str, Any], folder: Path) -> None:
    images = {}
    for name, figure in evaluation_figures(summary["metrics"]).items():
        save(figure, folder / f"{name}.pdf")
        save(figure, folder / f"{name}.png")
        images[name] = b64encode((folder / f"{name}.png").read_bytes()).decode()
    templates = Environment(
        loader=PackageLoader("dcltool", "output"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["percent"] = "{:.0%}".format
    beats_chance, headline, evidence = verdict(summary)
    page = templates.get_template("report.html.j2").render(
        summary,
        beats_chance=beats_chance,
        headline=headline,
        evidence=evidence,
        protocol=protocol(summary),
        rows=metric_rows(summary),
        tuning=tuning_lines(summary),
        images=images,
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
