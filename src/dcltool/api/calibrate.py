"""`calibrate`: a saved model, adapted to another laboratory."""

from typing import Unpack

from anndata import AnnData

from dcltool.data.omics import takes_mudata
from dcltool.engine.notes import Notes
from dcltool.engine.workers import run_one
from dcltool.io.atomic import PathLike
from dcltool.io.saved_model import SavedModel, load_model
from dcltool.options.commands import CALIBRATE
from dcltool.options.keywords import Calibrate
from dcltool.validation.local_model import local_model


@CALIBRATE.checks
@takes_mudata
def calibrate(
    model: SavedModel | PathLike, adata: AnnData, **options: Unpack[Calibrate]
) -> SavedModel:
    """A model for the laboratory that measured `adata`, which then scores one patient at a time.

    One of `label`, `controls` and `mix` says what those samples are. `mix` is a dictionary of the
    classes' shares.

    >>> import dcltool
    >>> iris = dcltool.example("iris")
    >>> model, elsewhere = dcltool.fit(iris[::2], label="label"), iris[1::2].copy()
    >>> elsewhere.X = elsewhere.X / 2.54  # In inches.
    >>> local = calibrate(model, elsewhere[:-1], label="label")
    >>> [dcltool.predict(each, elsewhere[-1:])["predicted"][0] for each in (model, local)]
    ['versicolor', 'virginica']
    """
    saved, notes = model if isinstance(model, SavedModel) else load_model(model), Notes()
    return run_one(local_model, saved, adata, options, notes, notes=notes)
