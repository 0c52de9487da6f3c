"""What is known of the outcome of a laboratory's own samples, where that is no class."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dcltool.data.roles import Roles
from dcltool.errors import DclError
from dcltool.io.saved_model import SavedModel


def local_roles(saved: SavedModel, options: Mapping[str, Any]) -> Roles | None:
    """Those that name the local outcome, or None if the patients are like those of training."""
    own = Roles.of_model(saved.header)
    names = ("time", "event") if own.time else ("outcome",)
    given = {
        name for name in ("label", "outcome", "time", "event", "controls", "mix") if options[name]
    }
    if given == {*names}:
        return own.updated({name: options[name] for name in names})
    if given == {"mix"} and np.ravel(options["mix"]).tolist() == ["training"]:
        return None
    flags = " and ".join(f"--{name}" for name in names)
    raise DclError(
        f"This model predicts {saved.target.described}. If that is known for the local samples, "
        f"name it with {flags}. Otherwise, if they are patients like those who trained the model, "
        "add --mix training. Give only one of the two."
    )
