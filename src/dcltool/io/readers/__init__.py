"""Built-in readers of users' own files."""

from dcltool.plugin import Method, Param, hookimpl

ENCODING = Param(
    "encoding",
    "choice",
    "utf-8",
    "Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text.",
    choices=("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "gbk", "cp932"),
    advanced=True,
    label="Encoding",
)
_MISSING = Param(
    "missing", "text", "", "More cells that mean a gap, such as <LOD,0.", label="Missing values"
)
_DECIMAL = Param(
    "decimal",
    "choice",
    "auto",
    "As in 1.5 or 1,5.",
    choices=("auto", "point", "comma"),
    label="Decimal mark",
)
# The first two apply to the sample sheet too.
TEXT = (_MISSING, _DECIMAL, ENCODING)
_TABLE = (
    Param("table", "text", "", "Of several tables or sheets, its number or title.", label="Table"),
    *TEXT,
)
_CONTAMINANTS = Param(
    "contaminants",
    "choice",
    "drop",
    "Contaminant lists hold human albumin and keratins too.",
    choices=("drop", "keep"),
)
_CONTROLS = Param(
    "controls", "choice", "drop", "Control samples and control assays.", choices=("drop", "keep")
)


def _quantity(*choices: str) -> Param:
    text = "The values to take; auto is the first of these that the file has."
    return Param("quantity", "choice", "auto", text, choices=("auto", *choices))


TABLE = Method(
    "table",
    "Any table of samples and features: CSV, TSV or a workbook, with samples in rows or columns.",
    "dcltool.io.readers.table:PlainTable",
    (
        Param(
            "samples_in",
            "choice",
            "auto",
            "Whether each row or each column is a sample.",
            choices=("auto", "rows", "columns"),
            label="Samples in",
        ),
        Param("id_column", "text", "", "The column that names the rows.", label="ID column"),
        Param(
            "annotations",
            "text",
            "",
            "Columns or rows that are no measurements: A,B,FIRST:LAST.",
            label="Annotations",
        ),
        Param(
            "values",
            "text",
            "",
            "The only ones that are: FIRST:LAST, or a wildcard: '* Area'.",
            label="Values",
        ),
        *_TABLE,
    ),
)


@hookimpl
def dcltool_readers() -> list[Method]:
    return [
        Method(
            "geo",
            "A GEO series matrix, with its samples' characteristics.",
            "dcltool.io.readers.geo:SeriesMatrix",
            TEXT,
        ),
        Method(
            "somascan",
            "A SomaScan ADAT file.",
            "dcltool.io.readers.somascan:Adat",
            (_CONTROLS, ENCODING),
        ),
        Method(
            "olink",
            "Olink's long table, with one row per sample and assay.",
            "dcltool.io.readers.olink:OlinkLong",
            (_quantity("npx", "quantified", "pc-normalized"), _CONTROLS, *_TABLE),
        ),
        Method(
            "maxquant",
            "MaxQuant's proteinGroups.txt.",
            "dcltool.io.readers.mass_spec:MaxQuant",
            (_quantity("lfq", "reporter", "ratio", "intensity", "ibaq"), _CONTAMINANTS, *_TABLE),
        ),
        Method(
            "fragpipe",
            "FragPipe's combined_protein.tsv.",
            "dcltool.io.readers.mass_spec:FragPipe",
            (_quantity("maxlfq", "intensity", "spectral-count"), _CONTAMINANTS, *_TABLE),
        ),
        Method(
            "spectronaut",
            "A Spectronaut pivot report.",
            "dcltool.io.readers.mass_spec:Spectronaut",
            (_quantity("quantity", "ms2", "ms1", "log2"), _CONTAMINANTS, *_TABLE),
        ),
        Method(
            "diann",
            "A DIA-NN matrix, such as report.pg_matrix.tsv.",
            "dcltool.io.readers.mass_spec:DiaNN",
            (_CONTAMINANTS, *_TABLE),
        ),
        Method(
            "peaks",
            "The proteins table of PEAKS Studio or PEAKS Online.",
            "dcltool.io.readers.mass_spec:Peaks",
            (_quantity("area", "intensity"), _CONTAMINANTS, *_TABLE),
        ),
        TABLE,
    ]
