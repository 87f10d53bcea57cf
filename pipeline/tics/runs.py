"""Runs: stretches of a face track with no loss, gap or cut, the only ones that show movement."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pipeline.tics.markers import REST, indices
from pipeline.tracking.track import Track
from pipeline.types import Bools, Floats

MAX_GAP_S = 0.25
NEIGHBOURS = 3
SCENE_CHANGE = 0.04
CUT_JUMP = 0.03  # eye distances


class Jumps(NamedTuple):
    """Frames in which all of the face changes at once. A movement takes several frames."""

    jolts: Bools
    """Any such frame, be it only a key frame that sharpens the picture."""
    cuts: Bools


def find_jumps(track: Track, flow_px: Floats) -> Jumps:
    step_s = np.diff(track.time_s, prepend=track.time_s[0] - 1)
    right, left = indices("temple")
    width_px = np.linalg.norm(track.points[:, left] - track.points[:, right], axis=1)
    eye_distance_px = width_px / (REST[left, 0] - REST[right, 0])
    most_of_face_px = np.quantile(np.linalg.norm(flow_px, axis=2), 0.25, axis=1)
    jump = np.nan_to_num(most_of_face_px / eye_distance_px)

    picture, face = _surge(track.change / step_s), _surge(jump / step_s)
    jolts = (picture > 1.5) & (face > 3)
    cuts = (jolts & (jump > CUT_JUMP)) | ((picture > 3) & (track.change > SCENE_CHANGE))
    return Jumps(jolts, cuts)


def runs(track: Track, cuts: Bools) -> list[slice]:
    in_time = np.diff(track.time_s, prepend=-np.inf) <= MAX_GAP_S
    starts = np.flatnonzero(~(track.continuous & in_time) | cuts)
    stops = np.append(starts[1:], len(cuts))
    return [slice(a, b) for a, b in zip(starts, stops, strict=True) if b - a > NEIGHBOURS]


def within(runs: list[slice], start: int, stop: int) -> list[slice]:
    """The parts of the runs that lie between two frames."""
    parts = (slice(max(run.start, start), min(run.stop, stop)) for run in runs)
    return [part for part in parts if part.stop - part.start > NEIGHBOURS]


def _surge(rate: Floats) -> Floats:
    """Each value as a multiple of the largest of its neighbours."""
    windows = sliding_window_view(np.pad(rate, NEIGHBOURS, "edge"), 2 * NEIGHBOURS + 1)
    surge: Floats = rate / (np.delete(windows, NEIGHBOURS, axis=1).max(axis=1) + 1e-9)
    return surge
