from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import table

import dcltool
from dcltool.engine.splits import subject_folds
from dcltool.methods.selectors import ifr
from dcltool.methods.selectors.removal import remove


def redundant(seed=0, markers=30):
    """Thirty near-copies of one signal, among noise."""
    rng = np.random.default_rng(seed)
    y, X = np.arange(40) % 2, rng.normal(size=(40, 400))
    X[:, :markers] = (4 * y + rng.normal(size=40))[:, None] + 0.3 * X[:, :markers]
    return dcltool.Preprocessor().fit_transform(X), y


def test_it_recovers_redundant_markers_that_one_sparse_svm_misses():
    X, y = redundant()
    assert np.count_nonzero(dcltool.SparseSVM().fit(X, y).coef_[0, :30]) <= 4
    selector = dcltool.IFR(30, max_rounds=30).fit(X, y)
    assert selector.scores_[:30].min() > 0.9
    assert selector.support_[:30].sum() >= 20


def test_it_scores_shuffled_labels_at_chance():
    X, y = redundant()
    settings = {"label": "y", "selector": "ifr-ssvm", "classifier": "svm", "repeats": 1}
    params = {"ifr-ssvm.repeats": 2, "max_rounds": 5}
    bsr = dcltool.evaluate(table(X, y=y), permutations=8, params=params, **settings).metrics["bsr"]
    assert bsr["value"] > 0.85 and abs(np.mean(bsr["null"]) - 0.5) < 0.1


def test_the_rounds_match_a_plain_transcription():
    X, y = redundant(markers=6)
    folds = [f for repeat in (1, 2) for f in subject_folds(y, np.arange(40), 4, 0, repeat)]
    folds.append(folds[0])
    counts = np.zeros(400)
    for fold in folds:
        left = np.arange(400)
        for _ in range(10):
            model = dcltool.SparseSVM().fit(X[fold.train][:, left], y[fold.train])
            if model.score(X[fold.test][:, left], y[fold.test]) < 0.8:  # The classes are equal.
                break
            counts[left[model.coef_[0] != 0]] += 1
            left = left[model.coef_[0] == 0]
    found = remove(X, y, folds, np.ones(40), cutoff=0.8, rounds=10)
    assert counts.max() == 9
    np.testing.assert_allclose(found.frequency, counts / 9)
    assert (np.diff(found.frequency[found.order]) <= 0).all()


def test_ties_do_not_go_by_column_order():
    X, y = redundant()
    forward, backward = (dcltool.IFR(repeats=1).fit(each, y) for each in (X, X[:, ::-1]))
    assert (forward.ranking_ == backward.ranking_[::-1]).all()


def test_its_partitions_keep_subjects_whole(cohort, monkeypatch):
    seen = []
    monkeypatch.setattr(ifr, "remove", lambda *args: seen.extend(args[2]) or remove(*args))
    dcltool.select(cohort, "ifr-ssvm", label="label", repeats=2)
    subject = cohort.obs["subject"].to_numpy()
    assert len(seen) == 10 and not any(set(subject[f.train]) & set(subject[f.test]) for f in seen)


def test_when_no_round_passes_it_says_so_and_still_ranks(caplog):
    adata = table(np.random.default_rng(0).normal(size=(60, 100)), y=np.arange(60) % 2)
    dcltool.select(adata, "ifr-ssvm", label="y", cutoff=1, repeats=1)
    assert "may be noise" in caplog.text
    assert adata.var["selected"].any() and not adata.var["score_ifr-ssvm"].any()


def three_classes():
    """Feature c is high in class c only."""
    y = np.arange(45) % 3
    X = np.random.default_rng(0).normal(size=(45, 40)) + 6 * (y[:, None] == np.arange(40))
    return table(X, label=np.array(["A/1", "B", "C"])[y])


@pytest.mark.parametrize("size", [0, 3, 10])
def test_each_pair_has_its_own_exported_set(cli, size):
    three_classes().write_h5ad("in.h5ad")
    options = f"--n-features {size} -p repeats=3 --groups g.tsv --plot p.png -o a.h5ad"
    cli("select in.h5ad --method ifr-ssvm --label label", options)
    adata, groups = dcltool.read("a.h5ad"), pd.read_csv("g.tsv", sep="\t")
    assert set(groups["feature"]) == set(adata.var_names[adata.var["selected"]])
    assert adata.var["selected"].sum() == (size or len(set(groups["feature"])))
    best = groups[groups["rank"] == 1].set_index(["class", "versus", "direction"])["feature"]
    assert (best["A/1", "C", "up"], best["A/1", "C", "down"]) == ("f0000", "f0002")
    assert best["B", "C", "up"] == "f0001" and Path("p.png").exists()
    rounds, sizes = dcltool.plot_selection(adata).subfigs[1].axes
    assert len(rounds.lines) == len(sizes.lines) == 3 + 1


def test_the_sets_reach_the_pairwise_models(monkeypatch):
    fit, given = dcltool.LinearSVM.fit, []

    def spy(self, X, y, pair_support=None):
        given.append(pair_support)
        return fit(self, X, y, pair_support)

    monkeypatch.setattr(dcltool.LinearSVM, "fit", spy)
    recipe = {"selector": "ifr-ssvm", "classifier": "svm", "params": {"ifr-ssvm.repeats": 1}}
    result = dcltool.evaluate(three_classes(), label="label", repeats=1, **recipe)
    assert result.metrics["bsr"]["value"] > 0.9 and len(given) == 5
    assert all(len(sets) == 3 and sets.any(axis=0).all() and not sets.all() for sets in given)


def test_a_class_with_one_training_subject_still_gets_features():
    X, y = redundant()
    with pytest.warns(UserWarning, match="may be noise"):
        assert dcltool.IFR().fit(X[:3], y[:3]).support_.any()


def test_a_pairs_set_is_not_a_panel_from_elsewhere():
    adata = table(np.random.default_rng(0).normal(size=(45, 300)), label=np.arange(45) % 3)
    dcltool.select(adata, "ifr-ssvm", label="label", repeats=2)
    with pytest.raises(dcltool.DclError, match="what `select` ranked first"):
        own = adata.var_names[adata.varm["pair_support_ifr-ssvm"][:, 0]]
        dcltool.evaluate(adata, features=own, only="label=0,1")
