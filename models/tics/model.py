"""From a tic measurement to per-second probabilities, scores and a prediction."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

import numpy as np

from models.estimators.forest import Forest
from models.estimators.linear import Logistic
from models.results import Prediction, Result
from models.tics.scores import TIC_THRESHOLD, Scores, clusters
from pipeline.errors import InputError
from pipeline.quality import Finding
from pipeline.tics.features import FEATURES
from pipeline.tics.measurement import TicMeasurement
from pipeline.tics.regions import moved_regions
from pipeline.types import Floats

LABELS = ("control", "tourette")
MAX_SHARE_BEYOND_TRAINING = 0.05


@dataclass(frozen=True)
class Detector:
    feature_names: tuple[str, ...]
    forest: Forest
    largest: Floats
    """Of each feature in training."""

    def __post_init__(self) -> None:
        if not (len(self.feature_names),) == (self.forest.feature_count,) == self.largest.shape:
            raise ValueError("the detector's features do not match")
        if self.feature_names != FEATURES or self.forest.shares.shape[1] != 2:
            raise ValueError("the detector was trained on other measurements")

    def probability(self, measurement: TicMeasurement) -> Floats:
        """That of a tic in each second, or NaN. Rounded here, so the scores match what is shown."""
        if measurement.feature_names != self.feature_names:
            raise InputError("other_features", "The model was trained on other measurements.")
        return self.of_features(measurement.features)

    def of_features(self, features: Floats) -> Floats:
        tracked = np.isfinite(features[:, 0])
        probability = np.full(len(tracked), np.nan)
        probability[tracked] = self.forest.probabilities(features[tracked])[:, 1]
        return probability.round(3)


@dataclass(frozen=True)
class Classifier:
    """Logistic regression on clusters per tracked minute, and the scores that it was fitted on."""

    regression: Logistic
    max_tic_proportion: dict[str, float]
    """For each label."""
    max_longest_tic_s: float

    def __post_init__(self) -> None:
        shape, limited = self.regression.weights.shape, set(self.max_tic_proportion)
        if shape != (len(LABELS), 1) or limited != set(LABELS):
            raise ValueError("the classifier does not match the labels")

    def predict(self, scores: Scores) -> Prediction:
        probabilities = self.regression.probabilities(np.array([scores.clusters_per_min]))
        return Prediction(dict(zip(LABELS, probabilities.tolist(), strict=True)))

    def covers(self, scores: Scores) -> bool:
        """Ceaseless movement makes few clusters, and must not pass for sitting still."""
        return (
            scores.tic_proportion <= self.max_tic_proportion[self.predict(scores).label]
            and scores.longest_tic_s <= self.max_longest_tic_s
        )


@dataclass(frozen=True)
class TicModel:
    detector: Detector
    classifier: Classifier

    def assess(self, measurement: TicMeasurement) -> Result:
        probability = self.detector.probability(measurement)
        scores = Scores.of(probability)
        return Result(
            measurement.duration_s,
            (*measurement.quality, *self._range_findings(measurement, scores)),
            self.classifier.predict(scores) if scores else None,
            {
                "tic_probability": [None if np.isnan(p) else p for p in probability.tolist()],
                "tic_regions": [
                    regions if p >= TIC_THRESHOLD else []
                    for p, regions in zip(probability, moved_regions(measurement), strict=True)
                ],
                "tracked_s": int(np.isfinite(probability).sum()),
                "scores": asdict(scores) if scores else None,
                "clusters": [{"start_s": a, "end_s": b} for a, b in clusters(probability).tolist()],
                "people": [{"first_s": p.first_s, "last_s": p.last_s} for p in measurement.people],
                "person": measurement.person,
            },
        )

    def _range_findings(
        self, measurement: TicMeasurement, scores: Scores | None
    ) -> Iterator[Finding]:
        if scores is None:
            return
        features = measurement.features[measurement.tracked]
        too_large = np.any(features > self.detector.largest, axis=1).mean()
        if too_large > MAX_SHARE_BEYOND_TRAINING or not self.classifier.covers(scores):
            yield Finding(
                "outside_training_range",
                "The movement is beyond what the model was trained on, in size, amount or pattern. "
                "The model cannot tell voluntary movement from tics.",
            )
