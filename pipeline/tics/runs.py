"""Runs: stretches of a face track with no loss, gap or cut, the only ones that show movement."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pipeline.tics.markers import BONY, indices
from pipeline.tracking.track import Track
from pipeline.types import Bools, Floats

MAX_GAP_S = 0.25
NEIGHBOURS = 3
SCENE_CHANGE = 0.04
JUMP = 0.02  # eye distances


def cuts(track: Track) -> Bools:
    """Frames at which the picture or the whole head jumps. A movement takes several frames."""
    step_s = np.diff(track.time_s, prepend=-np.inf)
    right, left = (track.points[:, index] for index in indices("temple"))
    eye_distance = np.linalg.norm(left - right, axis=1) / 1.5
    bones = track.points[:, BONY, :2]
    moves = np.linalg.norm(np.diff(bones, axis=0, prepend=bones[:1]), axis=2)
    moved = np.sort(moves)[:, 1]  # All of the head but one marker: a blink drags several along.
    jump = np.nan_to_num(moved / eye_distance)

    picture, head = _surge(track.change / step_s), _surge(jump / step_s)
    new_scene = (track.change > SCENE_CHANGE) & (picture > 3)
    same_scene = (jump > JUMP) & (head > 2) & (picture > 2)
    return (new_scene | same_scene) & (step_s <= MAX_GAP_S)


def runs(track: Track) -> list[slice]:
    in_time = np.diff(track.time_s, prepend=-np.inf) <= MAX_GAP_S
    joined = track.continuous & in_time & ~cuts(track)
    starts = np.flatnonzero(~joined)
    stops = np.append(starts[1:], len(joined))
    return [slice(a, b) for a, b in zip(starts, stops, strict=True) if b - a > NEIGHBOURS]


def _surge(rate: Floats) -> Floats:
    """Each value as a multiple of the largest of its neighbours."""
    windows = sliding_window_view(np.pad(rate, NEIGHBOURS), 2 * NEIGHBOURS + 1)
    surge: Floats = rate / (np.delete(windows, NEIGHBOURS, axis=1).max(axis=1) + 1e-9)
    return surge
