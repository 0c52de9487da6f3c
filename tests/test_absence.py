"""A measurement that was not made never becomes a confident call."""

import numpy as np
import pytest
from cohorts import table
from pandas.testing import assert_frame_equal

import dcltool
from dcltool.io.uns import LABEL_FREE, remember


def study(seed, size=80, effects=(3, 0, 0, 0, 0), label_free=True):
    rng, y = np.random.default_rng(seed), np.arange(size) % 2
    X = np.exp2(20 + rng.normal(size=(size, len(effects))) + np.outer(y, effects))
    adata = table(X, label=np.array(["control", "case"])[y])
    adata.obs_names = f"{seed}-" + adata.obs_names
    if label_free:
        remember(adata, assay=LABEL_FREE)
    return adata


def emptied(adata, columns, value=np.nan, rows=slice(None)):
    adata.X[rows, columns] = value
    return adata


@pytest.mark.parametrize("value", [np.nan, 0])
@pytest.mark.parametrize("size", [2, 5, 200])
def test_an_empty_column_is_the_same_as_none(size, value):
    model = dcltool.fit(study(0, effects=[1] * 8), label="label")
    new = study(1, size, [1] * 8)
    without = dcltool.predict(model, new[:, 1:])
    assert_frame_equal(dcltool.predict(model, emptied(new, 0, value)), without)


def test_a_marker_that_controls_lack_may_be_empty_in_a_few_controls():
    training = study(0, effects=[1] * 5)
    training.X[::2, 0] = np.nan
    new = emptied(study(1, 10, [1] * 5)[::2].copy(), 0)
    found = dcltool.predict(dcltool.fit(training, label="label"), new)
    assert list(found["predicted"]) == ["control"] * 5


@pytest.mark.parametrize(
    ("classifier", "used"), [("logistic", 5), ("gaussian", 5), ("rf", 5), ("ssvm", 3)]
)
def test_the_limit_goes_by_weight(classifier, used):
    refusal = f"lacks 1 of the model's {used} .* 'f0000'"
    recipe = {"label": "label", "classifier": classifier}
    model, new = dcltool.fit(study(0), **recipe), study(1)
    for lacking in (new[:, 1:].copy(), emptied(new.copy(), 0)):
        with pytest.raises(dcltool.DclError, match=refusal):
            dcltool.predict(model, lacking)
        with pytest.raises(dcltool.DclError, match=refusal):
            dcltool.evaluate(study(0), test=lacking, **recipe)
    found = dcltool.predict(model, new[:, :2])
    assert (found["predicted"] == new.obs["label"].to_numpy()).mean() > 0.85


def test_a_linear_models_weight_is_that_of_its_squared_coefficients():
    saved = dcltool.fit(study(0, 400, [1.5, 1, 0.7, 0.3, 0]), label="label")
    squares = np.square(saved.reliance().fitted.classifier.coef_).sum(axis=0)
    for lost in np.array([[1, 0, 0, 0, 0], [0, 1, 1, 0, 0], [0, 0, 0, 1, 1]], dtype=bool):
        expected = squares[lost].sum() / squares.sum()
        assert saved.reliance().weight(lost) == pytest.approx(expected, abs=0.06)


def test_one_classs_only_marker_outweighs_the_others():
    y = np.arange(160) % 4
    X = np.random.default_rng(0).normal(size=(160, 4)) + 4 * np.eye(4)[y]
    adata = table(X, label=y)
    with pytest.raises(dcltool.DclError, match="lacks 1 of the model's 4"):
        dcltool.predict(dcltool.fit(adata, label="label"), adata[:, 1:])


@pytest.mark.parametrize("label_free", [True, False])
def test_one_sample_without_the_marker_gets_no_call_alone_or_among_others(label_free):
    model = dcltool.fit(study(0, label_free=label_free), label="label", specificity=0.9)
    new = emptied(emptied(study(1), 0, rows=[3]), 4, rows=[5])
    found = dcltool.predict(model, new)
    assert list(np.flatnonzero(found["predicted"].isna())) == [3]
    assert found.loc[3, ["score_case", "passes_case"]].isna().all()
    assert dcltool.predict(model, new[3:4])["predicted"].isna().all()


@pytest.mark.parametrize("params", [{}, {"normalize": "median"}])
def test_predict_and_test_give_one_score(params):
    effects = [2, 2, 2, 2, *[0] * 56]
    recipe = {"label": "label", "selector": "anova", "n_features": 4, "params": params}
    model = dcltool.fit(study(0, effects=effects), **recipe)
    new = emptied(study(1, effects=effects), slice(4), rows=slice(21))[:, :-1].copy()
    found, tested = (
        dcltool.predict(model, new),
        dcltool.evaluate(study(0, effects=effects), test=new, **recipe),
    )
    columns = ["sample", "predicted", "score_case"]
    called = found.dropna(subset="predicted").reset_index(drop=True)
    assert len(called) == 59
    assert_frame_equal(called[columns], tested.predictions[columns], atol=1e-9, check_dtype=False)
    bsr = tested.metrics["bsr"]
    said = " ".join(dcltool.describe_predictions(model, new, found).split())
    assert "is {:.2f} (95% interval {:.2f} to {:.2f}".format(bsr["value"], *bsr["ci"]) in said
    assert "leaves out 21 samples" in tested.summary["verdict"]["evidence"]


def test_a_batch_that_only_shares_a_name_is_refused():
    sizes = {"features": 100, "batch_sd": 2, "missing": 0}
    training, other = (dcltool.example("simulated", seed=seed, **sizes) for seed in (0, 1))
    for adata in (training, other):
        adata.obs["batch"] = adata.obs["batch"].str[-1]
    dcltool.preprocess(training, label="label", batch="batch", correct="center")
    first, same = training[:80].copy(), training[80:].copy()
    assert dcltool.evaluate(first, test=same).metrics["bsr"]["value"] > 0.6
    for run in (dcltool.evaluate, lambda adata, test: dcltool.predict(dcltool.fit(adata), test)):
        with pytest.raises(dcltool.DclError, match="unlike the training batch of that name"):
            run(first, test=other)


def test_the_case_of_an_empty_label_free_column(case):
    model = dcltool.fit(dcltool.read(case("lfq_train.h5ad")), label="label")
    files = [dcltool.read(case(f"lfq_{name}_column.h5ad")) for name in ("empty", "no")]
    for adata in files:
        with pytest.raises(dcltool.DclError, match="lacks 1 of the model's 5 features"):
            dcltool.predict(model, adata)
    empty, none = (dcltool.predict(model, adata, max_absent=1) for adata in files)
    assert_frame_equal(empty, none)
    assert 0.3 < (empty["predicted"] == "control").mean() < 0.7


@pytest.mark.parametrize("counts", [False, True])
def test_a_sample_of_zeros_gets_no_call(counts):
    training, new = (study(seed, 80, [3] * 4 + [0] * 36, label_free=False) for seed in (0, 1))
    for adata in (training, new) if counts else ():
        adata.X[np.random.default_rng(0).random(adata.shape) < 0.6] = 0
    new.X[:6] = 0
    recipe = {"label": "label", "selector": "anova", "params": {"n_features": 2}}
    model = dcltool.fit(training, **recipe)
    assert (new[6:, model.panel].X == 0).all(axis=1).any() == counts
    assert list(np.flatnonzero(dcltool.predict(model, new)["predicted"].isna())) == [*range(6)]
    scored = dcltool.evaluate(training, test=new, **recipe).predictions["sample"]
    assert set(scored) == set(new.obs_names[6:])
