"""Retraining the detector on a study's annotations, and the classifier on its diagnoses.

The folds are nested. A classifier learns from scores whose detector saw neither the scored fold
nor the fold that the classifier is tested on, so it meets scores as they are for a new person.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from models.learning.examples import FEWEST_FOLDS, Example, more
from models.learning.learner import Learner
from models.tics import held_out
from models.tics.marked import Marked
from models.tics.model import LABELS, Detector, TicModel
from models.tics.scores import Scores
from models.tics.training import LEAVES_PER_TREE, TREES, fit_classifier, fit_detector
from pipeline import archive
from pipeline.tics.measurement import TicMeasurement
from pipeline.types import Bools, Floats, Ints

FEWEST_MARKED_PEOPLE = 5
FEWEST_TIC_S, FEWEST_FREE_S = 60, 240
SECONDS_PER_TREE = 4000


@dataclass(frozen=True)
class TicInputs:
    features: Floats
    marked: Marked
    sound: bool


class TicLearner(Learner[TicModel, TicInputs]):
    labels = LABELS
    method = Path(__file__).with_name("retrained.md").read_text("utf-8")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._detectors: dict[frozenset[int], Detector] = {}
        self._found: dict[tuple[int, int], tuple[Detector, Floats]] = {}
        forest = f"{TREES} trees of up to {LEAVES_PER_TREE} leaves and {SECONDS_PER_TREE} seconds"
        regression = "logistic regression on clusters per minute, from nested detectors"
        self.recipe = {
            "Detector": "not retrained" if self.annotation_needs else f"random forest, {forest}",
            "Classifier": regression if self.learned else "not retrained",
        }

    @staticmethod
    def read(example: Example, measurement: archive.File) -> TicInputs:
        read = archive.load(measurement, TicMeasurement)
        sound = read.tracked.any() and not any(finding.undermines for finding in read.quality)
        return TicInputs(read.features, Marked.of(example.marks, read.tracked), bool(sound))

    def is_classifiable(self, inputs: TicInputs) -> bool:
        return inputs.sound

    def is_marked(self, inputs: TicInputs) -> bool:
        return bool((inputs.marked.tic & inputs.marked.checked).any())

    @cached_property
    def annotation_needs(self) -> str:
        marked = [each.marked for each in self.inputs]
        tic_s = np.array([(m.tic & m.checked).sum() for m in marked], int)
        free_s = np.array([(m.free & m.checked).sum() for m in marked], int)
        people = len({self.examples[row].group for row in np.flatnonzero(tic_s).tolist()})
        lacking = [
            more(count, f"{one} {what}", f"{many} {what}")
            for count, one, many, what in (
                (FEWEST_MARKED_PEOPLE - people, "person", "people", "with a motor tic"),
                (FEWEST_TIC_S - tic_s.sum(), "second", "seconds", "with a tic"),
                (FEWEST_FREE_S - free_s.sum(), "second", "seconds", "without one"),
            )
            if count > 0
        ]
        if not lacking and len(set(self.fold[free_s > 0])) < FEWEST_FOLDS:
            lacking = ["seconds without a tic from more people"]
        return f"checked stretches that hold {', '.join(lacking)}" if lacking else ""

    def refusal(self) -> str | None:
        return " ".join(self._shortfalls()) if self.annotation_needs and not self.learned else None

    def notes(self) -> list[str]:
        kept = "detector" if self.annotation_needs else "classifier"
        return [f"The {kept} was not retrained. {needs}" for needs in self._shortfalls()]

    def _shortfalls(self) -> Iterator[str]:
        if self.annotation_needs:
            yield f"Retraining the detector takes {self.annotation_needs}."
        if not self.learned:
            yield f"Retraining the classifier takes {self.label_shortfall()}."

    def fitted_rows(self) -> Bools:
        return (self.truth >= 0) & bool(self.learned) | self._detector_rows

    @cached_property
    def _detector_rows(self) -> Bools:
        """Those that give the detector its labels or its range."""
        marked = np.array([each.marked.known.any() for each in self.inputs])
        return (marked | (self.truth >= 0)) & (not self.annotation_needs)

    def fit(self, left_out: frozenset[int]) -> TicModel:
        classifier = self.base.classifier
        if self.learned:
            rows = self.labelled(left_out)
            labels = [LABELS[number] for number in self.truth[rows]]
            scores = self.scores(rows, left_out)
            classifier = fit_classifier(scores, labels, self.training_weights(rows))
        return TicModel(self.detector(left_out), classifier)

    def detector(self, left_out: frozenset[int]) -> Detector:
        if self.annotation_needs:
            return self.base.detector
        if left_out not in self._detectors:
            rows = np.flatnonzero(self._detector_rows & ~np.isin(self.fold, list(left_out)))
            seen = [self.inputs[row] for row in rows.tolist()]
            features = np.concatenate([each.features for each in seen])
            known = np.concatenate([each.marked.known for each in seen])
            is_tic = np.concatenate([each.marked.tic for each in seen])[known]
            seconds = min(len(is_tic), SECONDS_PER_TREE)
            fitted = fit_detector(features[known], is_tic, self.seed, seconds)
            largest = np.nanmax(features, axis=0)
            self._detectors[left_out] = Detector(fitted.feature_names, fitted.forest, largest)
        return self._detectors[left_out]

    def unseen(self, row: int, left_out: frozenset[int] = frozenset()) -> Floats:
        """A recording's tic probabilities, by a detector that saw neither its fold nor these."""
        return self.detected(self.detector(left_out | {int(self.fold[row])}), row)

    def detected(self, detector: Detector, row: int) -> Floats:
        key = id(detector), row  # The entry holds the detector, so that its id stays its own.
        if key not in self._found:
            self._found[key] = detector, detector.of_features(self.inputs[row].features)
        return self._found[key][1]

    def scores(self, rows: Ints, left_out: frozenset[int] = frozenset()) -> list[Scores]:
        return [_scores(self.unseen(row, left_out)) for row in rows]

    def probabilities(self, model: TicModel, rows: Ints) -> Floats:
        scores = (_scores(self.detected(model.detector, row)) for row in rows)
        return np.array([list(model.classifier.predict(s).probabilities.values()) for s in scores])

    def further_figures(
        self, current: TicModel, finished: TicModel | None = None
    ) -> dict[str, Any]:
        ours = partial(self.detected, finished.detector) if finished else self.unseen
        seconds = held_out.seconds(self, ours, partial(self.detected, current.detector))
        return {"seconds": seconds, **({} if finished else held_out.five_scores(self))}


def _scores(probability: Floats) -> Scores:
    scores = Scores.of(probability)
    assert scores, "Only recordings with a tracked second are scored."
    return scores
