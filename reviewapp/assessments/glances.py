"""Glances at a live recording as JSON, in a form that is the same for every assessment."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from models.results import Result

if TYPE_CHECKING:
    from pipeline.live import Glance
    from reviewapp.assessments.base import Assessment

LIKELIEST = 2
MOST_BARS = 300


@dataclass(frozen=True)
class Bar:
    start_s: float
    end_s: float
    value: float | None
    kind: str
    """One of the strip's `legend`."""


@dataclass(frozen=True)
class Strip:
    """A chart along the recording's time, with values from 0 to `top`."""

    title: str
    top: float
    legend: dict[str, str]
    bars: Callable[[dict[str, Any]], Sequence[Bar]]


@dataclass(frozen=True)
class LiveProtocol:
    """How a recording is made with MotorLens watching."""

    picture: bool
    """Whether it takes a camera, and not just a microphone."""
    steps: tuple[str, ...]
    enough: int
    unit: str
    longest_s: int
    strip: Strip | None = None


def worded[M](
    assessment: Assessment, glances: Iterable[Glance[M]], assess: Callable[[M], Result | None]
) -> Iterator[dict[str, Any]]:
    reading = results = None
    for glance in glances:
        if glance.reading and glance.reading is not reading:
            reading = glance.reading
            result = assess(reading.measurement)
            results = result and {"time_s": reading.time_s, **_results(assessment, result)}
        yield {
            "time_s": round(glance.time_s, 3),
            "advice": [{"code": each.code, "message": each.message} for each in glance.advice],
            "outlines": [line.astype(float).round(4).tolist() for line in glance.outlines],
            "dropping": bool(glance.dropping),
            "usable": round(reading.usable, 1) if reading else 0,
            "results": results,
        }


def likeliest(result: Result) -> dict[str, float]:
    probabilities = result.prediction.probabilities if result.prediction else {}
    return dict(sorted(probabilities.items(), key=lambda pair: -pair[1])[:LIKELIEST])


def _results(assessment: Assessment, result: Result) -> dict[str, Any]:
    assert assessment.live
    strip, prediction = assessment.live.strip, result.prediction
    return {
        "bars": [vars(bar) for bar in strip.bars(result.evidence)[-MOST_BARS:]] if strip else [],
        "figures": [asdict(f) for f in assessment.figures(result.evidence) if f.value is not None],
        "likeliest": [
            {"name": assessment.labels[label], "probability": probability}
            for label, probability in likeliest(result).items()
        ],
        "explained": [asdict(figure) for figure in assessment.explained(result.explanation)],
        "doubts": [finding.message for finding in result.quality if prediction],
    }
