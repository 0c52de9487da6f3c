"""The keywords of `import`."""

from collections.abc import Sequence
from typing import Annotated, Any

from dcltool.io.readers import ENCODING
from dcltool.options.declaration import option
from dcltool.options.keywords import File, GeneMap, Names, Parameters, People

_ENCODING: dict[str, Any] = {"choices": ENCODING.choices, "metavar": "NAME", "section": "text"}


# fmt: off
class Import(People, Parameters, total=False):
    format: Annotated[str | None, option(
        "Format of the measurements", "By default, it is recognised by content.", metavar="NAME")]
    samples: Annotated[Sequence[File] | File | None, option(
        "Sample sheet", "A table or workbook with a row for each sample: its name, diagnosis, "
        "patient and so on.", metavar="SHEET", file="data", repeatable=True)]
    member: Annotated[Names | None, option(
        "Of a zip archive, the file to take", "Its name, or a wildcard such as '*.csv'. By "
        "default, the only one that holds measurements.", metavar="NAME", repeatable=True,
        section="more")]
    modality: Annotated[Names | None, option(
        "Name of each file's modality", "For several omics of the same patients, such as "
        "rna,protein for two files. The result is a MuData file.", metavar="NAME", repeatable=True,
        section="more")]
    label_free: Annotated[bool, option(
        "Zero means not detected", "For a plain table from label-free mass spectrometry, where a "
        "gap is a low value. Vendors' files are recognised as such.", "bool", False)]
    sample_column: Annotated[str | None, option(
        "The sheet's column of sample names", "By default, the one that matches the most.",
        metavar="COL", section="more")]
    match: Annotated[str | None, option(
        "Join the sheet on this column, not on the samples' names", "Such as subject, for a sheet "
        "with a row for each patient.", metavar="COL", section="more")]
    samples_table: Annotated[str | int | None, option(
        "Of several tables in the sheet, the one to take", "Its number or title.",
        metavar="N", section="more")]
    pattern: Annotated[Names | None, option(
        "Columns from the samples' names", "A regular expression, whose named groups each become "
        r"a column. For a sample F1T2, '(?P<subject>(?P<label>[A-Z])\d+)' gives the subject F1 and "
        "the label F.", metavar="[COL=]REGEX", repeatable=True, section="more")]
    duplicates: Annotated[str, option(
        "If a name occurs twice", "", "choice", "refuse", choices=("refuse", "mean"),
        words=("Stop and say which", "Take the mean"), section="more")]
    gene_dates: Annotated[str, option(
        "If a spreadsheet has turned gene names into dates", "", "choice", "refuse",
        choices=("refuse", "drop", "keep"),
        words=("Stop and say which", "Leave those genes out", "Keep the dates"), section="more")]
    gene_map: GeneMap
    by_symbol: Annotated[bool, option(
        "Match features by gene symbol", "For joining files from different platforms, which name "
        "the same gene or protein differently.", "bool", False, section="more")]
    literal: Annotated[str | None, option(
        "Cells that look like missing values but are real", "Such as NA,9999.", section="text")]
    samples_encoding: Annotated[str, option(
        "Encoding of the sample sheet", "For text that is not UTF-8. Excel on Windows writes "
        "cp1252, or utf-16 as Unicode Text.", "choice", ENCODING.default, **_ENCODING)]
    map_encoding: Annotated[str, option(
        "Encoding of the table of features and their genes", "", "choice", ENCODING.default,
        **_ENCODING)]
