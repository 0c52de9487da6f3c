"""The contract that every registered method keeps. Plugin authors run it on their own methods.

@pytest.mark.parametrize("check", contract("my-package"), ids=str)
def test_contract(check):
    check()
"""

import inspect
import io
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from dcltool.api.example import example
from dcltool.engine.classes.target import Classes
from dcltool.engine.samples import Samples
from dcltool.engine.survival.curves import survival_y
from dcltool.plugin.calls import call, class_scores, configured, get_state, set_state
from dcltool.plugin.declaration import KINDS, ORDERED
from dcltool.plugin.registry import Entry, registry

_MARKERS = 6


@dataclass(frozen=True)
class Check:
    """One rule applied to one method. Calling it raises `AssertionError` if the rule is broken."""

    rule: Callable[[Entry], None]
    entry: Entry

    def __call__(self) -> None:
        self.rule(self.entry)

    def __str__(self) -> str:
        return f"{self.entry.kind}-{self.entry.method.name}-{self.rule.__name__}"


def contract(package: str | None = None) -> list[Check]:
    """The checks for every method of an installed package, or of all packages."""
    entries = [e for e in registry().entries.values() if package in (None, e.package)]
    if not entries:
        raise LookupError(f"{package!r} registers no method. Failed plugins: {registry().failures}")
    return [Check(rule, entry) for entry in entries for rule in rules(entry)]


def rules(entry: Entry) -> list[Callable[[Entry], None]]:
    """Most of those that fit a method do so on classes, and apply only if it takes those."""
    graded = entry.kind in ("selector", "classifier") and {*ORDERED} & {*entry.method.all_targets}
    first: list[Callable[[Entry], None]] = [
        matches_its_declaration,
        *[learns_an_order] * bool(graded),
    ]
    if not entry.method.takes(Classes.kind):
        return first
    own: dict[str, list[Callable[[Entry], None]]] = {
        "selector": [ranks_markers_first],
        "reducer": [rows_are_independent, embeds_new_samples],
        "classifier": [rows_are_independent, predicts_new_samples],
        "correction": [known_batches_are_independent, takes_gaps],
        "evaluator": [gives_plain_metrics],
        "reader": [declines_other_files],
        "writer": [writes_a_file],
    }
    found = [*first, *own[entry.kind]]
    if entry.kind in ("selector", "reducer", "classifier", "correction"):
        found += [is_reproducible_and_leaves_input_alone, takes_a_tiny_wide_matrix]
        found += [state_is_plain_arrays, declares_kept_samples] if entry.method.portable else []
    return found


def _samples(seed: int, classes: int = 3, subjects: int = 24, features: int = 30) -> Samples:
    """Two visits a subject, in two batches. The first few features mark the classes clearly."""
    rng = np.random.default_rng(seed)
    subject = np.repeat(np.arange(subjects), 2)
    y = subject % classes
    X = rng.normal(size=(len(y), features))
    X[:, :_MARKERS] += 4 * (y[:, None] == np.arange(_MARKERS) % classes)
    covariates = np.column_stack([rng.integers(20, 80, len(y)), rng.choice(["f", "m"], len(y))])
    names, batch = ["BCR/ABL", "NEG", "other"][:classes], np.resize(["a", "b"], len(y))
    target = Classes(y, "label", names, positive=1 if classes == 2 else None)
    return Samples(X, target, subject, np.zeros_like(y), batch, covariates)


def _new(entry: Entry, target: str = "") -> Any:
    return registry().build(entry.kind, entry.method.name, {}, target)


def _fitted(entry: Entry, train: Samples) -> Any:
    estimator = configured(_new(entry), random_state=1, device="cpu")
    y = train.target.y if entry.method.supervised and entry.kind != "correction" else None
    context = {"groups": train.subjects, "batch": train.batch}
    if entry.kind == "correction":
        estimator = configured(estimator, covariates=("age", "sex"))
        context["covariates"] = train.covariates
    assert call(estimator.fit, train.X, y, **context) is estimator
    return estimator


