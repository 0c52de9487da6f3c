"""Small tables, and the ways in which they are saved."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd

SAMPLES = ["007", "1A2", "A-1", "A.1", "NA", "S 6"]
FEATURES = ["IL-6 (pg/mL)", "P1;P2", "NA", "1A2", "ACA+", "007", "A-1", "A.1"]
X = np.random.default_rng(0).normal(1200, 300, (6, 8)).round(4)
X[1, 2] = X[4, 7] = np.nan


def in_columns():
    rows = [[name, f"gene {name}, human", *X[:, j]] for j, name in enumerate(FEATURES)]
    return [["Protein", "Description", *SAMPLES], *rows]


def in_rows(**columns):
    rows = [[name, *(c[i] for c in columns.values()), *X[i]] for i, name in enumerate(SAMPLES)]
    return [["Sample", *columns, *FEATURES], *rows]


def text(rows, sep=",", mark=".", gap="", end="\n", pad="", quoting=csv.QUOTE_MINIMAL, form=""):
    def cell(value):
        if not isinstance(value, float):
            return f"{pad}{value}{pad}"
        shown = format(value, form).translate(str.maketrans(".,", ".," if mark == "." else ",."))
        return gap if np.isnan(value) else f"{pad}{shown}{pad}"

    file = io.StringIO()
    writer = csv.writer(file, delimiter=sep, lineterminator=end, quoting=quoting)
    writer.writerows([map(cell, row) for row in rows])
    return file.getvalue()


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([None if cell != cell else cell for cell in row])
    book.save(file)
    return file.getvalue()


def wide(**clinical):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        rng.normal(20, 2, (12, 60)).round(5), columns=[f"P{i:05}" for i in range(60)]
    )
    for name, (position, values) in clinical.items():
        frame.insert(position, name, values)
    return frame.rename(index=lambda i: f"s{i}").rename_axis("sample")
