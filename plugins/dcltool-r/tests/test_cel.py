import gzip
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import dcltool

NAMES = ["Test3-1-121502", "Test3-2-121502"]
SIDE = 126


def text_cel(values, chip="Test3"):
    corners = [f"GridCorner{corner}=0 0" for corner in ("UL", "UR", "LR", "LL")]
    lines = [
        *("[CEL]", "Version=3", "", "[HEADER]", f"Cols={SIDE}", f"Rows={SIDE}", *corners),
        f"DatHeader=[0..46001]  x:CLS=1  \x14  \x14 {chip}.1sq \x14  \x14 6",
        *("Algorithm=Percentile", "AlgorithmParameters=Percentile:75", "", "[INTENSITY]"),
        *(f"NumberCells={len(values)}", "CellHeader=X\tY\tMEAN\tSTDV\tNPIXELS"),
        *(f"{i % SIDE:3}\t{i // SIDE:3}\t{value}\t1.0\t 25" for i, value in enumerate(values)),
        *("", "[MASKS]", "NumberCells=0", "CellHeader=X\tY"),
        *("", "[OUTLIERS]", "NumberCells=0", "CellHeader=X\tY", ""),
    ]
    return "\r\n".join(lines).encode()


def text_cdf(cells):
    units = cells.groupby("name")
    lines = ["[CDF]", "Version=GC3.0", "", "[Chip]", "Name=Test3", f"Rows={SIDE}", f"Cols={SIDE}"]
    lines += [f"NumberOfUnits={len(units)}", f"MaxUnit={len(units)}", "NumQCUnits=0"]
    lines += ["ChipReference=", ""]
    header = "X Y PROBE FEAT QUAL EXPOS POS CBASE PBASE TBASE ATOM INDEX CODONIND CODON REGIONTYPE"
    for number, (name, unit) in enumerate(units, start=1):
        sizes = [f"NumAtoms={len(unit)}", f"NumCells={2 * len(unit)}"]
        lines += [f"[Unit{number}]", "Name=NONE", "Direction=1", *sizes, f"UnitNumber={number}"]
        lines += ["UnitType=3", "NumberBlocks=1", "", f"[Unit{number}_Block1]", f"Name={name}"]
        lines += ["BlockNumber=1", *sizes, "StartPosition=0", f"StopPosition={len(unit) - 1}"]
        lines.append("CellHeader=" + "\t".join([*header.split(), "REGION"]))
        for i, cell in enumerate(unit[["pm", "mm"]].to_numpy().ravel() - 1):
            atom, mismatch = divmod(i, 2)
            target, complement = "ACGT"[atom % 4], "TGCA"[atom % 4]
            row = [cell % SIDE, cell // SIDE, "N", "control", name, atom, 13, target]
            row += [target if mismatch else complement, target, atom, cell, -1, -1, 99, ""]
            lines.append(f"Cell{i + 1}=" + "\t".join(map(str, row)))
        lines.append("")
    return "\r\n".join(lines).encode()


@pytest.fixture(scope="module")
def _made():
    """Outlives the fixture `raw`, which `chips` needs."""
    return {}


@pytest.fixture
def chips(raw, rscript, tmp_path_factory, _made):
    """A folder with the arrays in each form, made once."""
    if not _made:
        source, folder = raw("cel"), tmp_path_factory.mktemp("cel")
        rscript("rma_reference.R", folder, source)
        shutil.copy(source / "Test3.CDF", folder)
        (folder / "text.CDF").write_bytes(text_cdf(pd.read_csv(folder / "cells.csv")))
        for name in NAMES:
            shutil.copy(source / f"{name}.CEL", folder / f"calvin-{name}.CEL")
            text = text_cel(np.loadtxt(folder / f"{name}.CEL.txt"))
            (folder / f"text-{name}.CEL").write_bytes(text)
        _made["folder"] = folder
    return _made["folder"]


def arrays(folder, form="calvin"):
    return [folder / f"{form}-{name}.CEL" for name in NAMES]


def check_rma(adata, table):
    expected = pd.read_csv(table, index_col=0)
    assert adata.shape == (2, 345) and adata.X.dtype == np.float64
    print(f"largest difference: {np.abs(adata[:, expected.index].X - expected.T.values).max():.1e}")
    assert_allclose(adata[:, expected.index].X, expected.T, rtol=0, atol=1e-6)


def test_rma_matches_affy(cli, raw, chips):
    files = [raw(f"cel/{name}.CEL") for name in NAMES]
    shown = cli("import", *files, raw("cel/Test3.CDF"), "-o out.h5ad").stdout
    assert "before any split" in shown
    adata = dcltool.read("out.h5ad")
    assert adata.obs_names.tolist() == NAMES
    check_rma(adata, chips / "rma.csv")
    check_rma(adata, raw("cel/rma_reference.csv"))


@pytest.mark.parametrize(("form", "cdf"), [("xda", "Test3.CDF"), ("text", "text.CDF")])
def test_other_forms_are_known_by_content(chips, tmp_path, form, cdf):
    files = [tmp_path / name for name in ("é 1'.cel.gz", "dataset_2.dat", "dataset_3.dat")]
    for source, target in zip([*arrays(chips, form), chips / cdf], files, strict=True):
        target.write_bytes(gzip.compress(source.read_bytes()))
    adata = dcltool.import_data(*files)
    assert adata.obs_names.tolist() == ["é 1'", "dataset_2.dat"]
    check_rma(adata, chips / "rma.csv")


def test_without_a_cdf_only_an_installed_package_is_used(chips, tmp_path):
    with pytest.raises(dcltool.DclError, match=r'Name its CDF file.*install\("test3cdf"\)'):
        dcltool.import_data(*arrays(chips))
    command = [sys.executable, "-m", "dcltool", "import", *arrays(chips), "-o", tmp_path / "out"]
    subprocess.run(command, env={**os.environ, "R_LIBS": str(chips / "library")}, check=True)
    check_rma(dcltool.read(tmp_path / "out"), chips / "rma.csv")


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.99])
@pytest.mark.parametrize(
    "name",
    [*(f"{form}-{NAMES[0]}.CEL" for form in ("calvin", "xda", "text")), "Test3.CDF", "text.CDF"],
)
def test_truncated_files_are_named(chips, tmp_path, name, kept):
    data, cut = (chips / name).read_bytes(), tmp_path / "cut.dat"
    cut.write_bytes(data[: int(len(data) * kept)])
    other = arrays(chips)[1] if name.endswith("CDF") else chips / "Test3.CDF"
    with pytest.raises(dcltool.DclError, match=r"cut\.dat is truncated"):
        dcltool.import_data(cut, other)


def test_files_that_do_not_belong_together_are_refused(chips, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, cdf = arrays(chips)[0], (chips / "Test3.CDF").read_bytes()
    Path("other.CEL").write_bytes(text_cel(np.ones(SIDE**2), chip="Test4"))
    Path("larger.dat").write_bytes(cdf[:8] + struct.pack("<HH", 712, 712) + cdf[12:])
    Path("Test4.CDF").write_bytes(cdf)
    for files, message in [
        ([first, "other.CEL", "Test4.CDF"], "different chips.*'Test3'.*'Test4'"),
        ([first, "larger.dat"], "712 × 712 cells"),
        ([first, "Test4.CDF"], "named for the chip 'Test4'"),
        ([first, first, "Test4.CDF"], "Several CEL files are named"),
        (["Test4.CDF"], "holds no measurements"),
    ]:
        with pytest.raises(dcltool.DclError, match=message):
            dcltool.import_data(*files)
