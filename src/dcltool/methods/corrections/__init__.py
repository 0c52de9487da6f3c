"""Built-in batch and subject corrections."""

from dcltool.methods import built_in
from dcltool.plugin import Method, hookimpl


@hookimpl
def dcltool_corrections() -> list[Method]:
    return [
        built_in(
            "center",
            "BatchCenter",
            "Move each batch's mean to the mean of the training batches' means.",
            supervised=False,
            phrase="moving each batch to a common mean",
        )
    ]
