"""A gait measurement as JSON values, under the command contract's keys. Unknown values are None."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pipeline.gait import kinematics
from pipeline.gait.cycles import Cycle, strides_of
from pipeline.gait.events import SIDES
from pipeline.gait.measurement import GaitMeasurement
from pipeline.gait.measures import known_mean, timing_measures
from pipeline.gait.strides import TWELVE_MEASURES, Strides
from pipeline.gait.walk import Walk

FEWEST_STEPS = 3


def evidence_of(measurement: GaitMeasurement) -> dict[str, Any]:
    walk, strides = measurement.walk, measurement.strides
    cycles, step_s = (walk.cycles, walk.step_s) if walk else ([], np.empty(0))
    step = known_mean(np.array([kinematics.step_in_heights(cycle) for cycle in cycles]))
    measures = timing_measures(strides)
    if walk and walk.from_front and len(step_s) >= FEWEST_STEPS:
        measures["cadence_per_min"] = 60 / known_mean(step_s)
    measures |= {
        "step_s": 60 / measures["cadence_per_min"],
        "step_length_heights": step,
        "speed_heights_per_s": step * measures["cadence_per_min"] / 60,
    }
    listed = _listed(strides, backwards=False)
    listed += _listed(strides_of(walk.backward_cycles if walk else []), backwards=True)
    return {
        "source": "video" if measurement.table is None else "table",
        "view": _view(walk),
        "people": [
            {"first_s": _plain(track.time_s[0]), "last_s": _plain(track.time_s[-1])}
            for track in measurement.people
        ],
        "walker": measurement.walker,
        "events": [
            {"time_s": _plain(event.time_s), "side": event.side, "type": event.type}
            for event in measurement.events
        ],
        "strides": sorted(listed, key=lambda stride: stride["start_s"]),
        "steady_strides": len(strides),
        "twelve_measures": [
            dict(zip(("elapsed_s", *TWELVE_MEASURES), row, strict=True))
            for row in _plain(
                np.column_stack([strides.end_s[strides.left], strides.twelve_measures()])
            )
        ],
        "step_times_s": _plain(step_s),
        "measures": {name: _plain(value) for name, value in measures.items()},
        "phases": _phases(cycles),
        "angles": {side: _angles([c for c in cycles if c.side == side]) for side in SIDES},
    }


def _view(walk: Walk | None) -> str | None:
    if not (walk and walk.events_by_pass):
        return None
    return "front" if walk.from_front else "side"


def _listed(strides: Strides, *, backwards: bool) -> list[dict[str, Any]]:
    names = ("start_s", "stride_s", "stance_s", "swing_s", "double_support_s")
    rows = _plain(np.column_stack([getattr(strides, name) for name in names]))
    return [
        {"side": SIDES[not left], **dict(zip(names, row, strict=True)), "backwards": backwards}
        for left, row in zip(strides.left, rows, strict=True)
    ]


def _phases(cycles: Sequence[Cycle]) -> list[dict[str, Any]]:
    if not cycles:
        return []
    starts = np.array([kinematics.phase_starts(cycle) for cycle in cycles])
    edges = _plain([*(100 * known_mean(phase) for phase in starts.T), 100], 1)
    return [
        {"name": phase, "start_percent": start, "end_percent": end}
        for phase, start, end in zip(kinematics.PHASES, edges, edges[1:], strict=False)
    ]


def _angles(cycles: Sequence[Cycle]) -> dict[str, Any] | None:
    """Each joint's flexion in degrees, at every 2 % of the stride: its mean and its SD."""
    if not cycles:
        return None
    strides = [kinematics.flexion_degrees(cycle) for cycle in cycles]
    curves = {joint: np.array([stride[joint] for stride in strides]) for joint in strides[0]}
    return {
        joint: {"mean": _plain(each.mean(axis=0), 1), "sd": _plain(each.std(axis=0), 1)}
        for joint, each in curves.items()
    }


def _plain(values: ArrayLike, digits: int = 4) -> Any:
    rounded = np.asarray(values, float).round(digits)
    return np.where(np.isfinite(rounded), rounded.astype(object), np.array(None)).tolist()
