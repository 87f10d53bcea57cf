"""Logistic regression."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pipeline.types import Floats


@dataclass(frozen=True)
class Logistic:
    """One row of weights and one intercept per class, in the order of the estimator's classes."""

    weights: Floats
    intercepts: Floats

    def __post_init__(self) -> None:
        if self.weights.ndim != 2 or self.intercepts.shape != self.weights.shape[:1]:
            raise ValueError("the weights and the intercepts do not match")
        if not (np.isfinite(self.weights).all() and np.isfinite(self.intercepts).all()):
            raise ValueError("a coefficient is not finite")

    @classmethod
    def export(cls, regression: Any, scaler: Any = None) -> Self:
        """Take a fitted `LogisticRegression`, folding in the `StandardScaler` before it, if any."""
        weights, intercepts = regression.coef_, regression.intercept_
        if scaler is not None:
            weights = weights / scaler.scale_
            intercepts = intercepts - weights @ scaler.mean_
        if len(weights) == 1:  # With two classes, scikit-learn keeps only the second's row.
            weights, intercepts = np.vstack([0 * weights, weights]), np.append(0.0, intercepts)
        return cls(weights, intercepts)

    def probabilities(self, rows: Floats) -> Floats:
        return softmax(rows @ self.weights.T + self.intercepts)


def softmax(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds
