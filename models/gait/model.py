"""The gait model: a set of estimators for each source of strides and each length of walk."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from models.estimators.forest import Forest
from models.estimators.network import Network
from models.gait.features import CORE, FEATURES
from models.gait.labels import LABELS, SCALES
from models.gait.windows import Windows
from pipeline.types import Floats


@dataclass(frozen=True)
class Estimator:
    """A fitted candidate. A missing feature is taken as the mean of the training rows."""

    recipe: str
    features: str
    means: Floats
    scales: Floats
    classifies: bool
    network: Network | None
    forest: Forest | None

    def __post_init__(self) -> None:
        if self.features not in FEATURES:
            raise ValueError(f"the features {self.features!r} are unknown")
        if (self.network is None) == (self.forest is None):
            raise ValueError("an estimator is either a network or a forest")
        if self.means.shape != self.scales.shape or not (self.scales > 0).all():
            raise ValueError("the z-scores cannot be taken")

    def predict(self, windows: Windows) -> Floats:
        """For each window, a row of class probabilities or of one value."""
        table = windows.rows[self.features]
        present = np.isfinite(table[..., 0])
        outputs = self._outputs(np.nan_to_num((table[present] - self.means) / self.scales))
        counts = present.sum(axis=1)
        means: Floats = np.add.reduceat(outputs, counts.cumsum() - counts) / counts[:, None]
        return means

    def _outputs(self, scores: Floats) -> Floats:
        if self.forest is not None:
            return self.forest.values(scores)[:, None]
        assert self.network is not None
        outputs = self.network.outputs(scores)
        if not self.classifies:
            return outputs
        if outputs.shape[1] == 1:  # With two classes, scikit-learn keeps only the second's logit.
            outputs = np.hstack([0 * outputs, outputs])
        probabilities: Floats = softmax(outputs, axis=1)
        return probabilities


@dataclass(frozen=True)
class Calibration:
    """A temperature, and the share of probability that is then spread evenly over the classes."""

    temperature: float
    doubt: float

    def __post_init__(self) -> None:
        if not (self.temperature > 0 and 0 <= self.doubt <= 1):
            raise ValueError("the calibration would give no probabilities")

    def apply(self, probabilities: Floats) -> Floats:
        tempered: Floats = softmax(np.log(probabilities + 1e-9) / self.temperature, axis=1)
        return (1 - self.doubt) * tempered + self.doubt / len(LABELS)


@dataclass(frozen=True)
class Classifier:
    estimator: Estimator
    calibration: Calibration

    def probabilities(self, windows: Windows) -> Floats:
        return self.calibration.apply(self.estimator.predict(windows))


@dataclass(frozen=True)
class Severity:
    """One disease's severity. With no estimator, all that is known is the group's range."""

    group_mean: float
    group_low: float
    group_high: float
    estimator: Estimator | None
    margin: float

    def estimates(self, windows: Windows) -> Floats:
        if self.estimator is None:
            return np.full(len(windows.people), self.group_mean)
        return self.estimator.predict(windows)[:, 0].clip(self.group_low, self.group_high)


@dataclass(frozen=True)
class Head:
    """What was learned from windows of `per_foot` strides, with a video's noise or without."""

    from_video: bool
    per_foot: int
    classifier: Classifier
    severities: dict[str, Severity]
    lowest: Floats
    highest: Floats
    """The limits of the `CORE` features in training."""
    control_ranges: dict[str, tuple[float, ...]]

    def __post_init__(self) -> None:
        if not self.lowest.shape == self.highest.shape == (len(CORE),):
            raise ValueError("the training range does not match the features")
        if self.severities.keys() != SCALES.keys():
            raise ValueError("a disease has no severity")


@dataclass(frozen=True)
class GaitModel:
    heads: tuple[Head, ...]

    def __post_init__(self) -> None:
        if {head.from_video for head in self.heads} != {True, False}:
            raise ValueError("a source of strides has no estimators")

    def head_for(self, per_foot: int, from_video: bool) -> Head | None:
        """The head for the longest windows that the walk fills, so that it is never too sure."""
        fitting = [h for h in self.heads if h.from_video == from_video and h.per_foot <= per_foot]
        return max(fitting, key=lambda head: head.per_foot, default=None)
