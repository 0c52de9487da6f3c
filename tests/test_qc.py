"""`qc` looks at any file, changes nothing, and says what needs attention."""

import json

import numpy as np
import pandas as pd
import pytest
from cohorts import graded, site, study, table
from matplotlib.colors import to_rgb
from scipy import sparse, stats

import dcltool
from dcltool.data import twins
from dcltool.data.matrix import dense
from dcltool.report.coloring import GAP


def simulated(seed=0, **sizes):
    usual = {"subjects": 40, "visits": 1, "features": 120}
    return dcltool.example("simulated", seed=seed, **usual | sizes)


def warned(report):
    return {c["name"]: c["text"] for c in report.summary["checks"] if c["status"] == "warning"}


def reasons(report):
    return {each["sample"]: " ".join(each["reasons"]) for each in report.summary["outliers"]}


def counts(seed=0, samples=30):
    rng = np.random.default_rng(seed)
    means = rng.lognormal(3, 2, 600) * rng.lognormal(0, 0.2, (samples, 1))
    return rng.poisson(means * rng.gamma(10, 0.1, means.shape))


def test_the_folder_is_whole_and_the_input_is_as_it_was(cli, tmp_path):
    (adata := simulated(markers=0)).X[3, :] *= 20
    dcltool.write(adata, source := tmp_path / "in.h5ad")
    before = source.read_bytes()
    said = cli("qc in.h5ad --label label -o out").stdout
    assert said.startswith("1 thing needs attention") and "'C0-P04-V1' is an outlier" in said
    assert source.read_bytes() == before
    figures = ("samples", "gaps", "missingness", "pca", "variance")
    files = {f"{name}.{kind}" for name in figures for kind in ("png", "pdf")}
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert names == files | {"qc.json", "samples.tsv", "report.html"}
    summary = json.loads((tmp_path / "out/qc.json").read_text())
    assert (summary["format"], summary["input"]["file"]) == (1, "in.h5ad")
    samples = pd.read_csv(tmp_path / "out/samples.tsv", sep="\t")
    assert samples["sample"].tolist() == adata.obs_names.tolist()
    assert np.flatnonzero(samples["outlier"]).tolist() == [3]
    (tmp_path / "out/samples.tsv").write_text("mine")
    assert "'samples.tsv'" in cli("qc in.h5ad -o out", ok=False).stderr


def test_the_measures_are_those_of_each_sample():
    (adata := simulated()).X[::2, 5] = 0
    adata = adata[np.random.default_rng(0).permutation(40)].copy()
    report = dcltool.qc(adata, label="label")
    logs = np.log2(np.where(adata.X > 0, adata.X, np.nan))
    assert report.samples["detected"].tolist() == np.isfinite(logs).sum(axis=1).tolist()
    quartiles = np.nanquantile(logs, [0.25, 0.5, 0.75], axis=1).T
    np.testing.assert_allclose(report.samples[["q1", "median", "q3"]], quartiles)
    for column in ("label", "batch"):
        for group in report.summary["groups"][column]:
            inside = (adata.obs[column] == group["name"]).to_numpy()
            assert group["missing_share"] == [pytest.approx(np.isnan(logs[inside]).mean())]
    crossed = pd.crosstab(adata.obs["batch"], adata.obs["label"]).to_dict("index")
    assert {g["name"]: g["classes"] for g in report.summary["groups"]["batch"]} == crossed


@pytest.mark.parametrize("shape", [(30, 50), (220, 240)])
def test_the_components_are_those_of_a_plain_svd(shape):
    rng, batch = np.random.default_rng(0), np.arange(shape[0]) % 3
    logs = 20 + rng.normal(size=shape) + rng.normal(size=(3, shape[1]))[batch]
    age = rng.normal(size=shape[0]) + logs[:, 0]
    report = dcltool.qc(table(np.exp2(logs), batch=batch, age=age), color="age")
    left, sizes, _ = np.linalg.svd(scaled := stats.zscore(logs), full_matrices=False)
    pca, points = report.summary["pca"], report.samples.filter(regex=r"^PC").to_numpy()
    np.testing.assert_allclose(pca["variance"], (sizes**2 / np.sum(sizes**2))[:10])
    np.testing.assert_allclose(np.abs(points), np.abs(left * sizes)[:, :10], atol=1e-6)
    for name, design in (("batch", np.eye(3)[batch]), ("age", np.vander(age, 2))):
        for values, found in (
            (points[:, 0], pca["explained"][name]["components"][0]),
            (scaled, pca["explained"][name]["all"]),
        ):
            residual = np.linalg.lstsq(design, values)[1].sum() / (len(age) - design.shape[1])
            assert found == pytest.approx(max(0, 1 - residual / values.var(axis=0, ddof=1).sum()))


