"""For each kind of outcome, the module with its `read` and `settled`."""

from types import ModuleType

import numpy as np
from anndata import AnnData

from dcltool.data.classes import labels
from dcltool.data.ordered import events, numbers
from dcltool.data.roles import Roles
from dcltool.engine.target import Target

READERS: dict[str, ModuleType] = {"classes": labels, "continuous": numbers, "survival": events}


def checked_outcome(adata: AnnData, roles: Roles) -> Target:
    """That of every sample, once the known ones have passed the checks of their kind."""
    reader = READERS[roles.target.kind]
    target = reader.read(adata.obs, roles)[0]
    reader.settled(target.take(np.flatnonzero(target.known)), adata, roles)
    return target
