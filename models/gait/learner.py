"""Retraining the gait classifiers on a study's diagnoses, of any two labels or more."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from models.estimators.network import Network
from models.gait.features import CORE, core
from models.gait.labels import LABELS
from models.gait.model import Calibration, Classifier, Estimator, GaitModel
from models.gait.selection import DOUBT
from models.gait.training import RANGE_MARGIN
from models.gait.windows import Windows
from models.learning import regression
from models.learning.examples import Example
from models.learning.learner import Learner
from pipeline import archive
from pipeline.gait.findings import cautions, obstacle
from pipeline.gait.measurement import GaitMeasurement
from pipeline.gait.strides import Strides
from pipeline.types import Floats, Ints

WINDOWS_PER_WALK = 6
RECIPE = "logistic, core features"


@dataclass(frozen=True)
class GaitInputs:
    strides: Strides
    from_video: bool
    sound: bool


class GaitLearner(Learner[GaitModel, GaitInputs]):
    labels = LABELS
    method = Path(__file__).with_name("retrained.md").read_text("utf-8")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.recipe = {
            "Classifier": f"logistic regression on up to {WINDOWS_PER_WALK} windows of each walk",
            "Labels": ", ".join(self.learned),
            "Chosen within each fold": "the penalty",
        }

    @staticmethod
    def read(example: Example, measurement: archive.File) -> GaitInputs:
        read = archive.load(measurement, GaitMeasurement)
        sound = not obstacle(read) and not any(finding.undermines for finding in cautions(read))
        return GaitInputs(read.strides, read.table is None, sound)

    def is_classifiable(self, inputs: GaitInputs) -> bool:
        return inputs.sound

    def notes(self) -> list[str]:
        notes = [
            f"It never gives {self.names[label]}: that takes {needs}."
            for label, needs in self.needs.items()
        ]
        for from_video in {True, False} - self._sources(self.labelled(frozenset())):
            source = "videos" if from_video else "stride tables"
            notes.append(f"It learned from no {source}, so their classifiers were not retrained.")
        return notes

    def fit(self, left_out: frozenset[int]) -> GaitModel:
        rows = self.labelled(left_out)
        sources = self._sources(rows)
        parts = {per_foot: self._fit(rows, per_foot) for per_foot in self._windows}
        return GaitModel(
            tuple(
                replace(head, **parts[head.per_foot]) if head.from_video in sources else head
                for head in self.base.heads
            )
        )

    def probabilities(self, model: GaitModel, rows: Ints) -> Floats:
        given = []
        for walk in (self.inputs[row] for row in rows):
            classifier = model.head_for(walk.strides.per_foot, walk.from_video).classifier
            given.append(classifier.probabilities(Windows.of([walk.strides], np.zeros(1, int))))
        return np.concatenate(given)

    def _sources(self, rows: Ints) -> set[bool]:
        return {self.inputs[row].from_video for row in rows}

    @cached_property
    def _windows(self) -> dict[int, dict[int, Floats]]:
        """The core features of each walk's windows, by their length."""
        rows = self.labelled(frozenset())
        return {
            per_foot: {row: _cut(self.inputs[row].strides, per_foot) for row in rows}
            for per_foot in {head.per_foot for head in self.base.heads}
        }

    def _fit(self, rows: Ints, per_foot: int) -> dict[str, Any]:
        """The fields of a `Head` that are learned."""
        windows = [self._windows[per_foot][row] for row in rows]
        counts, values = np.array([len(each) for each in windows]), np.concatenate(windows)
        known = np.ma.masked_invalid(values)
        means = known.mean(axis=0).filled(0)
        lowest, highest = known.min(axis=0).filled(0), known.max(axis=0).filled(0)
        weights, walk = (self.training_weights(rows) / counts).repeat(counts), rows.repeat(counts)
        centred = (known - means).filled(0)
        table = regression.Rows(centred, self.truth[walk], weights, self.fold[walk])
        fitted = regression.tuned(table, len(LABELS), [np.ones(len(CORE), bool)])
        network = Network((fitted.weights.T,), (fitted.intercepts,))
        estimator = Estimator(RECIPE, "core", means, np.ones(len(CORE)), True, network, None, 1)
        margin = RANGE_MARGIN * (highest - lowest)
        return {
            "classifier": Classifier(estimator, Calibration(1.0, DOUBT)),
            "lowest": lowest - margin,
            "highest": highest + margin,
        }


def _cut(strides: Strides, per_foot: int) -> Floats:
    """Evenly spaced windows. A shorter walk is one window."""
    length = 2 * per_foot
    count = min(WINDOWS_PER_WALK, max(len(strides) // length, 1))
    starts = np.linspace(0, max(len(strides) - length, 0), count).astype(int)
    return np.concatenate([core(strides[start : start + length]) for start in starts])
