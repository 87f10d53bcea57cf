"""Weka's classifiers that work on intervals of each feature, which scikit-learn lacks.

Like all of the comparison's classifiers, they take classes numbered from 0 with none missing.
"""

from typing import Self

import numpy as np
from scipy.special import entr
from sklearn.naive_bayes import CategoricalNB

from pipeline.types import Floats, Ints

SMALLEST_BUCKET = 6
PATIENCE = 5


class OneR:
    """Holte's rule: the one feature whose intervals make the fewest mistakes."""

    def fit(self, rows: Floats, truth: Ints) -> Self:
        rules = [_buckets(column, truth) for column in rows.T]
        self.feature = int(np.argmax([counts.max(axis=1).sum() for _, counts in rules]))
        self.cuts, self.counts = rules[self.feature]
        return self

    def predict(self, rows: Floats) -> Ints:
        labels: Ints = self.counts.argmax(axis=1)
        return labels[np.searchsorted(self.cuts, rows[:, self.feature])]


class Intervals:
    """Fayyad and Irani's discretisation: cut a feature for as long as a cut pays for itself."""

    def __init__(self, rows: Floats, truth: Ints) -> None:
        self.cuts = [_paying_cuts(*_tally(column, truth)) for column in rows.T]

    def of(self, rows: Floats) -> Ints:
        pairs = zip(self.cuts, rows.T, strict=True)
        return np.column_stack([np.searchsorted(cuts, column) for cuts, column in pairs])


class BayesNet:
    """The network that Weka's default search gives: the class is each feature's one parent."""

    def fit(self, rows: Floats, truth: Ints) -> Self:
        self.intervals = Intervals(rows, truth)
        self.bayes = CategoricalNB(alpha=0.5).fit(self.intervals.of(rows), truth)
        return self

    def predict_proba(self, rows: Floats) -> Floats:
        probabilities: Floats = self.bayes.predict_proba(self.intervals.of(rows))
        return probabilities


class DecisionTable:
    """Kohavi's table: a row gets the classes of those that match it on a few chosen features."""

    def fit(self, rows: Floats, truth: Ints) -> Self:
        self.intervals = Intervals(rows, truth)
        self.seen, self.truth = self.intervals.of(rows), truth
        cell, path = np.zeros(len(truth), int), list[int]()
        merits = [self._merit(cell)]
        unused = [feature for feature, cuts in enumerate(self.intervals.cuts) if cuts]
        while unused and len(path) - np.argmax(merits) < PATIENCE:
            finer = {feature: cell * len(truth) + self.seen[:, feature] for feature in unused}
            cells = {f: np.unique(keys, return_inverse=True)[1] for f, keys in finer.items()}
            merit, feature = max((self._merit(cells[f]), f) for f in unused)
            cell = cells[feature]
            unused.remove(feature)
            path.append(feature)
            merits.append(merit)
        self.features = path[: np.argmax(merits)]
        return self

    def predict_proba(self, rows: Floats) -> Floats:
        keys = np.vstack([self.seen, self.intervals.of(rows)])[:, self.features]
        cell = np.unique(keys, axis=0, return_inverse=True)[1]
        seen, asked = np.split(cell, [len(self.truth)])
        counts = self._counts(seen, cell.max() + 1)[asked] + self._shares()
        probabilities: Floats = counts / counts.sum(axis=1, keepdims=True)
        return probabilities

    def _merit(self, cell: Ints) -> float:
        """Leave-one-out accuracy."""
        others = self._counts(cell, cell.max() + 1)[cell] + self._shares()
        others[np.arange(len(cell)), self.truth] -= 1
        return float(np.mean(others.argmax(axis=1) == self.truth))

    def _counts(self, cell: Ints, size: int) -> Ints:
        classes = self.truth.max() + 1
        return np.bincount(cell * classes + self.truth, minlength=size * classes).reshape(size, -1)

    def _shares(self) -> Floats:
        """Worth one row in all, they decide ties and cells that no training row fell in."""
        return np.bincount(self.truth) / len(self.truth)


def _tally(column: Floats, truth: Ints) -> tuple[Floats, Ints]:
    """The distinct values in order, and how many rows of each class have each."""
    values, index = np.unique(column, return_inverse=True)
    counts = np.zeros((len(values), truth.max() + 1), int)
    np.add.at(counts, (index, truth), 1)
    return values, counts


def _buckets(column: Floats, truth: Ints) -> tuple[list[float], Ints]:
    """Close an interval once a class has enough rows in it, and the next value is not all of it."""
    values, counts = _tally(column, truth)
    cuts, buckets = [], [[0] * counts.shape[1]]
    for index, count in enumerate(counts.tolist()):
        most = max(buckets[-1])
        if most >= SMALLEST_BUCKET and count[buckets[-1].index(most)] < sum(count):
            cuts.append(float(values[index - 1] + values[index]) / 2)
            buckets.append(count)
        else:
            buckets[-1] = [held + new for held, new in zip(buckets[-1], count, strict=True)]
    return cuts, np.array(buckets)


def _paying_cuts(values: Floats, counts: Ints) -> list[float]:
    if len(values) < 2:
        return []
    whole, below = counts.sum(axis=0), counts.cumsum(axis=0)[:-1]
    above = whole - below
    remaining = below.sum(axis=1) * _bits(below) + above.sum(axis=1) * _bits(above)
    best = int(remaining.argmin())
    parts = np.array([whole, below[best], above[best]])
    tables = np.count_nonzero(parts, axis=1) * _bits(parts) @ [-1, 1, 1]
    cost = np.log2(len(below)) + np.log2(3 ** np.count_nonzero(whole) - 2) + tables
    if whole.sum() * _bits(whole) - remaining[best] <= cost:
        return []
    return [
        *_paying_cuts(values[: best + 1], counts[: best + 1]),
        float(values[best] + values[best + 1]) / 2,
        *_paying_cuts(values[best + 1 :], counts[best + 1 :]),
    ]


def _bits(counts: Ints) -> Floats:
    bits: Floats = entr(counts / counts.sum(axis=-1, keepdims=True)).sum(axis=-1) / np.log(2)
    return bits
