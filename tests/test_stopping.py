"""The permutation test that stops once its answer is settled."""

from collections import Counter
from fractions import Fraction

import pytest
from cohorts import noise

import dcltool
from dcltool.validation import stopping
from dcltool.validation.stopping import stop_at, stopped_p_value


def endings():
    """Each p-value with its exact chance. Without a signal, shuffles follow Pólya's urn."""
    ended, going = Counter(), {(0, 0): Fraction(1)}
    while going:
        onward = Counter()
        for (done, count), chance in going.items():
            share = Fraction(count + 1, done + 2)
            for last, odds in ((True, share), (False, 1 - share)):
                path = [True] * count + [False] * (done - count) + [last]
                if stop_at(path) is None:
                    onward[done + 1, count + last] += chance * odds
                else:
                    ended[stopped_p_value(path)] += chance * odds
        going = onward
    return sorted(ended.items())


def test_the_p_value_is_exactly_the_chance_of_one_as_small():
    total = Fraction(0)
    for p, chance in (found := endings()):
        total += chance
        assert p == pytest.approx(float(total))
    assert total == 1 and 0.04 < max(p for p, _ in found if p <= 0.05) <= 0.05


def weak(seed):
    return dcltool.example("simulated", seed=seed, subjects=24, visits=1, features=40, effect=0.7)


def test_it_stops_for_a_clear_signal_and_for_noise(cohort):
    strong = dcltool.discover(cohort, label="label", repeats=1)
    assert strong.summary["validation"]["permutations"] == 39
    assert strong.metrics["bsr"]["p_value"] == 0.025 and strong.summary["verdict"]["signal"]
    assert strong.metrics["auc"]["p_value"] is None
    none = dcltool.discover(noise(0), label="label", repeats=1)
    assert none.summary["validation"]["permutations"] < 20 and none.metrics["bsr"]["p_value"] > 0.2
    assert "5 of" in none.summary["verdict"]["evidence"]


@pytest.mark.parametrize("seed", [0, 1])
def test_workers_shards_and_calibration_change_no_shuffle(seed):
    options = {"label": "label", "repeats": 1, "folds": 3}
    alone = dcltool.discover(adata := weak(seed), **options)
    null = alone.metrics["bsr"]["null"]
    assert len(set(null)) > 1
    assert dcltool.discover(adata, jobs=2, **options).summary == alone.summary
    shards = [dcltool.discover(adata, shard=f"{i}/3", **options) for i in (1, 2, 3)]
    assert dcltool.discover(adata, merge=shards, **options).summary == alone.summary
    fixed = dcltool.discover(adata, permutations=len(null) + 2, **options).metrics["bsr"]
    assert fixed["null"][:-2] == null and "sequential" not in fixed


def test_a_large_cohort_and_zero_permutations_go_by_the_interval(cohort, monkeypatch):
    skipped = dcltool.discover(cohort, label="label", permutations=0).summary
    monkeypatch.setattr(stopping, "SMALL", 11)
    assert dcltool.discover(cohort, label="label").summary == skipped
    assert skipped["verdict"]["signal"] and not skipped["validation"]["permutations"]
