"""Numbers and words that stand for a gap are asked about, and the answers work as printed."""

import re
from pathlib import Path

import numpy as np
import pytest
from cohorts import table

import dcltool


def amounts(size=60):
    values = np.random.default_rng(0).lognormal(4, 0.6, (size, 30)).round(2)
    return table(values, label=np.resize(["case", "control"], size))


def saved(adata, kind):
    if kind == "h5ad":
        dcltool.write(adata, "in")
    else:
        adata.obs.join(adata.to_df()).to_csv("in", index_label="Sample")


def advice(said):
    return re.search(r"(--missing[ =]\S+) there.* (--literal[ =]\S+) instead", said).groups()


@pytest.mark.parametrize("kind", ["csv", "h5ad"])
@pytest.mark.parametrize("code", [-999, -9999, -99, -9, -1, 9999, 999.9, -888])
def test_a_code_among_the_measurements(cli, code, kind):
    adata = amounts()
    adata.X = adata.X.astype(np.float32)
    adata.X[::7, ::4] = code
    saved(adata, kind)
    gap, real = advice(cli("evaluate in --label label -o out", ok=False).stderr)
    assert advice(cli("import in -o a.h5ad", ok=False).stderr) == (gap, real)
    for option, gaps in ((gap, 72), (real, 0)):
        cli("import in", option, "-o a.h5ad")
        assert np.isnan(dcltool.read("a.h5ad").X).sum() == gaps
        cli("fit a.h5ad --label label -o model")


def test_codes_are_found_singly_in_pairs_within_the_range_and_by_predict():
    model = dcltool.fit(amounts(), label="label")
    for scale, codes in ((1, [-999]), (1, [-999, -888] * 4), (100, [9999] * 20)):
        adata = amounts()
        adata.X *= scale * 1.001
        adata.X[: len(codes), 0] = codes
        with pytest.raises(dcltool.DclError, match=f"hold {codes[0]} in"):
            dcltool.predict(model, adata)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.negative_binomial(1, 0.002, (60, 3000)),
        lambda rng: rng.normal(0, 600, (60, 3000)).round(),
        lambda rng: np.log2(rng.poisson(3, (60, 100)) + 0.5),
        lambda rng: rng.integers(-1, 3, (60, 100)),
        lambda rng: rng.integers(0, 101, (60, 100)),
    ],
)
def test_such_numbers_among_their_like_are_values(draw):
    adata = table(draw(np.random.default_rng(0)), label=["a", "b"] * 30)
    assert dcltool.fit(adata, label="label").header["samples"] == 60


@pytest.mark.parametrize("word", ["NA", "n/a", "unknown", "?", "-", "#N/A", "-999"])
def test_a_word_for_an_unknown_class(cli, word):
    adata = amounts()
    adata.obs["label"] = [word] * 6 + list(adata.obs["label"][6:])
    saved(adata, "csv")
    gap, real = advice(cli("evaluate in --label label -o out", ok=False).stderr)
    cli("import in --label label -o a.h5ad", ok=False)
    cli("import in -o plain.h5ad")
    cli("fit plain.h5ad --label label -o model", ok=False)
    for source in ("in", "plain.h5ad"):
        for option, classes in ((gap, 2), (real, 3)):
            cli("import", source, option.replace("'", ""), "--label label -o a.h5ad")
            assert len(dcltool.fit(dcltool.read("a.h5ad")).classes) == classes
    assert (
        len(dcltool.fit(dcltool.read("in"), label="label", only="label=case,control").classes) == 2
    )


def test_a_sheets_na_is_asked_about_and_an_h5ads_is_a_name(cli):
    adata = amounts()
    adata.obs["label"] = ["NA", "+", "-"] * 20
    assert len(dcltool.fit(adata, label="label").classes) == 3
    dcltool.write(table(adata.X), "in.h5ad")
    Path("sheet").write_text(adata.obs.to_csv(index_label="sample"))
    cli("import in.h5ad --samples sheet -o a.h5ad")
    assert "holds 'NA'" in cli("fit a.h5ad --label label -o model", ok=False).stderr


def test_the_case_of_a_sentinel(cli, case):
    assert "-999" in cli("evaluate", case("sentinel.csv"), "--label label -o r", ok=False).stderr
    found = dcltool.evaluate(
        dcltool.import_data(case("sentinel.csv"), missing="-999"), label="label"
    )
    assert found.metrics["bsr"]["value"] == pytest.approx(0.59, abs=0.01)
    assert "Warning: Missingness alone" in str(found)


def test_the_case_of_na_as_a_class(cli, case):
    assert "'NA'" in cli("evaluate", case("na_label.csv"), "--label label -o r", ok=False).stderr
    found = dcltool.evaluate(dcltool.import_data(case("na_label.csv"), missing="NA"), label="label")
    assert found.metrics["bsr"]["value"] == pytest.approx(0.98, abs=0.01)