@pytest.mark.parametrize("kind", ["dense", "sparse", "view", "mudata"])
def test_nothing_in_memory_changes(kind):
    data = simulated(modalities=2) if kind == "mudata" else simulated()
    data.obs["label"] = np.array(["unknown", *data.obs["label"][1:]], dtype=object)
    for part in (parts := [*data.mod.values()] if kind == "mudata" else [data]):
        part.X[2:5, 1] = -999
    if kind == "sparse":
        data.X = sparse.csc_matrix(np.nan_to_num(data.X))
    if kind == "view":
        parts = [data := data[:30]]

    def state():
        values = [dense(part, np.arange(part.n_obs)).tobytes() for part in parts]
        return values, repr(data), data.obs.to_csv(), repr(data.obs.dtypes), repr(dict(data.uns))

    before = state()
    report = dcltool.qc(data, label="label")
    assert report.summary["verdict"]["attention"] >= 2 and state() == before


def test_a_sparse_matrix_gives_what_a_dense_one_does_and_counts_show_their_depth():
    X = counts()
    X[7] = np.random.default_rng(1).binomial(X[7], 0.1)
    plain, packed = (dcltool.qc(table(X)), table(X))
    packed.X = sparse.csr_matrix(X)
    pd.testing.assert_frame_equal(plain.samples, dcltool.qc(packed).samples)
    assert plain.samples["library_size"].tolist() == X.sum(axis=1).tolist()
    assert [*reasons(plain)] == ["s007"] and "library size" in reasons(plain)["s007"]
    assert "Library size\n(counts)" in [a.get_ylabel() for a in plain.figures()["samples"].axes]


def test_each_kind_of_failed_sample_is_flagged_for_its_own_reason():
    X, rng = (adata := simulated()).X, np.random.default_rng(0)
    X[1, X[1] < np.nanmedian(X[1])] = np.nan
    X[2] /= 4
    X[3] = rng.permutation(X[3])
    X[4] = np.nan
    found = reasons(report := dcltool.qc(adata))
    lost, dim, other = (found.pop(name) for name in adata.obs_names[1:4])
    assert "detections" in lost and "intensities" not in lost and not found
    assert "intensities 0.2" in dim and "detections" not in dim and "distance" in other
    assert report.samples["reason"][4] == "no measured value" and "empty_samples" in warned(report)


@pytest.mark.parametrize("subjects", [6, 12, 60])
def test_sound_cohorts_raise_no_alarm(subjects):
    """Without the margins, even samples would be outliers for a trifle."""
    reports = [dcltool.qc(simulated(seed, subjects=subjects, batches=1)) for seed in range(10)]
    assert [warned(each) for each in reports] == [{}] * 10
    assert not reports[0].summary["verdict"]["complete"] and "not checked" in str(reports[0])


def test_samples_that_differ_widely_are_no_outliers():
    """Without the deviations, every sample beyond a margin would be one."""
    (adata := simulated()).X *= np.exp2(np.linspace(-2, 2, 40))[:, None]
    assert not reasons(dcltool.qc(adata))


def test_three_samples_that_failed_alike_do_not_hide_each_other_but_a_group_is_no_fault():
    rng = np.random.default_rng(0)
    X, away = rng.normal(size=(60, 200)), np.linspace(-6, 6, 200)
    found = [reasons(dcltool.qc(table(X + np.outer(np.arange(60) < n, away)))) for n in (3, 8)]
    assert [len(each) for each in found] == [3, 0]


