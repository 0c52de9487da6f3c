"""The result of `qc`."""

from dataclasses import dataclass
from functools import partial
from textwrap import fill
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from dcltool.errors import counted
from dcltool.io.folder import REPORT, figure_files
from dcltool.report.phrases import percent
from dcltool.report.quality_figures import NUMBERED, quality_figures
from dcltool.report.result import Result
from dcltool.validation.quality.inspection import Inspection


@dataclass(frozen=True, repr=False)
class QualityReport(Result):
    """`summary` is the content of qc.json, and `samples` that of samples.tsv."""

    samples: pd.DataFrame
    _found: Inspection

    name = "qc"

    @staticmethod
    def files() -> list[str]:
        """Those that every run writes."""
        return [REPORT, "qc.json", "samples.tsv", *figure_files("samples")]

    def tables(self) -> dict[str, pd.DataFrame | None]:
        return {"samples": self.samples}

    def figures(self) -> dict[str, Figure]:
        return quality_figures(self._found, [each["sample"] for each in self.summary["outliers"]])

    @staticmethod
    def _page(summary: dict[str, Any]) -> dict[str, Any]:
        size, subject, checks = summary["input"], summary["roles"]["subject"], summary["checks"]
        whose = (
            f" of {counted(size['subjects'], 'subject')} (column {subject!r})" if subject else ""
        )
        protocol = f"{counted(size['samples'], 'sample')}{whose} and "
        return {
            "protocol": f"{protocol}{counted(size['features'], 'feature')}. Nothing was changed.",
            "attention": [c["text"] for c in checks if c["status"] == "warning"],
            "unchecked": [c["text"] for c in checks if c["name"] == "confounding"],
            "checks": [
                c for c in checks if c["status"] != "warning" and c["name"] != "confounding"
            ],
            "described": [_described(assay) for assay in summary["assays"]],
            "numbered": NUMBERED,
            "share": percent,
        }

    @staticmethod
    def _text(summary: dict[str, Any]) -> str:
        page = QualityReport._page(summary)
        wrapped = partial(fill, width=100, break_on_hyphens=False, break_long_words=False)
        numbered = enumerate(page["attention"], 1)
        points = [wrapped(f"{n}. {text}", subsequent_indent="   ") for n, text in numbered]
        rest = (*page["unchecked"], " ".join([page["protocol"], *page["described"]]))
        headline = f"{summary['verdict']['headline']}."
        return "\n\n".join([headline, *points, *map(wrapped, rest)])


def _described(assay: dict[str, Any]) -> str:
    def spread(values: dict[str, float]) -> str:
        return "{median:,.0f} (from {min:,.0f} to {max:,.0f})".format(**values)

    features, name = counted(assay["features"], "feature"), assay["modality"]
    said = [f"The modality {name!r} has {counted(assay['samples'], 'sample')}."] * bool(name)
    if assay["missing_share"]:
        said.append(
            f"A typical sample has {spread(assay['detected'])} of the {features}. In all, "
            f"{percent(assay['missing_share'])} of the values are missing"
            f"{' or zero' * assay['zeros_are_missing']}."
        )
    else:
        said.append(f"No value of the {features} is missing.")
    if assay["library_size"]:
        said.append(f"A typical library has {spread(assay['library_size'])} reads.")
    return " ".join(said)
