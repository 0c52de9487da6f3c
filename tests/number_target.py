"""A target that is no class: a number, judged by an error that has no upper bound.

It has all that docs/development.md asks of a new target, and nothing else changes for it.
"""

import sys
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import ClassVar

import numpy as np
import pandas as pd
from jinja2 import ChoiceLoader, DictLoader, PackageLoader
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyRegressor
from sklearn.feature_selection import SelectorMixin, f_regression, r_regression
from sklearn.linear_model import Ridge

from dcltool.data.cohort import READERS
from dcltool.data.roles import Roles
from dcltool.engine.evidence import weigh_evidence
from dcltool.engine.metric import Metric
from dcltool.engine.target import Target
from dcltool.engine.targets import TARGETS
from dcltool.plugin import N_FEATURES, Method, Param, hookimpl

RMSE = Metric(
    "rmse",
    "root mean square error",
    lambda held, r, w: np.sqrt(w @ (held.predicted[r] - held.y) ** 2 / w.sum(axis=1)),
    lambda held: float(held.y.std()),
    bounds=(0, np.inf),
    direction=-1,
)


@dataclass(frozen=True)
class Numbers(Target):
    kind, noun, stratum, strata_noun = "numbers", "outcome", "third", "thirds"
    primary, metrics, model = RMSE, (RMSE,), "ridge"
    search: ClassVar = {"selector": "slope", "reducer": "none", "classifier": "ridge"}
    common_recipes = ("classifier=ridge", "selector=slope n_features=3")
    phrases: ClassVar = dict.fromkeys(
        ("check", "held_out", "external"), "was off by {value:.1f}, and guessing by {chance:.1f}"
    )
    strata_names = ("low", "middle", "high")

    @property
    def strata(self):
        return np.searchsorted(np.quantile(self.y, [1 / 3, 2 / 3]), self.y)

    @property
    def known(self):
        return ~np.isnan(self.y)

    def shortage(self, subjects):
        return "Too few values." * (len(set(self.y)) < 6)

    @staticmethod
    def scores(estimator, X, batch):
        return estimator.predict(X)[:, None]

    def guess(self):
        return DummyRegressor().fit(self.y, self.y)

    def ridge(self, X, new):
        return Ridge().fit(X, self.y).predict(new)

    def copies(self, X, prepared, kept, subjects):
        found = np.zeros(len(kept), bool)
        found[kept] = np.abs(r_regression(prepared, self.y)) > 0.995
        return found

    def evidence(self, X, subjects, given, spread, cohort):
        return weigh_evidence(X, self.y[:, None], given, spread)

    def effects(self, X, idle, subjects):
        r = r_regression(X, self.y)
        return {"direction": np.where(r > 0, "up", "down"), "effect_size": r}

    def observed(self):
        return {"outcome": self.y}

    def columns(self, predicted, scores):
        return {"predicted": scores[:, 0]}

    def from_columns(self, table):
        y, predicted = (np.array(table.get(key, []), float) for key in ("outcome", "predicted"))
        return replace(self, y=y), predicted, predicted[:, None]

    def check_model(self, estimator, predicted, scores, claim):
        assert predicted.dtype == float


class Line(Ridge):
    def describe(self):
        return "A line."

    def fit(self, X, y):
        super().fit(X, y)
        del self.n_iter_
        return self


class Slope(SelectorMixin, BaseEstimator):
    def __init__(self, n_features=20, max_features=20):
        self.n_features, self.max_features = n_features, max_features

    def fit(self, X, y):
        self.ranking_ = np.argsort(np.argsort(-f_regression(X, y)[0])) + 1
        return self

    def _get_support_mask(self):
        return self.ranking_ <= min(self.n_features, self.max_features)

    def describe(self):
        return "The steepest."


class Error:
    def evaluate(self, held_out):
        return {"rmse": RMSE.against_chance(held_out)}

    def statistics(self, held_out):
        return {"rmse": RMSE.value(held_out)}


def install(monkeypatch, plug_in):
    def declare(name, estimator, *params):
        path = f"{__name__}:{estimator}"
        return hookimpl(lambda: [Method(name, "X.", path, params, portable=True, targets=kinds)])

    def read(obs, roles):
        target = Numbers(pd.to_numeric(obs[roles.label]).to_numpy(float), roles.label)
        return target, {"with no outcome": ~target.known}

    kinds = ("numbers",)
    plug_in(
        dcltool_classifiers=declare("ridge", "Line", Param("alpha", "float", 1.0, "Penalty.")),
        dcltool_selectors=declare(
            "slope", "Slope", N_FEATURES, replace(N_FEATURES, name="max_features")
        ),
        dcltool_evaluators=declare("error", "Error"),
    )
    monkeypatch.setitem(TARGETS, "numbers", Numbers)
    monkeypatch.setattr(Roles, "target", Numbers)
    monkeypatch.setitem(READERS, "numbers", SimpleNamespace(read=read, settled=lambda t, *_: t))
    wording = SimpleNamespace(
        **dict.fromkeys(("detail_rows", "setting_lines", "clinical_lines"), lambda _: []),
        metric_names=lambda _: {"rmse": "Error"},
        tally=lambda _, table: f"{table['predicted'].mean():.0f} on average",
        score_lines=lambda _: ("error", []),
    )
    prose = SimpleNamespace(
        **dict.fromkeys(("outcome", "external"), lambda _: []),
        measures=lambda _, shown: [f"The error was {shown['rmse']}."],
    )
    monkeypatch.setitem(sys.modules, "dcltool.report.numbers.prose", prose)
    figures = SimpleNamespace(ALWAYS=(), figures=lambda _: {})
    monkeypatch.setitem(sys.modules, "dcltool.report.numbers.wording", wording)
    monkeypatch.setitem(sys.modules, "dcltool.report.numbers.figures", figures)
    macros = ("explanation", "details", "figures", "effect_size")
    page = {"numbers.html.j2": "".join(f"{{% macro {m}() %}}{{% endmacro %}}" for m in macros)}
    monkeypatch.setattr(
        "dcltool.report.page.PackageLoader",
        lambda *where: ChoiceLoader([DictLoader(page), PackageLoader(*where)]),
    )
