"""The analysis of variance of each feature's measured values, with subjects as a random effect.

The effects are those of least squares on each subject's mean in each class. Such a mean varies for
three reasons: by itself, with its subject, and with the noise of its visits. An effect is tested
against that mix of three mean squares which holds as much of each as the effect does, with
Satterthwaite's degrees of freedom. In a balanced design the mix is a single mean square, and the
test is the one-way ANOVA, the t-test or the paired t-test.
"""

from collections import defaultdict

import numpy as np
from scipy.special import fdtrc

from dcltool.blocks import column_blocks
from dcltool.methods.selectors.subject_means import SubjectMeans
from dcltool.plugin.differences import Differences

_ROUNDING = 1e-8


def analysis_of_variance(
    X: np.ndarray, y: np.ndarray, contrasts: np.ndarray, subjects: np.ndarray, given: np.ndarray
) -> Differences:
    found = np.full((3, len(contrasts), X.shape[1]), np.nan)
    overall, phrases = np.full(X.shape[1], np.nan), []
    for block in column_blocks(X):
        means = SubjectMeans.of(X[:, block], y, subjects, given)
        paired, alike = means.paired, defaultdict(list)
        for column, visits in enumerate(means.visits.T):
            if visits.any():
                alike[visits.tobytes()].append(column)
        for columns in alike.values():
            places = block.start + np.array(columns)
            found[:, :, places], overall[places] = _Layout(means, columns, paired).test(contrasts)
        phrases.append(means.phrase)
    test = ("a t-test" if y.max() == 1 else "ANOVA") + max(phrases, key=len)
    test += ", with subjects as a random effect" * means.partly_paired
    effect, error, freedom = found
    return Differences.from_errors(effect, error, freedom, overall, test)


def _axes(X: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span those of `X`, whose entries are near 1 unless rounding."""
    axes, lengths, _ = np.linalg.svd(X, full_matrices=False)
    return axes[:, lengths > _ROUNDING]


def _without(X: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return X - axes @ (axes.T @ X)


class _Layout:
    """The linear model of features that were measured in the same visits."""

    def __init__(self, means: SubjectMeans, columns: list[int], paired: bool) -> None:
        seen = means.visits[:, columns[0]] > 0
        self.visits, self.scatter = means.visits[seen, columns[0]], means.scatter[columns]
        self.values = means.values[:, columns][seen]
        _, self.starts, self.sizes = np.unique(
            means.subjects[seen], return_index=True, return_counts=True
        )
        self.paired, self.given = paired, means.given[seen]
        self.classes = np.eye(means.y.max() + 1)[means.y[seen]]

    def test(self, contrasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each contrast's effect, standard error and degrees of freedom, and the overall p."""
        values, classes, given = map(self._centred, (self.values, self.classes, self.given))
        known = _axes(given)
        axes, lengths, turn = np.linalg.svd(_without(classes, known), full_matrices=False)
        tested, turn = axes[:, (kept := lengths > _ROUNDING)], turn[kept]
        found = np.full((3, len(contrasts), values.shape[1]), np.nan)
        if not kept.any():
            return found, found[0, 0]
        self._learn_mean_squares(values, np.hstack([known, tested]))
        along, shares = tested.T @ values, self._shares(tested)
        estimable = np.abs(contrasts - contrasts @ turn.T @ turn).max(axis=1) < _ROUNDING
        for row in np.flatnonzero(estimable):
            weights = turn @ contrasts[row] / lengths[kept]
            variance, freedom = self._error(shares @ weights @ weights)
            found[:, row] = weights @ along, np.sqrt(variance), freedom
        variance, freedom = self._error(np.trace(shares, axis1=1, axis2=2))
        statistic = np.square(along).sum(axis=0) / variance
        return found, fdtrc(self._tested_freedom(shares), freedom, statistic)

    def _sums(self, X: np.ndarray) -> np.ndarray:
        return np.add.reduceat(X, self.starts)

    def _within(self, X: np.ndarray) -> np.ndarray:
        return X - np.repeat(self._sums(X) / self.sizes[:, None], self.sizes, axis=0)

    def _centred(self, X: np.ndarray) -> np.ndarray:
        return self._within(X) if self.paired else X - X.mean(axis=0)

    def _shares(self, axes: np.ndarray) -> np.ndarray:
        """The covariance that each of the three sources gives to values along these axes."""
        sums = self._sums(axes)
        return np.array([axes.T @ axes, sums.T @ sums, axes.T / self.visits @ axes])

    def _learn_mean_squares(self, values: np.ndarray, model: np.ndarray) -> None:
        """Those between visits, within subjects and between subjects, where there are any.

        A row of `expected` says how much of each source's variance its mean square holds.
        """

        def left(X: np.ndarray, axes: np.ndarray, total: list) -> np.ndarray:
            squares = np.square(_without(X, axes)).sum(axis=0)
            return np.append(total - np.trace(self._shares(axes), axis1=1, axis2=2), squares)

        count, noise, sizes = len(values), 1 / self.visits, np.repeat(self.sizes, self.sizes)
        repeats = self.visits.sum() - count
        room = [count - len(self.sizes), 0, noise @ (1 - 1 / sizes)]
        within = left(self._within(values), _axes(self._within(model)), room)
        sums, freedom = [np.append([0, 0, repeats], self.scatter), within], [repeats, within[0]]
        if not self.paired:
            whole = np.column_stack([np.full(count, count**-0.5), model])
            sums.append(between := left(values, whole, [count, count, noise.sum()]) - within)
            freedom.append(between[0])
        some = np.array(freedom) > 0.5
        # Visits never count as further subjects.
        self.freedom, self.most_freedom = np.array(freedom)[some], sum(freedom[1:])
        self.expected, self.squares = np.hsplit(np.array(sums)[some] / self.freedom[:, None], [3])

    def _error(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The variance of what holds these `shares` of the sources, and its degrees of freedom."""
        weights = np.linalg.lstsq(self.expected.T, shares, _ROUNDING)[0]
        # A negative weight could leave no variance at all. Without it, the test is cautious.
        parts = weights.clip(0)[:, None] * self.squares
        variance = parts.sum(axis=0)
        varies = np.sqrt(variance) > 1e-12 * np.abs(self.values).max(axis=0)
        matched = np.abs(weights @ self.expected - shares).max() < 1e-6 * shares[0]
        variance = np.where(varies & matched, variance, np.nan)
        freedom = 1 / (np.square(parts / variance).T / self.freedom).sum(axis=1).clip(1e-12)
        return variance, np.minimum(freedom, self.most_freedom)

    def _tested_freedom(self, shares: np.ndarray) -> np.ndarray:
        """Box's, which are fewer where some differences between classes are noisier than others."""
        sources = np.linalg.lstsq(self.expected, self.squares, _ROUNDING)[0].clip(1e-100)
        overlap = np.einsum("aij,bij->ab", shares, shares)
        total = np.trace(shares, axis1=1, axis2=2) @ sources
        return np.square(total) / np.einsum("af,ab,bf->f", sources, overlap, sources)
