"""Built-in readers of users' own files."""

from dcltool.plugin import Method, Param, hookimpl
from dcltool.plugin.declaration import choice

ENCODING = choice(
    "encoding",
    "utf-8 utf-16 cp1252 cp1250 cp1251 mac-roman gbk cp932",
    "Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text.",
    advanced=True,
)
_MISSING = Param("missing", "text", "", "More cells that mean a gap, such as <LOD,0.")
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


def _mass_spec(program: str, summary: str, quantities: str = "") -> Method:
    own = [_quantity(quantities)] if quantities else []
    return _reader(program.lower(), f"mass_spec:{program}", summary, *own, _CONTAMINANTS, *_TABLE)


TABLE = _reader(
    "table",
    "table:PlainTable",
    "Any table of samples and features: CSV, TSV or a workbook, with samples in rows or columns.",
    choice("samples_in", "auto rows columns", "Whether each row or each column is a sample."),
    Param("id_column", "text", "", "The column that names the rows.", label="ID column"),
    Param("annotations", "text", "", "Columns or rows that are no measurements: A,B,FIRST:LAST."),
    Param("values", "text", "", "The only ones that are: FIRST:LAST, or a wildcard: '* Area'."),
    *_TABLE,
)


@hookimpl
def dcltool_readers() -> list[Method]:
    series = "A GEO series matrix, with its samples' characteristics."
    long = "Olink's long table, with one row per sample and assay."
    npx = _quantity("npx quantified pc-normalized")
    return [
        _reader("geo", "geo:SeriesMatrix", series, *TEXT),
        _reader("somascan", "somascan:Adat", "A SomaScan ADAT file.", _CONTROLS, ENCODING),
        _reader("olink", "olink:OlinkLong", long, npx, _CONTROLS, *_TABLE),
        _mass_spec(
            "MaxQuant", "MaxQuant's proteinGroups.txt.", "lfq reporter ratio intensity ibaq"
        ),
        _mass_spec(
            "FragPipe", "FragPipe's combined_protein.tsv.", "maxlfq intensity spectral-count"
        ),
        _mass_spec("Spectronaut", "A Spectronaut pivot report.", "quantity ms2 ms1 log2"),
        _mass_spec("DiaNN", "A DIA-NN matrix, such as report.pg_matrix.tsv."),
        _mass_spec(
            "Peaks", "The proteins table of PEAKS Studio or PEAKS Online.", "area intensity"
        ),
        TABLE,
    ]
