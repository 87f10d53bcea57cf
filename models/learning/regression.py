"""Logistic regression for a few dozen people, tuned within the rows that it is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from sklearn.preprocessing import StandardScaler

from models.estimators.linear import Logistic
from models.regression import logistic_regression
from pipeline.types import Bools, Floats, Ints

PENALTIES = (0.01, 0.1, 1.0, 10.0)
"""As scikit-learn's C."""
NEVER = -50.0
"""The logit of a label that no row has."""


@dataclass(frozen=True)
class Rows:
    values: Floats
    truth: Ints
    weights: Floats
    fold: Ints

    def __getitem__(self, chosen: Bools) -> Self:
        return type(self)(*(array[chosen] for array in vars(self).values()))


def fit(rows: Rows, labels: int, columns: Bools, c: float) -> Logistic:
    """A classifier of whole, unscaled rows into all the labels, which uses only these columns."""
    scaler = StandardScaler().fit(rows.values[:, columns])
    regression = logistic_regression(c, solver="newton-cholesky")
    regression.fit(scaler.transform(rows.values[:, columns]), rows.truth, rows.weights)
    fitted = Logistic.export(regression, scaler)
    weights, intercepts = np.zeros((labels, len(columns))), np.full(labels, NEVER)
    # One label's logit is made zero for every row, so that `NEVER` is always far below the best.
    weights[np.ix_(regression.classes_, columns)] = fitted.weights - fitted.weights[0]
    intercepts[regression.classes_] = fitted.intercepts - fitted.intercepts[0]
    return Logistic(weights, intercepts)


def tuned(rows: Rows, labels: int, column_sets: Sequence[Bools]) -> Logistic:
    """With the columns and the penalty that have the least log loss over the rows' own folds."""

    def loss(choice: tuple[Bools, float]) -> float:
        total = 0.0
        for fold in np.unique(rows.fold):
            unseen = rows[rows.fold == fold]
            given = fit(rows[rows.fold != fold], labels, *choice).probabilities(unseen.values)
            logs = np.log(given[np.arange(len(given)), unseen.truth] + 1e-9)
            total -= float(logs @ unseen.weights)
        return total

    return fit(rows, labels, *min(product(column_sets, PENALTIES), key=loss))
