"""Small files that stand for huge ones, and files past a limit, are refused before loading."""

import gzip
import io
import lzma
import tracemalloc
import zipfile

import h5py
import numpy as np
import openpyxl
import pyarrow
import pytest
from pyarrow import parquet
from tables import in_columns

import dcltool
from dcltool import limits

TEXT = b"Gene,a,b\n" + b"ALB,1.5,2.5%s\n" % (b"0" * 200) * 100_000
SHARED = '<c t="s"><v>0</v></c>'


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def as_parquet(**columns):
    parquet.write_table(pyarrow.table(columns), file := io.BytesIO(), compression="zstd")
    return file.getvalue()


def one_long_text():
    cells = pyarrow.DictionaryArray.from_arrays(np.zeros(100_000, "int32"), ["x" * 100_000])
    return as_parquet(name=cells, a=np.zeros(100_000), b=np.zeros(100_000))


def long_olink():
    cells = pyarrow.DictionaryArray.from_arrays(np.zeros(10_000_000, "int8"), ["x"])
    return as_parquet(SampleID=cells, Assay=cells, NPX=cells)


def stray_cell(row, column):
    book = openpyxl.Workbook()
    for cells in in_columns()[:2]:
        book.active.append(cells)
    book.active.cell(row, column, "x")
    book.save(file := io.BytesIO())
    return file.getvalue()


def sheet_of(rows, text=""):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", f"<sheetData>{rows}</sheetData>")
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{text}</t></si></sst>")
    return file.getvalue()


def repeated_rows():
    spaces = 'xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0"'
    cell = '<t:table-cell t:number-columns-repeated="90"><p>1</p></t:table-cell>'
    row = f'<t:table-row t:number-rows-repeated="1000000">{cell}</t:table-row>'
    return zipped("content.xml", f"<d {spaces}><t:table>{row}</t:table></d>")


def unwritten_layer():
    with h5py.File(file := io.BytesIO(), "w") as h5:
        h5["X"], h5["obs"], h5["var"] = np.ones((2, 2)), [1, 2], [1, 2]
        h5.create_dataset("obsm/huge", (2, 200_000_000), "f8", chunks=(1, 1000))
    return file.getvalue()


FILES = {
    "gzip": lambda: gzip.compress(TEXT),
    "xz": lambda: lzma.compress(TEXT, preset=0),
    "zstd": lambda: pyarrow.compress(TEXT, "zstd", asbytes=True),
    "long text": lambda: gzip.compress(TEXT.replace(b"Gene,a,b", b"SampleID,Assay,NPX")),
    "zip": lambda: zipped("x.csv", TEXT),
    "zip of gzip": lambda: zipped("x.csv.gz", gzip.compress(TEXT)),
    "workbook": lambda: zipped("xl/sharedStrings.xml", TEXT),
    "too many rows": lambda: b"Gene,a,b\n" + b"ALB,1,2\n" * 150_000,
    "too many columns": lambda: b"Gene" + b",a" * 110_000 + b"\nALB" + b",1" * 110_000,
    "parquet of one text": one_long_text,
    "parquet of one row": long_olink,
    "stray cell": lambda: stray_cell(1_048_576, 90),
    "unnumbered cells": lambda: sheet_of(f'<row r="1048576">{"<c><v>1</v></c>" * 90}</row>'),
    "shared text": lambda: sheet_of(f"<row>{SHARED * 50_000}</row>", "x" * 30_000),
    "ods": repeated_rows,
    "h5ad": unwritten_layer,
}


@pytest.mark.parametrize("name", FILES)
def test_it_is_refused_in_little_memory(load, name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FEATURES", 100_000)
    content = FILES[name]()
    tracemalloc.start()
    try:
        with pytest.raises(dcltool.DclError, match=r"too large|stray cells"):
            load(content)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


def test_empty_rows_and_near_cells_count_for_nothing(load, monkeypatch):
    assert load(stray_cell(5000, 2), samples_in="columns").n_obs == 6
    monkeypatch.setattr(limits, "MAX_FEATURES", 100)
    assert load("Gene,a,b\nALB,1.5,2.5\nHP,3.5,4.5\n" + ",,\n" * 5000).shape == (2, 2)