def test_a_failed_batch_is_reported_as_one():
    adata = simulated(subjects=60, batches=5)
    failed = (adata.obs["batch"] == "C0-B2").to_numpy()
    adata.X[failed[:, None] & (np.nanmedian(adata.X) > adata.X)] = np.nan
    found = warned(dcltool.qc(adata))
    assert found.keys() == {"weak_batch", "batch_effect"} and "'C0-B2'" in found["weak_batch"]


def test_a_batch_effect_is_a_warning_only_if_it_is_strong_and_beyond_chance():
    def status(adata):
        checks = dcltool.qc(adata).summary["checks"]
        return next(c["status"] for c in checks if c["name"] == "batch_effect")

    sizes = {"subjects": 120, "features": 300}
    assert [status(simulated(batch_sd=sd, **sizes)) for sd in (0, 0.3, 0.6)] == [
        "ok",
        "note",
        "warning",
    ]
    rng = np.random.default_rng(0)
    few = (rng.normal(size=(8, 5)) @ rng.normal(size=(5, 40)) for _ in range(20))
    assert sum(status(table(X, batch=[*"ab"] * 4)) == "warning" for X in few) <= 1


def test_copies_are_found_with_or_without_an_outcome():
    adata, rng = simulated(visits=2, subjects=20), np.random.default_rng(0)
    other = np.flatnonzero(adata.obs["label"] != adata.obs["label"].iloc[0])[-1]
    adata.X[other] = adata.X[0] * np.exp2(rng.normal(0, 0.1, adata.n_vars))
    adata.X[5] = adata.X[4]
    for roles in ({}, {"label": "label"}):
        sets = (report := dcltool.qc(adata, **roles)).summary["duplicates"]
        names = [[*adata.obs_names[rows]] for rows in ([0, other], [4, 5])]
        assert [(s["samples"], s["identical"]) for s in sets] == [*zip(names, [0, 1], strict=True)]
        assert ("mix-up" in warned(report)["duplicates"]) == bool(roles)
        assert report.samples["duplicate_set"][[0, other, 4, 5]].tolist() == [1, 1, 2, 2]


def test_short_lists_find_the_twins_that_all_pairs_do(monkeypatch):
    X, rng = np.log2(simulated(subjects=600, features=300).X), np.random.default_rng(0)
    X[-20:] = X[:20] + rng.normal(0, 0.3, (20, 300))
    X[100:109] = X[100] + rng.normal(0, 0.05, (9, 300))
    parts = X, np.arange(600) % 2, np.arange(600), np.zeros(600, int)
    exact = twins.merge_twins(*parts)[0]
    monkeypatch.setattr(twins, "_ALL_PAIRS", 100)
    assert exact.max() == 599 - 28 and (twins.merge_twins(*parts)[0] == exact).all()


