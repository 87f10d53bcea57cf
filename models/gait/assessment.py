"""From a gait measurement to a result."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from models.gait.features import AVERAGES, CORE
from models.gait.labels import LABELS, SCALES
from models.gait.model import GaitModel, Head, Severity
from models.gait.windows import Windows
from models.results import Prediction, Result
from pipeline.gait.evidence import evidence_of
from pipeline.gait.findings import cautions, obstacle
from pipeline.gait.measurement import GaitMeasurement
from pipeline.quality import Finding

NAMED_DISEASES = 2


def assess(model: GaitModel, measurement: GaitMeasurement, *, filmed: bool = False) -> Result:
    """`filmed` says that the strides are a video's, even though they come as a table."""
    strides = measurement.strides
    head = model.head_for(strides.per_foot, from_video=filmed or measurement.table is None)
    evidence = evidence_of(measurement) | {
        "control_ranges": {
            k: [round(v, 3) for v in ends] for k, ends in head.control_ranges.items()
        }
    }
    quality = tuple(cautions(measurement))
    if reason := obstacle(measurement):
        return Result(
            measurement.duration_s,
            (reason, *quality),
            None,
            evidence,
            {"top_diseases": [], "versus_control": None},
        )

    walk = Windows.of([strides], np.zeros(1, int))
    probabilities = dict(zip(LABELS, head.classifier.probabilities(walk)[0].tolist(), strict=True))
    prediction = Prediction(probabilities)
    likeliest = sorted(SCALES, key=probabilities.__getitem__, reverse=True)[:NAMED_DISEASES]
    top_diseases = [
        {
            "label": disease,
            "probability": probabilities[disease],
            "severity": _severity(disease, head.severities[disease], walk),
        }
        for disease in (likeliest if prediction.label in SCALES else ())
    ]
    versus = {d: probabilities[d] / (probabilities[d] + probabilities["control"]) for d in SCALES}
    quality += tuple(_outside_training(head, walk))
    return Result(
        measurement.duration_s,
        quality,
        prediction,
        evidence,
        {"top_diseases": top_diseases, "versus_control": versus},
    )


def _severity(disease: str, severity: Severity, walk: Windows) -> dict[str, Any]:
    scale, value = SCALES[disease], float(severity.estimates(walk)[0])
    low, high = severity.group_low, severity.group_high
    if severity.estimator:
        low, high = (
            max(value - severity.margin, scale.lowest),
            min(value + severity.margin, scale.highest),
        )
    return {
        "scale": scale.name,
        "value": round(value, 1),
        "low": round(low, 1),
        "high": round(high, 1),
        "basis": "model" if severity.estimator else "group_range",
    }


def _outside_training(head: Head, walk: Windows) -> Iterator[Finding]:
    features = walk.rows["core"][0, 0]
    # A walk steadier or more even than any in training is no cause for doubt.
    below = (features < head.lowest) & np.isin(CORE, AVERAGES)
    outside = below | ~(features <= head.highest)
    if outside.any():
        names = " and ".join(np.array(CORE)[outside])
        yield Finding(
            "outside_training_range", f"The model was trained on no walk with such a {names}."
        )
