"""Retraining the voice classifier on a study's diagnoses."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.preprocessing import StandardScaler

from models.learning import regression
from models.learning.examples import Example
from models.learning.learner import Learner
from models.voice.inputs import ALL, input_row
from models.voice.model import LABELS, VoiceModel
from models.voice.training import INPUT_SETS
from pipeline import archive
from pipeline.types import Floats, Ints
from pipeline.voice.measurement import VoiceMeasurement

UNUSABLE = np.full(len(ALL), np.nan)


class VoiceLearner(Learner[VoiceModel, Floats]):
    labels = LABELS
    method = Path(__file__).with_name("retrained.md").read_text("utf-8")
    recipe = {
        "Classifier": "logistic regression on standardised measures",
        "Chosen within each fold": f"the measures ({', '.join(INPUT_SETS)}) and the penalty",
    }

    @staticmethod
    def read(example: Example, measurement: archive.File) -> Floats:
        read = archive.load(measurement, VoiceMeasurement)
        return input_row(read.vowel) if read.vowel and not read.findings else UNUSABLE

    def is_classifiable(self, inputs: Floats) -> bool:
        return bool(np.isfinite(inputs).all())

    def fit(self, left_out: frozenset[int]) -> VoiceModel:
        rows = self.labelled(left_out)
        values = np.array([self.inputs[row] for row in rows])
        classifier = regression.tuned(
            regression.Rows(values, self.truth[rows], self.training_weights(rows), self.fold[rows]),
            len(LABELS),
            [np.isin(ALL, names) for names in INPUT_SETS.values()],
        )
        scaler = StandardScaler().fit(values)
        return replace(
            self.base, inputs=ALL, classifier=classifier, means=scaler.mean_, sds=scaler.scale_
        )

    def probabilities(self, model: VoiceModel, rows: Ints) -> Floats:
        columns = [ALL.index(name) for name in model.inputs]
        return model.classifier.probabilities(np.array([self.inputs[r][columns] for r in rows]))
