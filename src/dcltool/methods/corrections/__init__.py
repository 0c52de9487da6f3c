"""Built-in batch and subject corrections."""

from dcltool.plugin import Method, hookimpl


@hookimpl
def dcltool_corrections() -> list[Method]:
    return [
        Method(
            "center",
            "Move each batch's mean to the mean of the training batches' means.",
            "dcltool.methods.corrections.center:BatchCenter",
            supervised=False,
            portable=True,
        )
    ]
