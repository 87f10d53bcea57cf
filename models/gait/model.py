"""The gait model: a set of estimators for each source of strides and each length of walk."""

from dataclasses import dataclass

import numpy as np

from models.estimators.forest import Forest
from models.estimators.linear import softmax
from models.estimators.network import Network
from models.gait.features import CORE, FEATURES, WIDTHS
from models.gait.labels import LABELS, SCALES
from models.gait.windows import Windows
from pipeline.types import Floats

EVEN = 1 / len(LABELS)
SMALLEST_DIVISOR = 1e-12
MOST_HEADS = 20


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
    unit: float
    """What an output of 1 stands for: a forest holds only shares."""

    def __post_init__(self) -> None:
        if self.features not in FEATURES:
            raise ValueError(f"the features {self.features!r} are unknown")
        if (self.network is None) == (self.forest is None):
            raise ValueError("an estimator is either a network or a forest")
        if self.means.shape != self.scales.shape or not (self.scales > SMALLEST_DIVISOR).all():
            raise ValueError("the z-scores cannot be taken")
        taken = self.forest.feature_count if self.forest else None
        taken = len(self.network.weights[0]) if self.network else taken
        if not (WIDTHS[self.features],) == (taken,) == self.means.shape:
            raise ValueError("an estimator does not match its features")

    @property
    def output_count(self) -> int:
        return len(self._outputs(np.zeros((1, len(self.means))))[0])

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
            return np.asarray(self.unit * self.forest.probabilities(scores), float)
        assert self.network is not None
        outputs = self.network.outputs(scores)
        if not self.classifies:
            return outputs
        if outputs.shape[1] == 1:  # With two classes, scikit-learn keeps only the second's logit.
            outputs = np.hstack([0 * outputs, outputs])
        return softmax(outputs)


@dataclass(frozen=True)
class Calibration:
    """A temperature. Then `doubt` is spread evenly over the classes, and more where it takes
    more to keep the likeliest class down to `ceiling`."""

    temperature: float
    doubt: float
    ceiling: float = 1.0

    def __post_init__(self) -> None:
        is_mixture = 0 <= self.doubt <= 1 and EVEN < self.ceiling <= 1
        if not (self.temperature > SMALLEST_DIVISOR and is_mixture):
            raise ValueError("the calibration would give no probabilities")

    def apply(self, probabilities: Floats) -> Floats:
        tempered = softmax(np.log(probabilities + 1e-9) / self.temperature)
        lead = tempered.max(axis=1, keepdims=True) - EVEN
        kept = np.minimum(1 - self.doubt, (self.ceiling - EVEN) / np.maximum(lead, 1e-9))
        calibrated: Floats = EVEN + kept * (tempered - EVEN)
        return calibrated


@dataclass(frozen=True)
class Classifier:
    estimator: Estimator
    calibration: Calibration

    def __post_init__(self) -> None:
        if not (self.estimator.network and self.estimator.classifies):
            raise ValueError("a classifier gives no probabilities")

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

    def __post_init__(self) -> None:
        if self.estimator and self.estimator.output_count != 1:
            raise ValueError("a severity is not one number")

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
        if self.classifier.estimator.output_count != len(LABELS):
            raise ValueError("the classifier does not match the labels")
        ranges = self.control_ranges
        if "stride_s" not in ranges or any(len(ends) != 2 for ends in ranges.values()):
            raise ValueError("the controls' ranges are not whole")


@dataclass(frozen=True)
class GaitModel:
    heads: tuple[Head, ...]

    def __post_init__(self) -> None:
        if {head.from_video for head in self.heads} != {True, False}:
            raise ValueError("a source of strides has no estimators")
        if len(self.heads) > MOST_HEADS or min(head.per_foot for head in self.heads) < 2:
            raise ValueError("the lengths of walk are too many or too short")

    def head_for(self, per_foot: int, from_video: bool) -> Head:
        """The head for the longest windows that the walk fills, so that it is never too sure."""
        heads = sorted(
            (h for h in self.heads if h.from_video == from_video), key=lambda h: h.per_foot
        )
        return next((head for head in reversed(heads) if head.per_foot <= per_foot), heads[0])
