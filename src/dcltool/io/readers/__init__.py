"""Built-in readers of users' own files."""

from dataclasses import replace

from dcltool.plugin import Method, Param, hookimpl
from dcltool.plugin.declaration import choice

ENCODING = choice(
    "encoding",
    "utf-8 utf-16 cp1252 cp1250 cp1251 mac-roman gbk cp932",
    "Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text.",
    advanced=True,
)
_MISSING = Param(
    "missing",
    "text",
    "",
    "More cells that mean a gap, such as <LOD,0. <* is any that starts with <.",
)
_DECIMAL = choice("decimal", "auto point comma", "As in 1.5 or 1,5.", label="Decimal mark")
# The first two apply to the sample sheet too.
TEXT = (_MISSING, _DECIMAL, ENCODING)
_TABLE = (
    Param("table", "text", "", "Of several tables or sheets, its number or title."),
    *TEXT,
)
_CONTAMINANTS = choice(
    "contaminants", "drop keep", "Contaminant lists hold human albumin and keratins too."
)
_CONTROLS = choice("controls", "drop keep", "Control samples and control assays.")


def _quantity(choices: str) -> Param:
    text = "The values to take; auto is the first of these that the file has."
    return choice("quantity", f"auto {choices}", text)


def _reader(name: str, estimator: str, summary: str, *params: Param) -> Method:
    return Method(name, summary, f"dcltool.io.readers.{estimator}", params)


def _mass_spec(
    module: str, program: str, summary: str, quantities: str = "", name: str = ""
) -> Method:
    own = [_quantity(quantities)] if quantities else []
    name = name or program.lower()
    return _reader(name, f"{module}:{program}", summary, *own, _CONTAMINANTS, *_TABLE)


_SAMPLES_IN = choice(
    "samples_in", "auto rows columns", "Whether each row or each column is a sample."
)
_VALUES = Param(
    "values", "text", "", "The only ones that are: FIRST:LAST, or a wildcard: '* Area'."
)
_LOOKALIKES = choice(
    "lookalikes",
    "auto drop keep",
    "Samples such as NC1 or PC1, which may be the plate's controls or patients.",
    label="Samples named like controls",
)
OLINK = _reader(
    "olink",
    "olink:Olink",
    "Olink's long or wide table, or its Parquet file.",
    _quantity("npx quantified pc-normalized"),
    _CONTROLS,
    _LOOKALIKES,
    *_TABLE,
)
TABLE = _reader(
    "table",
    "table:PlainTable",
    "Any table of samples and features: CSV, TSV or a workbook, with samples in rows or columns.",
    _SAMPLES_IN,
    choice("header", "auto yes no", "Whether the first line names the columns."),
    Param("id_column", "text", "", "The column that names the rows.", label="ID column"),
    Param("annotations", "text", "", "Columns or rows that are no measurements: A,B,FIRST:LAST."),
    _VALUES,
    *_TABLE,
)


@hookimpl
def dcltool_readers() -> list[Method]:
    """In the order in which they are tried. A Perseus matrix may have MaxQuant's headings."""
    # fmt: off
    return [
        _reader("geo", "geo:SeriesMatrix",
                "A GEO series matrix, with its samples' characteristics.", *TEXT),
        _reader("somascan", "somascan:Adat", "A SomaScan ADAT file.", _CONTROLS, ENCODING),
        _reader("gct", "gct:Gct", "A GCT file of version 1.2 or 1.3.", _SAMPLES_IN, *TEXT),
        _reader("perseus", "perseus:Perseus", "A matrix that Perseus saved, with its groups.",
                _SAMPLES_IN, replace(_VALUES, help="Of the main columns, the only ones to take."),
                _CONTAMINANTS, *TEXT),
        OLINK,
        _reader("metabolon", "metabolomics:Metabolon", "Metabolon's workbook.", *_TABLE),
        _reader("nightingale", "metabolomics:Nightingale", "Nightingale's workbook.", *TEXT),
        _mass_spec("mass_spec", "MaxQuant", "MaxQuant's proteinGroups.txt.",
                   "lfq reporter ratio intensity ibaq"),
        _mass_spec("mass_spec", "TmtIntegrator",
                   "FragPipe's TMT report, such as abundance_protein_MD.tsv.", name="fragpipe-tmt"),
        _mass_spec("mass_spec", "FragPipe", "FragPipe's combined_protein.tsv.",
                   "maxlfq intensity spectral-count"),
        _mass_spec("dia", "Spectronaut", "A Spectronaut pivot report, or a long one.",
                   "quantity ms2 ms1 log2"),
        _mass_spec("dia", "DiaNN", "DIA-NN's main report, or a matrix such as its pg_matrix."),
        _mass_spec("mass_spec", "ProteomeDiscoverer", "The proteins table of Proteome Discoverer.",
                   "normalized abundance scaled", "proteome-discoverer"),
        _mass_spec("mass_spec", "Peaks", "The proteins table of PEAKS Studio or PEAKS Online.",
                   "area intensity"),
        _reader("counts", "counts:CountFiles",
                "A file of read counts for each sample, from HTSeq, STAR, salmon and others.",
                _quantity("unstranded forward reverse"), *TEXT),
        _reader("featurecounts", "counts:FeatureCounts",
                "The table of featureCounts, with a column for each sample.", *_TABLE),
        TABLE,
    ]
    # fmt: on
