"""What the API says of a case."""

from typing import Any

from ninja import Field, Schema

from reviewapp.review import blinding
from reviewapp.review.models import Case
from reviewapp.studies.models import ReadingMode


class Finding(Schema):
    code: str
    message: str
    undermines: bool


class Prediction(Schema):
    label: str | None
    confidence: float | None
    probabilities: dict[str, float]
    quality: list[Finding]
    explanation: dict[str, Any]
    model_version: str
    reason: str = Field(description="Why the case went where it did.")


class Result(Schema):
    """A part that the reading mode withholds is null."""

    duration_s: float
    evidence: dict[str, Any] | None = Field(description="As `analyze --json` gives it.")
    prediction: Prediction | None


def result_of(case: Case, mode: ReadingMode) -> dict[str, Any]:
    shown: dict[str, Any] = blinding.visible(case, mode)
    result = {"duration_s": shown["duration_s"], "evidence": None, "prediction": None}
    if evidence := shown.get("evidence"):
        bulky = case.recording.assessment.only_drawn
        result["evidence"] = {key: value for key, value in evidence.items() if key not in bulky}
    if prediction := shown.get("prediction"):
        said = {"label": prediction.label or None, "reason": shown["routing"].reason}
        result["prediction"] = vars(prediction) | said
    return result
