"""Counts per million against edgeR's, and which matrices are taken for counts."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import reads
from numpy.testing import assert_allclose

import dcltool
from dcltool import Preprocessor
from dcltool.preprocessing.count_signs import count_evidence
from dcltool.preprocessing.counts import effective_sizes


def in_edger(X, groups, folder):
    present = shutil.which("Rscript") and ["Rscript", "-e", "find.package(c('edgeR', 'jsonlite'))"]
    if not present or subprocess.run(present, capture_output=True).returncode:
        pytest.skip("R with edgeR and jsonlite is absent; run scripts/setup-r")
    pd.DataFrame(X).assign(group=pd.Series(groups)).to_csv(folder / "d.csv")
    command = ["Rscript", Path(__file__).with_name("counts_reference.R"), folder / "d.csv"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return {name: np.array(values) for name, values in json.loads(said).items()}


def estimated(X):
    """As salmon gives them: the reads of most genes are shared with others."""
    rng = np.random.default_rng(0)
    return np.where(rng.random(X.shape[1]) < 0.6, (X * rng.uniform(0.8, 1.2, X.shape)).round(3), X)


@pytest.mark.parametrize("kind", ["uneven", "estimated", "real"])
def test_the_filter_and_the_counts_per_million_are_edgers(kind, real_file, tmp_path):
    adata, known = reads(0, ratio=33, effect=2), 30
    if kind == "real":
        adata, known = dcltool.read(real_file("cohorts/sex_rnaseq_counts.h5ad"))[::4, ::4], 14
    X = np.array(estimated(adata.X) if kind == "estimated" else adata.X, dtype=float)
    y = adata.obs["label"].to_numpy(str)[:known]
    r, fitted = in_edger(X, y, tmp_path), Preprocessor(scale="none")
    assert_allclose(fitted.fit_transform(X[:known], y), r["logged"], atol=1e-9)
    assert fitted.kept_.tolist() == r["keep"].tolist() and not fitted.kept_.all()
    plain = Preprocessor(scale="none", log="none").fit(X[:known], y)
    assert_allclose(plain.transform(X), r["plain"], rtol=1e-9)
    # Two raw libraries have many equal ratios. edgeR's logarithms part some of them by rounding.
    train = X[:known, fitted.kept_]
    ratios = effective_sizes(train, train[0]) / r["against_first"]
    assert_allclose(ratios, np.median(ratios), rtol=0.01)
    if kind == "real":
        assert np.abs(r["logged"] - r["usual"]).mean() < 0.03


def test_a_few_abundant_genes_do_not_move_the_others():
    X = reads(0, genes=1000).X
    fitted, flooded = Preprocessor(log="none", scale="none").fit(X), X.copy()
    flooded[:, :6] *= 300
    assert (flooded.sum(axis=1) > 1.5 * X.sum(axis=1)).all()
    assert_allclose(fitted.transform(flooded)[:, 6:], fitted.transform(X)[:, 6:], rtol=0.05)


def test_a_failed_library_is_all_gaps_and_changes_no_other():
    X = reads(0).X
    failed = Preprocessor(scale="none").fit(np.vstack([X, 0 * X[:1]]), np.arange(41) % 2)
    assert_allclose(failed.transform(0 * X[:1])[0], failed.medians)
    without = Preprocessor(scale="none").fit_transform(X, np.arange(40) % 2)
    assert_allclose(failed.transform(X), without)


def test_a_gene_that_only_a_small_class_has_is_kept():
    X, y = reads(0).X, np.arange(40) < 6
    X[~y, 0] = 0
    assert Preprocessor().fit(X, y).kept_[0] and not Preprocessor().fit(X).kept_[0]


def _filtered(X):
    return X[:, (X >= 10).sum(axis=0) >= len(X) / 2]


@pytest.mark.parametrize(
    "make",
    [
        lambda: reads(0, samples=6).X,
        lambda: reads(0, depth=30, genes=5000).X,
        lambda: reads(0, ratio=33).X,
        lambda: estimated(reads(0).X),
        lambda: _filtered(reads(0, ratio=3, genes=2000).X),
        lambda: np.pad(reads(0).X, [(0, 0), (0, 4000)]),
        lambda: np.where(np.eye(40, 400), np.nan, reads(0).X),
    ],
    ids=["few", "deep", "uneven", "estimated", "filtered", "unseen genes", "gaps"],
)
def test_counts_are_recognised(make):
    assert Preprocessor().fit(make()).normalize_ == "tmm"


def _intensities(rng, level):
    return rng.lognormal(rng.normal(level, 2, 1000), 0.5, (40, 1000))


OTHERS = {
    "genotypes": lambda rng: rng.binomial(2, rng.uniform(0, 0.5, 1000), (40, 1000)),
    "scores": lambda rng: rng.binomial(100, rng.uniform(0, 1, 300), (40, 300)),
    "one scale": lambda rng: rng.integers(0, 200, (40, 1000)),
    "clinical columns": lambda rng: reads(0, genes=60).X,
    "rounded intensities": lambda rng: _intensities(rng, 4).round(),
    "zero for a gap": lambda rng: _intensities(rng, 7).round() * (rng.random((40, 1000)) < 0.8),
    "cut at zero": lambda rng: rng.normal(_intensities(rng, 4), 20).clip(0).round(),
    "one decimal": lambda rng: (reads(0).X * rng.uniform(0.8, 1.2, (40, 400))).round(1),
    "per million": lambda rng: (X := reads(0).X) / X.sum(axis=1, keepdims=True) * 1e6,
    "a negative value": lambda rng: reads(0).X - np.eye(40, 400) * 1000,
    "single cells": lambda rng: rng.poisson(rng.lognormal(-3, 2.5, 10_000), (40, 10_000)),
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_numbers_are_not(name):
    assert Preprocessor().fit(OTHERS[name](np.random.default_rng(0))).normalize_ == "none"


def test_of_the_real_data_only_the_counts_are_recognised_even_once_rounded(real_file):
    counts = {"sex_rnaseq_counts", "adrenal.mirna"}
    for path in sorted(real_file("h5ad").parent.glob("*/*.h5ad")):
        X = np.array(dcltool.read(path).X[:100], dtype=float)
        assert count_evidence(X) == ("clear" if path.stem in counts else "none"), path.stem
        # The mRNA values of that study are RSEM's counts, scaled.
        if path.stem not in {*counts, "adrenal.mrna"}:
            unlogged = 2**X if np.nanmax(X) < 32 else X.clip(0)
            assert count_evidence(unlogged.round()) != "clear", path.stem
