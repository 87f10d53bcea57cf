"""Split a track into passes: stretches in one view and one direction, with the legs told apart.

Everything is relative to the pelvis and in leg lengths, so a camera may pan or zoom, and the
floor may be a treadmill.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pipeline.gait import signals, swaps
from pipeline.tracking.skeleton import (
    ANKLES,
    EARS,
    FEET,
    HEELS,
    HIPS,
    NOSE,
    SHOULDERS,
    TOES,
    BodyTrack,
    distance,
    leg_length,
)
from pipeline.types import Bools, Floats

LONGEST_GAP_S = 0.21
SHORTEST_PASS_S = 0.8
FEWEST_FRAMES = 8
GRAZING = 0.03  # Of the leg's length: a foot may graze the picture's edge.
CLEAR_OF_SIDE = (0.15, 0.15, 0.3, 0.3)  # For the ankles, and the hips.
LEAST_VISIBILITY = 0.5
RUNNING_FOLD = 0.24  # The leg is this much shorter when its knee bends by 80 degrees.
RUNNING_SHARE = 0.12
CLEARLY_BACKWARDS = 0.2
FRONTAL_SHOULDERS = 0.38  # Their width in leg lengths: about 0.5 from the front, 0.1 from the side.


@dataclass(frozen=True, eq=False)
class Pass:
    """`body` holds smoothed landmarks on an even grid, in leg lengths from the pelvis, y down."""

    time_s: Floats
    body: Floats
    from_side: bool
    facing: int
    """From the side, 1 is to the picture's right. Otherwise it is towards the camera."""
    backwards: bool
    blurred_share: float
    """The share of the frames in which the network ran the two legs together."""
    frame_s: Floats
    points: Floats
    """The repaired landmarks in pixels, unsmoothed, at the times `frame_s`."""

    @property
    def ahead(self) -> Floats:
        """How far each landmark is from the pelvis, in the direction of travel."""
        travel = -self.facing if self.backwards else self.facing
        # From the front, the nearer foot is the lower in the picture.
        return travel * self.body[..., 0 if self.from_side else 1]


def is_running(points: Floats) -> bool:
    """Whether one knee is often folded far more than it ever is in a walk."""
    leg = leg_length(points)
    folded = np.ptp(distance(points, HIPS, ANKLES), axis=1) > RUNNING_FOLD * leg
    # From the front, a shank that points away looks as short.
    from_side = np.ptp(points[:, SHOULDERS, 0], axis=1) < FRONTAL_SHOULDERS * leg
    return bool(np.mean(folded & from_side) > RUNNING_SHARE)


def feet_in_view(track: BodyTrack, size: tuple[int, ...]) -> Bools:
    room = np.minimum(track.points, np.array(size) - track.points)
    room = room / leg_length(track.points)[:, None, None]
    inside = (room[:, FEET] > -GRAZING).all(axis=(1, 2, 3))
    # The network draws a leg that has left by the side as if it stood just within the picture.
    inside &= (room[:, ANKLES + HIPS, 0] > CLEAR_OF_SIDE).all(axis=1)
    seen: Bools = track.visibility[:, FEET].mean(axis=1).max(axis=1) > LEAST_VISIBILITY
    in_view: Bools = inside & seen
    return in_view


def find_passes(track: BodyTrack, size: tuple[int, ...]) -> list[Pass]:
    track = track[feet_in_view(track, size)]
    stretch = np.cumsum(np.diff(track.time_s, prepend=0) > LONGEST_GAP_S, dtype=int)
    stretches = [track[frames] for frames in signals.runs(stretch)]
    return [each for part in stretches if _long_enough(part.time_s) for each in _split(part)]


def _long_enough(time_s: Floats) -> bool:
    return len(time_s) >= FEWEST_FRAMES and bool(np.ptp(time_s) >= SHORTEST_PASS_S)


def _split(track: BodyTrack) -> Iterator[Pass]:
    time_s, grid_s = track.time_s, signals.even_grid(track.time_s)
    leg_px = signals.trend(signals.resample(leg_length(track.points), time_s, grid_s), 0.4)
    leg_px = np.interp(time_s, grid_s, leg_px)[:, None, None]
    pelvis_px = track.points[:, HIPS].mean(axis=1, keepdims=True)
    body = (track.points - pelvis_px) / leg_px

    headings = _headings(body, time_s)[np.searchsorted(grid_s, time_s).clip(max=len(grid_s) - 1)]
    for frames in signals.runs(headings @ (1, 2, 4)):
        frame_s = time_s[frames]
        if not _long_enough(frame_s):
            continue
        from_side, positive, backwards = headings[frames.start].tolist()
        facing = 1 if positive else -1
        if from_side:
            travel = -facing if backwards else facing
            repaired, blurred = swaps.repair_side_view(body[frames], frame_s, travel)
        else:
            repaired, blurred = swaps.repair_front_view(body[frames], facing), np.zeros(1, bool)
        yield Pass(
            time_s=signals.even_grid(frame_s),
            # A landmark at a time, or a long walk on a treadmill would take gigabytes.
            body=np.stack(
                [signals.smooth(x, frame_s) for x in repaired.swapaxes(0, 1)], 1, dtype=np.float32
            ),
            from_side=from_side,
            facing=facing,
            backwards=backwards,
            blurred_share=float(blurred.mean()),
            frame_s=frame_s,
            points=pelvis_px[frames] + leg_px[frames] * repaired,
        )


def _headings(body: Floats, time_s: Floats) -> Bools:
    """At each moment: whether it is a side view, faces the positive way, and moves backwards."""
    x = signals.resample(body[..., 0], time_s, signals.even_grid(time_s))
    shoulders = x[:, SHOULDERS[0]] - x[:, SHOULDERS[1]]
    from_side = signals.trend(np.abs(shoulders), 0.25) < FRONTAL_SHOULDERS
    pointing = (x[:, TOES] - x[:, HEELS]).mean(axis=1) + x[:, NOSE] - x[:, EARS].mean(axis=1)
    positive = signals.trend(np.where(from_side, pointing, shoulders), 0.15) > 0

    # Feet that are far apart are both on the ground, and so moving against the travel.
    apart, velocity = swaps.feet_apart(body, time_s), swaps.feet_velocity(body, time_s)
    wide = np.maximum(apart - signals.trend(apart, 0.4), 0)
    drift = signals.trend(wide * np.where(positive, velocity, -velocity), 0.5)
    backwards = from_side & (
        drift > CLEARLY_BACKWARDS * signals.trend(wide * np.abs(velocity), 0.5)
    )
    return np.column_stack([from_side, positive, backwards])