def test_short_lists_find_no_twins_that_all_pairs_do_not(monkeypatch):
    """In few dimensions, some strangers are close."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1200, 8)) @ rng.normal(size=(8, 60)) + rng.normal(0, 0.1, (1200, 60))
    parts = X, np.zeros(1200, int), np.arange(1200), np.zeros(1200, int)
    exact = {*np.concatenate(twins.merge_twins(*parts)[1])}
    monkeypatch.setattr(twins, "_ALL_PAIRS", 1000)
    assert {*np.concatenate(twins.merge_twins(*parts)[1])} <= exact


def relabelled(column, *cells):
    def change(adata):
        adata.obs[column] = np.array([*cells, *adata.obs[column][len(cells) :]], dtype=object)

    return change


def coded(value):
    def change(adata):
        adata.X[:3, 0] = value

    return change


def renamed(adata):
    adata.obs_names = [adata.obs_names[1], *adata.obs_names[1:]]


def rival(adata):
    adata.obs["patient"] = np.arange(adata.n_obs) % 20


TROUBLES = {
    "-999 in 3 cells": coded(-999),
    "3 infinite values": coded(np.inf),
    "duplicate sample names": renamed,
    "could each be the subject": rival,
    "may mean that the class is unknown": relabelled("label", "unknown"),
    "holds both": relabelled("label", "CASE"),
    "Only one subject has the class 'rare'": relabelled("label", "rare", "rare"),
    "batch column 'batch' is empty": relabelled("batch", None, None),
    "subject column 'subject' is empty": relabelled("subject", None, None),
    "has only one sample": relabelled("batch", "rerun"),
}


@pytest.mark.filterwarnings("ignore:Observation names")
@pytest.mark.parametrize("cause", TROUBLES)
def test_what_stops_a_model_is_reported_and_the_checks_still_run(cause):
    TROUBLES[cause](adata := simulated(visits=2, subjects=20, features=30))
    roles = {"label": "label", "batch": "batch"}
    with pytest.raises(dcltool.DclError, match=cause):
        dcltool.evaluate(adata, **roles)
    checks = (report := dcltool.qc(adata, **roles)).summary["checks"]
    assert [cause in c["text"] for c in checks if c["name"] == "input"] == [True]
    assert report.summary["verdict"]["complete"] and report.samples["PC1"].count() == 40


def test_several_troubles_are_all_reported():
    adata = graded("survival")
    adata.obs["event"] += 1
    adata.obs["site"] = ["a"] * 58 + [None] * 2
    adata.X[:2, 0], adata.X[:2, 1] = -999, 99999
    report = dcltool.qc(adata, time="time", event="event", cohort="site")
    said = " ".join(c["text"] for c in report.summary["checks"] if c["name"] == "input")
    assert all(part in said for part in ("-999", "99999", "is unclear", "'site' is empty"))
    assert [*report.summary["groups"]] == ["time", "event", "site"]
    assert not report.summary["verdict"]["complete"]


def test_a_wrong_option_is_still_refused():
    for options in ({"label": "lable"}, {"color": "lable"}, {"only": "lable=case"}):
        with pytest.raises(
            dcltool.DclError, match=r"Unknown column 'lable'\. Did you mean 'label'"
        ):
            dcltool.qc(simulated(), **options)


def test_samples_without_an_outcome_are_shown_and_those_outside_only_are_not():
    relabelled("label", None, None)(adata := simulated())
    assert dcltool.qc(adata, label="label").samples["PC1"].count() == 40
    kept = dcltool.qc(adata, only="batch=C0-B1").samples["sample"]
    assert kept.tolist() == adata.obs_names[adata.obs["batch"] == "C0-B1"].tolist()


def test_cohorts_are_shown_as_measured_and_on_one_scale():
    adata = study(site("north", 30, 10), site("south", 4, 20, scale=3.0))
    report = dcltool.qc(adata, label="label", cohort="cohort")
    shares = [report.summary[k]["explained"]["cohort"]["all"] for k in ("pca_as_measured", "pca")]
    assert shares[0] > 0.9 and shares[1] < 0.01 and not warned(report)
    assert "cohort" in [check["name"] for check in report.summary["checks"]]
    assert len(report.figures()["pca"].axes) == 3


def test_each_modality_is_judged_in_the_samples_that_have_it():
    data = simulated(modalities=2, features=300, target="survival")
    data.mod["rna"].X[0] += 3
    report = dcltool.qc(data, time="time", event="event")
    assert [*reasons(report)] == ["C0-P01-V1"] and "in rna" in reasons(report)["C0-P01-V1"]
    assert report.samples[["protein:detected", "rna:detected"]].count().tolist() == [36, 40]
    assert {"samples", "samples_2", "missingness"} <= report.figures().keys()


@pytest.mark.parametrize("shape", [(5, 30), (2, 1)])
def test_a_tiny_file_gets_its_report(shape, tmp_path):
    X = np.random.default_rng(0).normal(size=shape)
    dcltool.qc(table(X, y=[*"ababa"][: shape[0]]), label="y").write(tmp_path)
    assert "Principal components" in (tmp_path / "report.html").read_text()


def test_columns_of_any_type_can_be_shown():
    adata, days = simulated(), pd.date_range("2020-01-01", periods=40)
    odd = {"empty": np.nan, "same": 3.5, "count": pd.array([None, *range(39)], "Int64")}
    adata.obs = adata.obs.assign(**odd, run_date=days.strftime("%d/%m/%Y"), subject="one")
    report = dcltool.qc(adata, color=[*odd])
    groups = {name: [g["name"] for g in own] for name, own in report.summary["groups"].items()}
    assert groups["empty"] == [None] and groups["same"] == ["3.5"] and groups["count"][-1] is None
    assert groups["run_date"][-1] == "02/02/2020 to 09/02/2020"
    assert report.samples["distance"].count() == 40 and len(report.figures()["pca"].axes) == 5


def test_a_file_with_no_usable_feature_is_told_so():
    report = dcltool.qc(table(np.ones((6, 3)), y=[*"ababab"]), label="y")
    assert "No feature is left" in warned(report)["pca"] and [*report.figures()] == ["samples"]


def test_users_text_stays_text(tmp_path):
    tag, math = "<script> --x </script>", r"$\nonsense{$"
    adata = simulated(subjects=12)
    adata.obs = pd.DataFrame({tag + math: [tag, math] * 6, "PC1": "=1+1"}, adata.obs_names)
    adata.obs_names = [f"=A1{math}", tag, *adata.obs_names[2:]]
    adata.X[:2] = adata.X[0] * 50
    dcltool.qc(adata, label=tag + math, color="PC1").write(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert '<span class="flag">--x</span>' in page
    assert "<script>" not in page and "&lt;script&gt;" in page and math in page
    samples = pd.read_csv(tmp_path / "samples.tsv", sep="\t")
    assert (samples["sample"][0], samples["PC1_2"][0]) == (f"'=A1{math}", "'=1+1")


def test_known_faults_of_real_cohorts_are_found(real):
    assert "missingness" in warned(dcltool.qc(dcltool.read(real("covid_cohort1")), label="label"))
    bladder = dcltool.qc(dcltool.read(real("bladder")), label="label")
    assert warned(bladder).keys() == {"batch", "batch_effect"}
    assert not warned(dcltool.qc(dcltool.read(real("leukemia")), label="label"))


@pytest.fixture
def embedded():
    dcltool.reduce(adata := simulated(), "pca", label="label")
    adata.obs["age"] = [np.nan, *range(30, 69)]
    return adata


def painted(figure, adata):
    """Each sample's colour."""
    dots = figure.axes[0].collections[0]
    at = dict(zip(map(tuple, dots.get_offsets()), dots.get_facecolors()[:, :3], strict=True))
    return np.array([at[tuple(point)] for point in adata.obsm["X_pca"]])


