"""Small dense networks. A linear model is one with no hidden layer."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from pipeline.types import Floats

MOST_LAYERS, MOST_UNITS = 8, 1024


@dataclass(frozen=True)
class Network:
    """Each layer's weights, as inputs by outputs, and biases. Hidden layers are rectified."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    def __post_init__(self) -> None:
        if len(self.weights) > MOST_LAYERS or any(
            layer.ndim != 2 or not 0 < layer.shape[1] <= MOST_UNITS for layer in self.weights
        ):
            raise ValueError("the network is not a small one")
        if not self.weights or [w.shape[1:] for w in self.weights] != [
            b.shape for b in self.biases
        ]:
            raise ValueError("the weights and the biases do not match")
        if any(first.shape[1] != second.shape[0] for first, second in pairwise(self.weights)):
            raise ValueError("a layer does not fit the next")
        if not all(np.isfinite(layer).all() for layer in self.weights + self.biases):
            raise ValueError("a coefficient is not finite")

    @classmethod
    def export(cls, estimator: Any) -> Self:
        """Take a fitted scikit-learn perceptron with ReLU units, or a linear model."""
        if hasattr(estimator, "coefs_"):
            return cls(tuple(estimator.coefs_), tuple(estimator.intercepts_))
        return cls((np.atleast_2d(estimator.coef_).T,), (np.atleast_1d(estimator.intercept_),))

    def outputs(self, rows: Floats) -> Floats:
        """A regressor's values or a classifier's logits, in columns."""
        for weights, biases in zip(self.weights[:-1], self.biases, strict=False):
            rows = np.maximum(rows @ weights + biases, 0)
        return rows @ self.weights[-1] + self.biases[-1]
