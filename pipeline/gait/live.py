"""Strides that build up while the walk is being filmed."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import astuple

import numpy as np

from pipeline.gait.cycles import STEP_RANGE_S, strides_of
from pipeline.gait.findings import SHORTEST_LEG_PX, cautions, obstacle
from pipeline.gait.measurement import GaitMeasurement
from pipeline.gait.overlay import CHAINS
from pipeline.gait.passes import feet_in_view
from pipeline.gait.strides import Strides
from pipeline.gait.video import stood_up, strides_past
from pipeline.live import Glance, Reading, watch_video
from pipeline.media.frames import Frame
from pipeline.media.live import Feed
from pipeline.quality import Finding
from pipeline.tracking.body import LANES, Bodies
from pipeline.tracking.crowd import Crowd
from pipeline.tracking.skeleton import HIPS, SHOULDERS, leg_length
from pipeline.types import Floats

# A stride is measured anew until it is `SETTLED_S` old, and is then kept.
WINDOW_S, SETTLED_S = 10, 6
ADVICE_S = 2
OUTLINE_S = 0.3
LINES = (*CHAINS, SHOULDERS, HIPS)

NOBODY = Finding("no_person", "Nobody is in view. Film the whole body, from the side.")
SECOND_PERSON = Finding("several_people", "A second person is in view. Film the walker alone.")
NO_FEET = Finding("feet_out_of_view", "The feet are out of view. Move the camera back, or down.")
SMALL = Finding("small_person", "The walker is too small in the picture. Move the camera closer.")
# The findings that can be mended on the spot, in words for someone who is in the room.
ADVICE = {
    "running": "The participant runs. Ask for their usual walking pace.",
    "front_view": "The walk is towards the camera or away from it. Film it from the side.",
    "legs_unclear": "The legs cannot be told apart. Ask for trousers or shorts, not a long skirt.",
}


def watch(feed: Feed) -> Iterator[Glance[GaitMeasurement]]:
    """Each measurement is a table of the steady strides so far."""
    with ThreadPoolExecutor(LANES) as pool:
        yield from watch_video(feed, _WalkFollower(pool))


class _WalkFollower:
    def __init__(self, pool: Executor) -> None:
        self._crowd = Crowd(Bodies(), strides_past, pool)
        self._strides = strides_of([])
        self._now_s = 0.0

    def step(self, frame: Frame) -> None:
        self._crowd.step(frame)
        self._now_s = frame.time_s

    def outlines(self) -> Sequence[Floats]:
        in_view = (t for t in self._crowd.trails if self._now_s - t.time_s[-1] < OUTLINE_S)
        return [trail.points[-1][line, :2] for trail in in_view for line in LINES]

    def read(self, frame: Frame) -> Reading[GaitMeasurement]:
        self._crowd.forget(frame.time_s - WINDOW_S)
        window = GaitMeasurement.of(*stood_up(self._crowd.people(), frame.size), frame.time_s)
        self._strides = _continued(self._strides, window.strides, frame.time_s - SETTLED_S)
        steady = self._strides.without_outliers()
        so_far = GaitMeasurement(frame.time_s, table=steady)
        return Reading(frame.time_s, so_far, len(steady), (*_framing(window), *_walking(window)))


def _continued(earlier: Strides, window: Strides, settled_s: float) -> Strides:
    """Two windows time one heel strike a little apart, and it must count once."""
    kept = earlier[earlier.start_s < settled_s]
    after_s = max([settled_s - STEP_RANGE_S[0], *(kept.start_s[-1:] + STEP_RANGE_S[0])])
    fresh = window[window.start_s > after_s]
    return Strides(*map(np.concatenate, zip(astuple(kept), astuple(fresh), strict=True)))


def _framing(window: GaitMeasurement) -> Iterator[Finding]:
    recent = [track[track.time_s > window.duration_s - ADVICE_S] for track in window.people]
    if not (in_view := [track for track in recent if len(track)]):
        if window.duration_s > ADVICE_S:
            yield NOBODY
        return
    # One walker who was lost and found again can be two tracks, but never in the same frame.
    if len(times_s := np.concatenate([track.time_s for track in in_view])) > len(set(times_s)):
        yield SECOND_PERSON
    walker = max(in_view, key=len)
    if feet_in_view(walker, window.size_px).mean() < 0.25:
        yield NO_FEET
    elif np.median(leg_length(walker.points)) < SHORTEST_LEG_PX:
        yield SMALL


def _walking(window: GaitMeasurement) -> Iterator[Finding]:
    found = filter(None, [obstacle(window), *cautions(window)])
    return (Finding(each.code, ADVICE[each.code]) for each in found if each.code in ADVICE)
