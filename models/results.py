"""What a model makes of a measurement, whatever the assessment."""

from dataclasses import dataclass, field
from typing import Any

from pipeline.quality import Finding


@dataclass(frozen=True)
class Scale:
    """What a disease's severity is given on."""

    name: str
    lowest: float
    highest: float


@dataclass(frozen=True)
class Stretch:
    """A part of a recording, and how much doubt the model has in it."""

    start_s: int
    end_s: int
    doubt: float


@dataclass(frozen=True)
class Prediction:
    probabilities: dict[str, float]

    @property
    def label(self) -> str:
        return max(self.probabilities, key=self.probabilities.__getitem__)

    @property
    def confidence(self) -> float:
        return self.probabilities[self.label]


@dataclass(frozen=True)
class Result:
    """A prediction, if one could be made, with all that bears on it.

    `evidence` and `explanation` are JSON values under the command contract's keys. An expert may
    see the evidence before giving a verdict. The explanation gives the prediction away.
    """

    duration_s: float
    quality: tuple[Finding, ...]
    prediction: Prediction | None
    evidence: dict[str, Any]
    explanation: dict[str, Any] = field(default_factory=dict)

    @property
    def undermined(self) -> bool:
        """Whether a finding, such as input outside the training range, voids the prediction."""
        return any(finding.undermines for finding in self.quality)
