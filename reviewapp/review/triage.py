"""Who decides a case: the model or an expert. Pure, and importable without Django's set-up."""

from enum import StrEnum

from models.results import Result

DEFAULT_THRESHOLD = 0.9
DEFAULT_SPOT_CHECK_RATE = 0.1


class Reason(StrEnum):
    NO_PREDICTION = "no_prediction"
    UNDERMINED = "undermined"
    LOW_CONFIDENCE = "low_confidence"
    SPOT_CHECK = "spot_check"
    ACCEPTED = "accepted"
    PULLED = "pulled"
    """By a person, and never by the rule."""


CONFIDENT = (Reason.SPOT_CHECK, Reason.ACCEPTED)


def triage(result: Result, threshold: float, rate: float, draw: float) -> Reason:
    """The first rule that matches. `draw` is the case's one random number, from [0, 1)."""
    return doubt(result, threshold) or sample(rate, draw)


def doubt(result: Result, threshold: float) -> Reason | None:
    """Why the model may not decide this case, if it may not."""
    if result.prediction is None:
        return Reason.NO_PREDICTION
    if result.undermined:
        return Reason.UNDERMINED
    if result.prediction.confidence >= threshold:
        return None
    return Reason.LOW_CONFIDENCE


def sample(rate: float, draw: float) -> Reason:
    """What becomes of a confident case."""
    return Reason.SPOT_CHECK if draw < rate else Reason.ACCEPTED


def needs_review(result: Result, threshold: float = DEFAULT_THRESHOLD) -> bool:
    """Whether an expert must decide, spot checks aside."""
    return doubt(result, threshold) is not None