def _output(entry: Entry, estimator: Any, new: Samples) -> np.ndarray:
    if entry.kind == "selector":
        return np.column_stack([estimator.ranking_, estimator.get_support()])
    if entry.kind == "classifier":
        predicted = call(estimator.predict, new.X, batch=new.batch)
        return np.column_stack([predicted, class_scores(estimator, new.X, new.batch)])
    covariates = {"covariates": new.covariates} if entry.kind == "correction" else {}
    return np.asarray(call(estimator.transform, new.X, batch=new.batch, **covariates))


def matches_its_declaration(entry: Entry) -> None:
    """Each declared parameter has help, and is a constructor argument with the same default."""
    assert entry.method.summary, "the summary is empty"
    for kind in ("", *entry.method.all_targets):
        arguments = inspect.signature(entry.method.for_target(kind).load()).parameters
        for param in entry.method.params:
            assert param.help, f"{param.name} has no help"
            assert param.name in arguments, f"the constructor does not take {param.name}"
            if param.type not in KINDS:
                default = arguments[param.name].default
                assert param.parse(default) == param.default, f"{param.name}'s defaults differ"
        _new(entry, kind)


def learns_an_order(entry: Entry) -> None:
    """For a number and for a time to an event: it finds a clear signal, the same each time. A
    model's prediction rises with the number or the risk, row by row, and survives saving."""
    rng, subjects = np.random.default_rng(0), np.repeat(np.arange(60), 2)
    X, new = rng.normal(size=(2, len(subjects), 12))
    X[:, -1], number = 1, X[:, :2].sum(axis=1) + rng.normal(0, 0.5, len(X))
    outcomes = {"continuous": number, "survival": survival_y(np.exp(-number), subjects % 5 > 0)}
    for kind in (kind for kind in ORDERED if entry.method.takes(kind)):
        first, second = (configured(_new(entry, kind), random_state=1) for _ in range(2))
        for estimator in (first, second):
            call(estimator.fit, given := X.copy(), outcomes[kind], groups=subjects)
            assert_array_equal(given, X, "fit changed its input")
        if entry.kind == "selector":
            assert_array_equal(first.ranking_, second.ranking_, "the same seed gave another result")
            assert {*first.ranking_[:2]} == {1, 2} and first.get_support()[:2].all()
            continue
        predicted = first.predict(new)
        assert np.corrcoef(predicted, new[:, :2].sum(axis=1))[0, 1] > 0.8, "it missed the signal"
        second = (
            set_state(configured(second), get_state(second)) if entry.method.portable else second
        )
        assert_allclose(second.predict(new[::-3]), predicted[::-3], 1e-6, 1e-6)


def is_reproducible_and_leaves_input_alone(entry: Entry) -> None:
    train, new = _samples(0), _samples(1)
    first, second = (_output(entry, _fitted(entry, train), new) for _ in range(2))
    assert_array_equal(first, second, "the same seed gave another result")
    assert_array_equal(train.X, _samples(0).X, "fit changed its input")
    assert_array_equal(new.X, _samples(1).X, "the new samples were changed")


def takes_a_tiny_wide_matrix(entry: Entry) -> None:
    """Four subjects, two classes, many features, and one of them constant."""
    train, new = (_samples(seed, classes=2, subjects=4, features=200) for seed in (0, 1))
    train.X[:, -1] = 1
    assert np.isfinite(_output(entry, _fitted(entry, train), new)).all()


def rows_are_independent(entry: Entry) -> None:
    """A new sample's result is the same alone, among others, and in any order."""
    estimator, new = _fitted(entry, _samples(0)), _samples(1)
    together = _output(entry, estimator, new)
    for rows in (np.array([0]), np.array([7]), np.arange(len(new.X))[::-3]):
        apart = _output(entry, estimator, new.take(rows))
        assert_allclose(apart, together[rows], 1e-6, 1e-6, err_msg="a row depends on other rows")


def known_batches_are_independent(entry: Entry) -> None:
    """Only a new batch may be corrected with its own samples."""
    rows_are_independent(entry)


def takes_gaps(entry: Entry) -> None:
    train = _samples(0)
    train.X[::5, ::3] = np.nan
    corrected = _output(entry, _fitted(entry, train), train)
    assert np.isfinite(corrected[~np.isnan(train.X)]).all(), "a measured value was lost"


