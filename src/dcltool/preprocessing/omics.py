"""Preprocessing for several omics of the same patients, each with constants of its own."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone

from dcltool.errors import DclError, and_list
from dcltool.plugin.calls import call
from dcltool.preprocessing.prepared import Prepared
from dcltool.preprocessing.preprocessor import NothingLeft


@dataclass(repr=False, eq=False)
class OmicsPreprocessor(Prepared, BaseEstimator):
    """Fits a copy of the preprocessor `each` to every modality, on the samples that have it.

    `codes` has each feature's place in `names`, and `own` the parameters in which a modality
    differs. Those `left_out` are not used. A sample that lacks a modality gets the training
    medians: it was not measured, which says nothing of its values.

    A wide modality would drown a narrow one. So each gets the same total variance, or, if a
    `sparse` method follows, a scale at which the luckiest of its features looks equally good.
    """

    each: Any
    codes: np.ndarray
    own: tuple[dict[str, Any], ...] = ()
    names: tuple[str, ...] = ()
    sparse: bool = False
    left_out: tuple[int, ...] = ()

    def fit_transform(
        self,
        X: np.ndarray,
        y: np.ndarray,
        groups: Any = None,
        batch: Any = None,
        covariates: Any = None,
        cohort: Any = None,
    ) -> np.ndarray:
        allowed = ~np.isin(self.codes, self.left_out) & (True if self.panel is None else self.panel)
        widths = np.bincount(self.codes[allowed])
        sizes = np.log(2 * widths.clip(1)) if self.sparse else widths
        context = {"groups": groups, "batch": batch, "covariates": covariates, "cohort": cohort}
        parts, blocks = {}, {}
        for code in np.flatnonzero(widths).tolist():
            values, rows = self._measured(X, code)
            part = clone(self.each).set_params(
                **self.own[code],
                panel=None if self.panel is None else self.panel[self.codes == code],
                damping=np.sqrt(sizes[code] / sizes[widths > 0].mean()),
            )
            told = _of_rows(context, rows) | {"overwrite": True}
            with suppress(NothingLeft):
                if len(values) > 1:
                    blocks[code] = rows, call(part.fit_transform, values, y[rows], **told)
                    parts[code] = part
        if not parts:
            raise NothingLeft("No feature of any modality is left after preprocessing. Check them.")
        return self.joining(parts)._assembled(blocks, len(X))

    def joining(self, parts: dict[int, Any]) -> Self:
        """Take these fitted preprocessors, by the code of their modality."""
        self._parts, self.kept_ = parts, np.zeros(len(self.codes), dtype=bool)
        for code, part in parts.items():
            self.kept_[self.codes == code] = part.kept_
        self.mid_, self.fill_, self.center_, self.spread_, self.ignored_ = map(
            self._gathered, ("mid_", "fill_", "center_", "spread_", "ignored")
        )
        return self

    @classmethod
    def of(cls, parts: dict[int, Any], codes: np.ndarray, names: Sequence[str]) -> Self:
        return cls(next(iter(parts.values())), codes, names=(*names,)).joining(parts)

    def transform(
        self,
        X: np.ndarray,
        batch: Any = None,
        absent: Any = None,
        covariates: Any = None,
        cohort: Any = None,
    ) -> np.ndarray:
        context, blocks = {"batch": batch, "covariates": covariates, "cohort": cohort}, {}
        for code, part in self.parts.items():
            values, rows = self._measured(X, code)
            told = _of_rows(context, rows)
            if absent is not None:
                told["absent"] = np.broadcast_to(absent, X.shape)[rows][:, self.codes == code]
            if len(values):
                blocks[code] = rows, call(part.transform, values, **told)
        return self._assembled(blocks, len(X))

    def _measured(self, X: np.ndarray, code: int) -> tuple[np.ndarray, np.ndarray]:
        """A modality's values in the samples that have any, and the mask of those."""
        rows = ~np.isnan(values := X[:, self.codes == code]).all(axis=1)
        return values if rows.all() else values[rows], rows

    def _assembled(
        self, blocks: dict[int, tuple[np.ndarray, np.ndarray]], count: int
    ) -> np.ndarray:
        prepared = np.tile(self.medians, (count, 1))
        for code, (rows, values) in blocks.items():
            prepared[np.ix_(rows, self.modality == code)] = values
        return prepared

    def _gathered(self, name: str) -> np.ndarray:
        joined = np.concatenate([getattr(self.parts[code], name) for code in sorted(self.parts)])
        return joined[np.argsort(np.argsort(self.modality, kind="stable"))]

    @property
    def parts(self) -> dict[int, Any]:
        return self._parts

    @property
    def modality(self) -> np.ndarray:
        return self.codes[self.kept_]

    def columns_of(self, code: int) -> np.ndarray:
        return self.codes == code

    def lacking(self, X: np.ndarray) -> np.ndarray:
        gaps = [~self._measured(X, code)[1] for code in range(self.codes.max() + 1)]
        return np.column_stack(gaps)[:, self.codes]

    @property
    def panel(self) -> np.ndarray | None:
        return self.each.panel

    @property
    def correction(self) -> Any:
        return self.each.correction

    @property
    def drift(self) -> np.ndarray:
        return self._gathered("drift")

    @property
    def typical(self) -> np.ndarray:
        """The cohorts that are on the typical scale in every modality, or else in the first."""
        own = [part.typical for part in self.parts.values()]
        return np.array(sorted(set.intersection(*map(set, own))) or own[0])

    def check(self, X: np.ndarray) -> None:
        try:
            for code, own in enumerate(self.own):
                clone(self.each).set_params(**own).check(X[:, self.codes == code])
        except DclError as error:
            raise DclError(f"{error} The choice holds for every modality.") from error

    def reads_labels(self, X: np.ndarray) -> bool:
        return any(self.each.reads_labels(X[:, self.codes == c]) for c in np.unique(self.codes))

    def describe_log(self) -> str:
        logs = {code: part.describe_log() for code, part in self.parts.items()}
        if len({*logs.values()}) == 1:
            return next(iter(logs.values()))
        named = (f"{log} for {self.names[c]}" for c, log in logs.items())
        return and_list([*named])


def _of_rows(context: dict[str, Any], rows: np.ndarray) -> dict[str, Any]:
    return {name: None if values is None else values[rows] for name, values in context.items()}
