"""What each of several omics adds: the same recipe without it, and with it alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from dcltool.data.cohort import Cohort
from dcltool.engine.model import Model
from dcltool.engine.target import Target
from dcltool.io.modalities import modality_names
from dcltool.plugin.held_out import HeldOut, evidence
from dcltool.preprocessing.preprocessor import NothingLeft
from dcltool.validation.folds import FoldFit
from dcltool.validation.protocols import Validation


def add_modalities(validation: Validation) -> Validation:
    if len(names := modality_names(validation.cohorts[0].source)) > 1:
        validation.extras["modalities"] = ByModality(names)
    return validation


def _without(model: Model, codes: tuple[int, ...]) -> Model:
    preprocessor = clone(model.preprocessor).set_params(left_out=codes)
    variants = tuple(_without(variant, codes) for variant in model.variants)
    return replace(model, preprocessor=preprocessor, variants=variants, outlook=None)


@dataclass(frozen=True)
class ByModality:
    names: Sequence[str]

    def _others(self, code: int) -> tuple[int, ...]:
        return tuple(other for other in range(len(self.names)) if other != code)

    @property
    def _left_out(self) -> list[tuple[int, ...]]:
        """Of two modalities, one alone is the other left out."""
        each = range(len(self.names))
        return sorted({*((code,) for code in each), *map(self._others, each)})

    def __call__(self, fit: FoldFit) -> np.ndarray:
        """Samples × refits: the prediction, and then the scores."""
        said, target = [], fit.train.target
        for codes in self._left_out:
            try:
                fitted, _ = _without(fit.model, codes).fit(fit.train, fit.fold.seed)
                said.append(np.column_stack(fitted.predict(**fit.new)))
            except NothingLeft:
                scores = target.scores(target.guess(), fit.scores, None)
                said.append(np.column_stack([target.decided(scores), scores]))
        return np.stack(said, axis=1)

    def metrics(self, target: Target, held_out: HeldOut, said: np.ndarray) -> dict[str, Any]:
        def refitted(codes: tuple[int, ...]) -> HeldOut:
            own = said[:, :, self._left_out.index(codes)]
            return held_out.with_answers(own[..., 0], own[..., 1:])

        found = {}
        for code, name in enumerate(self.names):
            alone, without = refitted(self._others(code)), refitted((code,))
            found[name] = {
                "alone": {each.name: each.estimate(alone) for each in target.metrics},
                "without": {each.name: each.estimate(without) for each in target.metrics},
                "added": {each.name: each.lead(held_out, without) for each in target.metrics},
                "others_add": {each.name: each.lead(held_out, alone) for each in target.metrics},
            }
        return {"by_modality": found}


def modality_shares(cohort: Cohort, fitted: Model) -> dict[str, Any]:
    """The entry `modalities` of a discovery: each one's features in the panel, and its share of how
    the training samples' scores vary through the panel."""
    if cohort.modality is None:
        return {}
    names, codes = modality_names(cohort.source), cohort.modality[fitted.used]
    shares = np.zeros(len(names))
    if codes.size:
        values = fitted.selected(**cohort.samples.inputs)
        alone = (np.where(codes == code, values, fitted.medians) for code in range(len(names)))
        whole, *parts = (evidence(fitted.scores_of(each)) for each in (values, *alone))
        shares = np.array([np.sum(part * (whole - whole.mean(axis=0))) for part in parts]).clip(0)
    shares = (shares / (shares.sum() or 1)).round(6)
    each = zip(
        names, np.bincount(codes, minlength=len(names)).tolist(), shares.tolist(), strict=True
    )
    return {"modalities": {name: {"features": n, "share": share} for name, n, share in each}}
