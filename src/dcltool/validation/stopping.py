"""A permutation test that stops once its answer is settled, and its exact p-value.

Shuffles are read in the order of their numbers, so where and when each ran makes no difference.
The test ends with the `ENOUGH`th shuffle that does as well as the true labels (Besag and Clifford's
rule), or after `CLEAR` shuffles of which none did, or else after `MOST`.
"""

import math
from collections.abc import Sequence

import numpy as np

from dcltool.engine.samples import Samples
from dcltool.engine.splits import most_folds

# With five of 99, p is above 0.05 whatever follows. With none of 39, it is 0.025.
ENOUGH, CLEAR, MOST = 5, 39, 99
# With more subjects than these, in every class or in all, the verdict rests on the interval.
SMALL, SMALL_IN_ALL = 200, 2000


def luck_matters(samples: Samples) -> bool:
    fewest = most_folds(samples.strata, samples.subjects)
    return fewest <= SMALL and samples.subjects.max() < SMALL_IN_ALL


def stop_at(as_well: Sequence[bool]) -> int | None:
    """How many of these shuffles the test takes, or None if it needs more.

    >>> stop_at([False] * 50), stop_at([True, False] * 9), stop_at([True] + [False] * 50)
    (39, 9, None)
    """
    for done, count in enumerate(np.cumsum(as_well), start=1):
        if count == ENOUGH or (done == CLEAR and not count) or done == MOST:
            return done
    return None


def stopped_p_value(as_well: Sequence[bool]) -> float:
    """The chance, without a signal, of an ending at least as convincing as that of these shuffles.

    Without a signal, the number of shuffles that do as well among n is uniform on 0 to n.

    >>> stopped_p_value([False] * 39), stopped_p_value([True, False] * 4 + [True])
    (0.025, 0.5555555555555556)
    """
    done, count = len(as_well), int(sum(as_well))
    if count == ENOUGH:  # As convincing: fewer than that before the last shuffle.
        done, count = done - 1, count - 1
    # A test that ended clear is more convincing still, even if it would have reached more later.
    later = range(count + 1, done - CLEAR + 1)
    cleared = sum(math.comb(done - CLEAR, more) / math.comb(done, more) for more in later)
    return (count + 1 + cleared) / (done + 1)