def test_an_embedding_takes_the_colours_of_any_column(embedded):
    for column, name in (("batch", "batch"), ("label", None)):
        figure = dcltool.plot_embedding(embedded, "cpu", color=name)
        legend = figure.legends[0]
        keys = zip(legend.texts, legend.legend_handles, strict=True)
        key = {text.get_text(): to_rgb(mark.get_color()) for text, mark in keys}
        np.testing.assert_allclose(
            painted(figure, embedded), [key[v] for v in embedded.obs[column]]
        )

    figure = dcltool.plot_embedding(embedded, color="age")
    gap, *known = painted(figure, embedded)
    assert tuple(gap) == to_rgb(GAP) and (np.diff(np.array(known)[:, 1]) > 0).all()
    assert figure.axes[-1].get_ylabel() == "age"
    many = dcltool.plot_embedding(embedded, color="subject")
    assert many.axes[-1].get_ylabel() == "subject (40 groups)" and not many.legends


def test_reduce_colours_its_plot_and_names_a_wrong_column(cli, embedded, tmp_path):
    dcltool.write(embedded, "in.h5ad")
    run = "reduce in.h5ad --method pca -o out.h5ad"
    assert "Did you mean 'age'?" in cli(run, "--plot a.png --color Age", ok=False).stderr
    assert "--plot" in cli(run, "--color age", ok=False).stderr
    cli(run, "--plot a.svg --color age")
    assert "no value" in (tmp_path / "a.svg").read_text()


def test_a_sample_that_lacks_one_of_five_panels_is_named(raw):
    found = dcltool.qc(dcltool.import_data(raw("olink/serum_npx_level.csv")))
    assert "C189_16" in str(found)
