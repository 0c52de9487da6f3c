"""What may be found in a cohort that the model had not seen, and how a verdict says it."""

from dataclasses import dataclass, field
from typing import Any

from dcltool.errors import and_list, short

HELD, MOVED, WEAKER = "held", "cut-off moved", "markers weaker"
FAILED, UNCLEAR = "markers did not replicate", "too few to tell"
REVERSED, EMPTY = "classes reversed", "no markers from the others"
LACKING = "markers not measured"
LEVEL, OPPOSITE = "level moved", "order reversed"
Metrics = dict[str, Any]

NEXT_STEP = {
    **dict.fromkeys(
        (MOVED, LEVEL),
        "Before the model is used at a new site, adapt it with `dcltool calibrate`, on 10 or "
        "more samples that were measured there.",
    ),
    OPPOSITE: "Where the markers point the wrong way, check how the outcome is coded.",
    FAILED: "Calibration cannot repair markers that do not replicate. Check that the cohorts have "
    "the same kind of sample, and the same definition of the outcome.",
    REVERSED: "Where the markers point the wrong way, check whether the classes are coded the "
    "other way round.",
    LACKING: "To search only among the features that all cohorts measure, list those for "
    "--features.",
    EMPTY: "It takes larger cohorts to tell whether the markers hold elsewhere.",
    WEAKER: "Expect the lower figure at a new site.",
    UNCLEAR: "It takes more patients to tell.",
}
# The end of a headline, and a sentence that names the cohorts.
WHY = {
    MOVED: ("the cut-off moved", "The cut-off moved in {}."),
    LEVEL: ("the level moved", "The predictions ran too high or too low in {}."),
    OPPOSITE: ("the markers point the wrong way", "The markers point the wrong way in {}."),
    FAILED: ("the markers did not replicate", "The markers did not replicate in {}."),
    REVERSED: ("the markers point the wrong way", "The markers point the wrong way in {}."),
    LACKING: ("the markers were not measured", "Most of the markers were not measured in {}."),
    EMPTY: ("", "Without {}, the others gave no markers, which scores chance."),
    WEAKER: ("the markers are weaker there", ""),
}


@dataclass(frozen=True)
class Transfer:
    """`score` says how the model did, and `reasons` why. `lost` says that a promise did not hold.
    `caveats` qualify a good headline. `replicates` says that calibration wins back a score above
    chance."""

    score: str = ""
    reasons: str = ""
    cause: str | None = None
    lost: bool = False
    caveats: list[str] = field(default_factory=list)
    replicates: bool = False
    where: str = ""

    @property
    def why(self) -> str:
        """The end of a headline that says that it was lost."""
        said = WHY.get(self.cause or "", ("", ""))[0]
        return said and f": {said}{self.where}"


def having(metrics: Metrics, what: str) -> list[str]:
    return [name for name, each in metrics["by_cohort"].items() if each.get("finding") == what]


def affected(metrics: Metrics, what: str) -> list[str]:
    """The cohorts with this finding, unless they are so few among many that it may be luck."""
    names = having(metrics, what)
    return names if 10 * len(names) >= len(metrics["by_cohort"]) else []


def some(names: list[str], unit: str) -> str:
    shown = [f"{unit} {name}" if len(name) < 3 else short(name) for name in names[:3]]
    return and_list(shown + [f"{len(names) - 3} more"] * (len(names) > 3))
