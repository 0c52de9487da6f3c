"""Of two classes, the one that sensitivity refers to."""

import re
from collections.abc import Sequence

from dcltool.errors import DclError, unknown
from dcltool.io.vocabulary import words

# A name with one of these words is a control's, whatever else it says.
_CONTROL = re.compile(r"\b(controls?|ctrls?|ctls?|cntrl|healthy|placebo|sham|vehicle|mock)\d*\b")
# These must be the whole name: normal pressure hydrocephalus is a disease.
_WELL = re.compile(
    r"normals?|neg|negatives?|benign|con|cont|ctr|hcs?|hv|nc|cn|cu|nl|nci|wt|wild ?type|no|n|none|"
    r"false|0|absent|naive|baseline|reference|alive|survivors?|never|"
    r"un ?(infected|affected|treated|exposed|mutated|impaired|vaccinated|stimulated)|"
    r"\w+ free"
)
_FILLER = re.compile(
    r"\b(volunteer|donor|subject|individual|participant|tissue|sample|group|adjacent|matched|"
    r"cognitively|solid)s?\b"
)
_CASE = re.compile(
    r"\b(cases?|patients?|diseased?|cancer|tumou?rs?|carcinoma|malignant|invasive|positive|pos|yes|"
    r"true|infected|affected|treated|severe|critical|fatal|dead|deceased|died|sick|abnormal)\b"
)
_NEGATED = re.compile(r"(?:non|not|no|without|never) ?(.+)|(.+) (?:neg|negative)")


def positive_class(classes: Sequence[str], named: str | None) -> int | None:
    """The one named, else the one that the names point to, else a guess."""
    if named is not None and named not in classes:
        raise unknown("class", named, classes)
    if len(classes) != 2:
        if named is not None:
            raise DclError(
                f"--positive needs two classes, and there are {len(classes)}. Keep two with "
                "--only, or leave --positive out."
            )
        return None
    if named is not None:
        return classes.index(named)
    if (known := _by_names(classes)) is not None:
        return known
    first, second = (bool(re.match(r"non|not?[ _-]|.*[-−]$", c.casefold())) for c in classes)
    return 0 if second and not first else 1


def is_guess(classes: Sequence[str], named: str | None) -> bool:
    return len(classes) == 2 and named is None and _by_names(classes) is None


def only_control(classes: Sequence[str]) -> int | None:
    """The position of the one class that is named like a control, if there is just one."""
    if len(classes) == 2:
        return None if (case := _by_names(classes)) is None else 1 - case
    names = [_FILLER.sub("", words(name)).strip() for name in classes]
    found = [i for i, name in enumerate(names) if _CONTROL.search(name) or _WELL.fullmatch(name)]
    return found[0] if len(found) == 1 else None


def _by_names(classes: Sequence[str]) -> int | None:
    """The first of these rules that finds one of the two to be the control decides.

    >>> [_by_names(pair) for pair in (["AD", "CTL"], ["ER-", "ER+"], ["T1", "T2"])]
    [0, 1, None]
    """
    signed = (re.sub(r"[-−]\s*$", " negative", re.sub(r"\+\s*$", " positive", c)) for c in classes)
    names = [words(name) for name in signed]
    bare = [re.sub(r" positive$| pos$", "", name) for name in names]
    negated = [(m[1] or m[2]) if (m := _NEGATED.fullmatch(name)) else None for name in names]
    for controls in (
        [bool(_CONTROL.search(n)) and not _NEGATED.fullmatch(n) for n in names],
        [bool(_WELL.fullmatch(_FILLER.sub("", name).strip())) for name in names],
        [own == other for own, other in zip(negated, bare[::-1], strict=True)],
        [bool(_CASE.search(name)) and not _NEGATED.fullmatch(name) for name in names[::-1]],
    ):
        if sum(controls) == 1:
            return controls.index(False)
    return None
