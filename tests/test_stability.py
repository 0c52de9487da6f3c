import numpy as np
import pytest
from cohorts import noise
from numpy.testing import assert_array_equal

import dcltool
from dcltool.methods.selectors.stability import Units, _boosted


def test_boosting_on_all_halves_at_once_matches_one_at_a_time():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(45, 80)), np.repeat([0, 1, 2], [10, 15, 20])
    halves = rng.random((6, 45)) < 0.6
    for half, used in zip(
        halves, _boosted(X, Units(np.eye(3)[y], y, y, None, None), halves), strict=True
    ):
        root = np.sqrt(1 / np.bincount(y[half])[y[half]])[:, None]
        columns, targets = (
            root * (a - np.average(a, 0, root[:, 0] ** 2)) for a in (X[half], np.eye(3)[y[half]])
        )
        picked = set()
        for _ in range(20):
            fits = [np.linalg.lstsq(column[:, None], targets) for column in columns.T]
            best = int(np.argmin([fit[1].sum() for fit in fits]))
            targets = targets - 0.2 * columns[:, [best]] @ fits[best][0]
            picked.add(best)
        assert_array_equal(np.flatnonzero(used), sorted(picked))


def test_it_finds_planted_markers_and_few_others():
    true, false, estimates = 0, 0, []
    for seed in range(10):
        adata = dcltool.example("simulated", seed=seed, features=300, markers=10, effect=1.5)
        dcltool.select(adata, "stability", label="label")
        chosen = adata.var["true_marker"][adata.var["selected"]]
        true, false = true + chosen.sum(), false + (~chosen).sum()
        estimates.append(dcltool.describe_selection(adata))
    assert true > 70 and false / (true + false) < 0.15
    assert all(text.startswith("An estimated") for text in estimates)


def test_repeated_visits_of_noise_give_nothing_unless_subjects_are_ignored():
    sizes = np.zeros(2)
    for seed in range(10):
        adata = noise(seed)
        for i, groups in enumerate((adata.obs["subject"], None)):
            sizes[i] += dcltool.Stability().fit(adata.X, adata.obs["label"], groups).support_.sum()
    assert sizes[0] <= 4 and sizes[1] > 30


def test_markers_that_change_within_each_subject():
    rng, subjects, y = np.random.default_rng(0), np.repeat(np.arange(30), 2), np.arange(60) % 2
    X = rng.normal(size=(30, 200))[subjects] + rng.normal(0, 0.5, (60, 200))
    X[:, :4] += 1.5 * y[:, None]
    assert dcltool.Stability().fit(X, y, subjects).get_support(indices=True).tolist() == [
        0,
        1,
        2,
        3,
    ]


def test_an_empty_panel_is_said_and_scores_chance(cli):
    noise(0).write_h5ad("in.h5ad")
    said = cli("select in.h5ad --method stability --label label --plot p.png -o a.h5ad").stdout
    assert "Selected 0 of 300" in said and "selected nothing" in said
    options = {"reducer": "pca", "repeats": 1, "specificity": 0.9, "positive": "b"}
    result = dcltool.evaluate(dcltool.read("a.h5ad"), **options)
    assert result.metrics["bsr"]["value"] == pytest.approx(0.5, abs=0.06)
    assert any("chose no feature" in note for note in result.summary["notes"])
    for command in ("reduce a.h5ad --method pca", "fit a.h5ad"):
        assert "chose no feature" in cli(f"{command} -o x", ok=False).stderr
