"""What is wrong with a walk, and whether its strides can be classified at all."""

from collections.abc import Iterator

import numpy as np

from pipeline.gait.measurement import GaitMeasurement
from pipeline.gait.passes import feet_in_view, is_running
from pipeline.gait.strides import Strides
from pipeline.gait.walk import FEWEST_STRIDES, Walk
from pipeline.quality import Finding
from pipeline.tracking.skeleton import leg_length

LOWEST_FPS = 20
SHORTEST_LEG_PX = 50
MOST_BLURRED = 0.35
MOST_RUNNING = 0.25
LEAST_WALKING = 0.25


def obstacle(measurement: GaitMeasurement) -> Finding | None:
    """Why there can be no prediction, if there is a reason."""
    if measurement.table is not None:
        return _too_few(measurement.table)
    if not (walk := measurement.walk):
        return Finding("no_person", "Nobody was found. Film the whole body, in good light.")
    if _runs(walk):
        return Finding("running", "The person runs. Only a walk can be classified.")
    if not (too_few := _too_few(walk.strides)):
        return None
    if feet_in_view(walk.track, walk.size).mean() < 0.5:
        return Finding(
            "feet_out_of_view", "The feet are mostly out of view. Film from further back."
        )
    stepping_s = sum(events[-1].time_s - events[0].time_s for _, events in walk.events_by_pass)
    if stepping_s <= LEAST_WALKING * sum(np.ptp(each.time_s) for each in walk.passes):
        return Finding("standing", "The person stands, or is hardly seen to walk.")
    if walk.from_front:
        return Finding(
            "front_view",
            "The walk is towards or away from the camera, which gives only step times and cadence. "
            "Film it from the side.",
        )
    return too_few


def cautions(measurement: GaitMeasurement) -> Iterator[Finding]:
    yield from measurement.quality
    if measurement.walker_in_doubt:
        yield Finding(
            "several_walkers", "Several people walk. Check that the right one is measured."
        )
    elif len(measurement.people) > 1:
        yield Finding("several_people", "Others are in view. Only one person is measured.", False)
    if not (walk := measurement.walk):
        return
    if walk.backward_cycles:
        message = "Part of the walk is backwards. Those strides are listed, but do not count."
        yield Finding("walks_backwards", message, undermines=False)
    if not walk.cycles:
        return
    passes = {cycle.walk for cycle in walk.cycles}
    if all(finding.code != "low_frame_rate" for finding in measurement.quality):
        yield from rate_findings(
            min(1 / float(np.median(np.diff(each.frame_s))) for each in passes)
        )
    if min(np.median(leg_length(each.points)) for each in passes) < SHORTEST_LEG_PX:
        yield Finding("small_person", "The walker is too small in the picture. Film from closer.")
    if np.mean([cycle.walk.blurred_share for cycle in walk.cycles]) > MOST_BLURRED:
        message = "The legs often cannot be told apart, as in a long skirt. Check the events."
        yield Finding("legs_unclear", message)


def rate_findings(fps: float) -> list[Finding]:
    message = f"At {fps:.0f} frames a second, events cannot be timed well. Film at 25 or more."
    return [Finding("low_frame_rate", message)] if fps < LOWEST_FPS - 0.5 else []


def _runs(walk: Walk) -> bool:
    if walk.all_cycles:
        return len(walk.running_cycles) >= MOST_RUNNING * len(walk.all_cycles)
    in_view = walk.track[feet_in_view(walk.track, walk.size)]
    return len(in_view) > 0 and is_running(in_view.points)


def _too_few(strides: Strides) -> Finding | None:
    if min(strides.left.sum(), (~strides.left).sum()) >= FEWEST_STRIDES // 2:
        return None
    return Finding(
        "too_few_strides",
        f"Too few steady strides: {strides.left.sum()} left and {(~strides.left).sum()} right. It "
        f"takes {FEWEST_STRIDES // 2} of each foot to classify a walk, and 10 to do it well.",
    )
