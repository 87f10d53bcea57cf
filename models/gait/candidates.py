"""Every recipe that competes, and how one is fitted. The paper's own come first.

Adding a candidate after seeing the evaluation's figures makes those figures optimistic.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler

from models.estimators.forest import Forest
from models.estimators.network import Network
from models.gait import licic
from models.gait.labels import LABELS
from models.gait.model import Estimator
from models.gait.windows import WINDOWS_PER_PERSON, Windows
from models.regression import logistic_regression
from pipeline.types import Floats, Ints

SEED = 0
MOST_ROWS = 1500


@dataclass(frozen=True)
class Candidate:
    name: str
    features: str
    estimator: Any
    uses_licic: bool = False

    def fit(self, windows: Windows, targets: Ints | Floats) -> Estimator:
        """Fit to z-scores. `targets` holds the class or the severity of each person."""
        random = np.random.default_rng(SEED)
        table = windows.rows[self.features]
        window, row = np.nonzero(np.isfinite(table[..., 0]))
        kept = random.permutation(len(row))[:MOST_ROWS]
        rows, wanted = table[window, row][kept], targets[windows.people[window]][kept]
        scaler = StandardScaler().fit(rows)
        scores = np.nan_to_num(scaler.transform(rows))
        if self.uses_licic:
            scores, wanted = licic.balance(scores, wanted.astype(int), random)
        is_forest = isinstance(self.estimator, RandomForestRegressor)
        unit = max(float(wanted.max()), 1) if is_forest else 1
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = clone(self.estimator).fit(scores, wanted / unit)
        return Estimator(
            recipe=self.name,
            features=self.features,
            means=scaler.mean_,
            scales=scaler.scale_,
            classifies=is_classifier(fitted),
            network=None if is_forest else Network.export(fitted),
            forest=Forest.export(fitted) if is_forest else None,
            unit=unit,
        )


def _logistic(c: float) -> Any:
    # A person's windows are not independent, so together they weigh as one row against the penalty.
    return logistic_regression(c / WINDOWS_PER_PERSON, class_weight="balanced", max_iter=500)


# The paper names no solver, penalty or number of epochs.
_PERCEPTRON = {"solver": "lbfgs", "alpha": 1.0, "max_iter": 100, "random_state": SEED}
_EVEN_PRIORS = np.full(len(LABELS), 1 / len(LABELS))

PAPER_NETWORK = Candidate(
    "the paper's 8-4 network", "twelve measures", MLPClassifier((8, 4), **_PERCEPTRON), True
)
CLASSIFIERS = (
    PAPER_NETWORK,
    Candidate("logistic, core features", "core", _logistic(1.0)),
    Candidate("logistic, core features, light penalty", "core", _logistic(10.0)),
    Candidate("logistic, extended features", "extended", _logistic(1.0)),
    Candidate(
        "shrunk discriminant, core features",
        "core",
        LinearDiscriminantAnalysis("lsqr", shrinkage=0.2, priors=_EVEN_PRIORS),
    ),
)

_PAPER_FOREST = Candidate(
    "the paper's forest",
    "twelve measures",
    RandomForestRegressor(10, max_depth=4, random_state=SEED),
)
_PAPER_REGRESSOR = Candidate(
    "the paper's 8-unit network",
    "twelve measures",
    MLPRegressor(hidden_layer_sizes=(8,), **_PERCEPTRON),
)
_RIDGE = Candidate("ridge, core features", "core", Ridge(10.0 * WINDOWS_PER_PERSON))
REGRESSORS = {
    "parkinson": (_PAPER_REGRESSOR, _RIDGE),
    "huntington": (_PAPER_FOREST, _RIDGE),
    "als": (_PAPER_FOREST, _RIDGE),
}
