"""The fitted voice model: coefficients and summaries, and no training row."""

from dataclasses import dataclass

import numpy as np

from models.estimators.linear import Logistic
from models.results import Prediction, Result
from models.voice.inputs import ALL, input_row
from pipeline.quality import Finding
from pipeline.types import Floats
from pipeline.voice.measurement import HeldVowel, VoiceMeasurement
from pipeline.voice.praat import REPORT_LINES

LABELS = ("control", "parkinson")
FARTHEST_SDS, FARTHEST_RMS_SDS = 5.0, 2.5
SMALLEST_SD = 1e-12

UNDEFINED = Finding("irregular_voice", "The voice is too irregular for its cycles to be measured.")
UNFAMILIAR = Finding("out_of_range", "The sound is unlike the voices that the model learned from.")


@dataclass(frozen=True)
class VoiceModel:
    inputs: tuple[str, ...]
    classifier: Logistic
    means: Floats
    sds: Floats
    control_ranges: dict[str, tuple[float, ...]]
    """The 5th and 95th percentiles of the training controls, in the telephone band."""

    def __post_init__(self) -> None:
        shapes = {self.means.shape, self.sds.shape, self.classifier.weights.shape[1:]}
        if shapes != {(len(self.inputs),)} or len(self.classifier.weights) != len(LABELS):
            raise ValueError("the coefficients do not match the inputs and the labels")
        if not (np.isfinite(self.means).all() and (self.sds > SMALLEST_SD).all()):
            raise ValueError("the training range is not valid")
        if not self.inputs or not set(self.inputs) <= set(ALL):
            raise ValueError("it was trained on other measures")
        if any(len(ends) != 2 for ends in self.control_ranges.values()):
            raise ValueError("the controls' ranges are not whole")

    def assess(self, measurement: VoiceMeasurement) -> Result:
        vowel, findings, prediction = measurement.vowel, measurement.findings, None
        if vowel and not findings:
            prediction, findings = self.predict(vowel)
        evidence = {
            "features": vowel.in_band | vowel.as_recorded if vowel else {},
            "telephone_band": {name: vowel.in_band[name] for name in REPORT_LINES} if vowel else {},
            "vowel": vowel and {"start_s": vowel.start_s, "end_s": vowel.end_s},
            "control_ranges": {name: list(ends) for name, ends in self.control_ranges.items()},
            "overview": {"duration_s": measurement.duration_s, **measurement.overview.as_json()},
        }
        return Result(measurement.duration_s, findings, prediction, evidence)

    def predict(self, vowel: HeldVowel) -> tuple[Prediction | None, tuple[Finding, ...]]:
        row = input_row(vowel, self.inputs)
        if np.isnan(row).any():
            return None, (UNDEFINED,)
        probabilities = self.classifier.probabilities(row).tolist()
        away = np.abs(row - self.means) / self.sds
        unfamiliar = away.max() > FARTHEST_SDS or np.sqrt(np.mean(away**2)) > FARTHEST_RMS_SDS
        prediction = Prediction(dict(zip(LABELS, probabilities, strict=True)))
        return prediction, (UNFAMILIAR,) if unfamiliar else ()