def state_is_plain_arrays(entry: Entry) -> None:
    estimator, new, file = _fitted(entry, _samples(0)), _samples(1), io.BytesIO()
    state: dict[str, Any] = get_state(estimator)
    np.savez(file, **state)
    file.seek(0)
    restored = set_state(configured(estimator), dict(np.load(file, allow_pickle=False)))
    assert_allclose(_output(entry, restored, new), _output(entry, estimator, new), 1e-9, 1e-9)


def declares_kept_samples(entry: Entry) -> None:
    """A saved state that holds training samples, even shifted or scaled, must be declared."""
    train = _samples(0)
    rows = [
        row
        for values in get_state(_fitted(entry, train)).values()
        if values.dtype.kind == "f" and values.ndim == 2
        for table in (values, values.T)
        if table.shape[1] == train.X.shape[1]
        for row in table
        if np.ptp(row)
    ]
    known = np.vstack([train.X, train.X - train.X.mean(axis=0)])
    kept = any((np.corrcoef(row, known)[0, 1:] > 0.9999).any() for row in rows)
    assert entry.method.keeps_samples or not kept, "it keeps samples, but does not declare so"


def ranks_markers_first(entry: Entry) -> None:
    train = _samples(0)
    selector = _fitted(entry, train)
    support, ranking = selector.get_support(), np.asarray(selector.ranking_)
    assert support.dtype == bool and support.shape == ranking.shape == train.X.shape[1:]
    assert ranking.min() == 1 and support.any()
    assert support.all() or ranking[support].max() < ranking[~support].min()
    if "n_features" in (params := selector.get_params()) and params["n_features"]:
        assert support.sum() == min(params["n_features"], len(support))
    assert ranking[:_MARKERS].mean() < ranking[_MARKERS:].mean() / 2, "clear markers were missed"


def embeds_new_samples(entry: Entry) -> None:
    """New samples land nearest to the training samples of their own, well separated, class."""
    train, new = _samples(0), _samples(1)
    reducer = _fitted(entry, train)
    known, placed = _output(entry, reducer, train), _output(entry, reducer, new)
    assert placed.shape == known.shape and len(placed) == len(new.X)
    nearest = np.linalg.norm(placed[:, None] - known, axis=2).argmin(axis=1)
    assert np.mean(train.target.y[nearest] == new.target.y) > 0.8, "new samples are misplaced"


def predicts_new_samples(entry: Entry) -> None:
    for classes in (2, 3):
        new = _samples(1, classes)
        result = _output(entry, _fitted(entry, _samples(0, classes)), new)
        predicted, scores = result[:, 0], result[:, 1:]
        assert scores.shape == (len(new.X), classes)
        assert np.mean(predicted == new.target.y) > 0.8, "well separated classes were confused"
        assert np.mean(scores.argmax(axis=1) == new.target.y) > 0.8, (
            "scores must rise with the class"
        )


def gives_plain_metrics(entry: Entry) -> None:
    for classes in (2, 3):
        samples = _samples(0, classes)
        logits = np.exp(samples.X[None, :, :classes] / 2 + samples.X[None, :, -classes:])
        scores = logits / logits.sum(axis=2, keepdims=True)
        parts = {"scores": scores, "ranking_scores": scores}
        parts["folds"] = samples.subjects[None] % 4 + 1
        held_out = samples.target.held_out(samples.subjects, 0, scores.argmax(axis=2), **parts)
        evaluator = _new(entry)
        metrics = json.loads(json.dumps(evaluator.evaluate(held_out), allow_nan=False))
        assert metrics == _new(entry).evaluate(held_out), "metrics must be repeatable, plain JSON"
        for name, value in getattr(evaluator, "statistics", lambda _: {})(held_out).items():
            assert_allclose(metrics[name]["value"], value, err_msg=f"{name} has two values")


def declines_other_files(entry: Entry) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "noise.dat")
        path.write_bytes(np.random.default_rng(0).bytes(4096))
        assert not _new(entry).accepts(path), "random bytes were accepted"


def writes_a_file(entry: Entry) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "out.dat")
        _new(entry).write(example("iris"), path)
        assert list(Path(folder).iterdir()) == [path] and path.stat().st_size
