"""`qc`: one report to read before modelling."""

from typing import Unpack

from anndata import AnnData

from dcltool.data.lenient import gather_leniently
from dcltool.data.omics import takes_mudata
from dcltool.engine.workers import run_one
from dcltool.errors import logger
from dcltool.options.commands import QC
from dcltool.options.keywords import Qc
from dcltool.report.quality import QualityReport
from dcltool.validation.quality.inspection import inspect
from dcltool.validation.quality.summary import sample_table, summarize

_SLOW = 20_000_000


@QC.checks
@takes_mudata
def qc(adata: AnnData, **options: Unpack[Qc]) -> QualityReport:
    """Look for failed samples, duplicates, batch effects and confounding. `adata` is not changed.

    It needs no outcome. Where other functions stop to ask, it reports the question and goes on.

    >>> import dcltool
    >>> report = dcltool.qc(dcltool.example("simulated"), label="label")
    >>> report.summary["verdict"]["headline"], len(report.samples)
    ('Nothing needs attention', 120)
    """
    if isinstance(adata, AnnData) and adata.n_obs * adata.n_vars > _SLOW:
        logger.info("Checking %s samples, which may take a minute or more.", f"{adata.n_obs:,}")
    file = gather_leniently(adata, options)
    found = run_one(inspect, file, options["color"] or (), notes=file.notes)
    summary = summarize(file, found)
    return QualityReport(summary, sample_table(found, summary), found)
