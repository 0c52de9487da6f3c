import numpy as np
import pandas as pd
import pytest

import dcltool


@pytest.mark.parametrize(("name", "shape"), [("iris", (150, 4)), ("breast-cancer", (569, 30))])
def test_the_real_examples_are_classified_well(cli, name, shape):
    cli("example", name, "-o data.h5ad")
    adata = dcltool.read("data.h5ad")
    assert adata.shape == shape
    result = dcltool.evaluate(adata, label="label", classifier="dcldl", repeats=1)
    assert result.metrics["bsr"]["value"] > 0.93


def test_the_simulator_is_seeded_and_seeds_share_a_disease():
    first, again, other = (dcltool.example("simulated", seed=seed) for seed in (0, 0, 1))
    assert np.array_equal(first.X, again.X, equal_nan=True)
    assert other.var.equals(first.var) and not set(other.obs["subject"]) & set(first.obs["subject"])
    assert not dcltool.example("simulated", disease=1).var.equals(first.var)


def test_the_simulator_has_the_stated_design(cli):
    cli("example simulated -p subjects=36 -p visits=3 -p classes=3 -p missing=0.2 -o data.h5ad")
    adata = dcltool.read("data.h5ad")
    assert (pd.crosstab(adata.obs["label"], adata.obs["batch"]) == 12).all(axis=None)
    assert np.isnan(adata.X).mean() == pytest.approx(0.2, abs=0.001)
    gaps, level = np.isnan(adata.X).mean(axis=0), adata.to_df().median()
    assert level.corr(pd.Series(gaps, level.index), method="spearman") < -0.7


def test_the_simulators_markers_have_their_stated_effect():
    adata = dcltool.example("simulated", subjects=2000, features=50, missing=0)
    means = np.log2(adata.to_df()).groupby(adata.obs["label"], observed=True).mean()
    assert adata.var["true_marker"].sum() == 10
    assert (means.loc["case"] - means.loc["control"] - adata.var["true_effect"]).abs().max() < 0.15
