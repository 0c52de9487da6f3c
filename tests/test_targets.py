"""Nothing outside the class target assumes classes, and a cohort is a vector over the samples."""

import re
from dataclasses import replace
from pathlib import Path

import anndata
import numpy as np
from cohorts import analysis_of
from numpy.testing import assert_allclose, assert_array_equal

import dcltool
from dcltool.data.other_cohort import joined
from dcltool.engine.splits import Splitter
from dcltool.validation.folds import pool, run_fold

SOURCE = Path(dcltool.__file__).parent


def test_only_the_class_target_and_methods_for_classes_name_the_bsr():
    files = (file for kind in ("py", "j2") for file in SOURCE.rglob(f"*.{kind}"))
    naming = {f.relative_to(SOURCE) for f in files if "bsr" in f.read_text().lower()}
    assert Path("engine/classes/metrics.py") in naming
    assert not [file for file in naming if not re.search(r"\bclasses\b|^methods", str(file))]


def test_a_test_file_may_hold_several_cohorts():
    files = [dcltool.example("simulated", seed=s, subjects=12, features=60) for s in range(4)]
    files[3] = files[3][:, 5:].copy()
    whole = anndata.concat(files, join="outer", label="site")
    analysis = analysis_of(whole, cohort="site", test_cohort=["2", "3"])
    samples = joined(analysis.cohort, analysis.test, False, analysis.notes)
    assert np.bincount(samples.cohort).tolist() == [24] * 4 and samples.subjects.max() == 47
    assert samples.absent[:, :5].all(axis=1).tolist() == [False, False, False, True]

    def predictions(samples):
        (fold,) = (splitter := Splitter("test", 0, cohort=2)).split(samples)
        assert set(samples.cohort[fold.train]) == {0, 1}
        return pool(samples, splitter, [run_fold(analysis.model(), samples, fold)])

    held_out = predictions(samples)
    assert_array_equal(held_out.y, analysis.test.samples.target.y)
    # No rule may count on a cohort's rows being together.
    order = np.argsort(np.arange(96) % 24, kind="stable")
    places = order[order >= 48] - 48
    assert_allclose(predictions(samples.take(order)).scores, held_out.scores[:, places], atol=1e-6)
    flipped = np.where(samples.cohort == 2, 1 - samples.target.y, samples.target.y)
    relabelled = replace(samples, outcome=replace(samples.target, y=flipped))
    assert_array_equal(predictions(relabelled).scores, held_out.scores)

    one_each = replace(samples.target, y=samples.cohort)
    shuffled = one_each.shuffled(samples.subjects, samples.cohort, np.random.default_rng(0))
    assert_array_equal(shuffled.y, samples.cohort)
