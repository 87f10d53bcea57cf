"""What each region of the face does, on a time grid that is the same for every frame rate."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pipeline.tics.markers import Face, frontalise, indices
from pipeline.types import Bools, Floats

GRID_HZ = 30
SMOOTHING = np.array([1, 4, 6, 4, 1]) / 16
# Landmarks go astray just before a face is lost, and take a moment to settle after.
UNSETTLED_S = 0.15

REGIONS = ("lids", "squeeze", "brows", "nose", "mouth", "lips", "nod", "turn", "tilt", "shift")


@dataclass(frozen=True)
class Signals:
    """One run, padded with stillness to whole seconds. Lengths are in eye distances."""

    first_second: int
    seen: Bools
    regions: dict[str, Floats]
    """For each of `REGIONS`, samples by channels."""

    @property
    def seconds(self) -> slice:
        return slice(self.first_second, self.first_second + len(self.seen) // GRID_HZ)


def signals_of(time_s: Floats, markers: Floats) -> Signals:
    end_s = time_s[-1] + np.median(np.diff(time_s))
    first, stop = int(time_s[0]), int(np.ceil(end_s))
    grid_s = (np.arange(first * GRID_HZ, stop * GRID_HZ) + 0.5) / GRID_HZ
    margin_s = min(UNSETTLED_S, (time_s[-1] - time_s[0]) / 2)
    settled_s = np.clip(grid_s, time_s[0] + margin_s, time_s[-1] - margin_s)
    regions = {
        region: _smooth(np.column_stack([np.interp(settled_s, time_s, row) for row in channels.T]))
        for region, channels in _channels(frontalise(markers)).items()
    }
    return Signals(first, (grid_s >= time_s[0]) & (grid_s <= end_s), regions)


def rolling(values: Floats, width: int) -> Floats:
    """Centred windows of an odd width along the first axis, as a new last axis."""
    padding = [(width // 2, width // 2)] + [(0, 0)] * (values.ndim - 1)
    return sliding_window_view(np.pad(values, padding, mode="symmetric"), width, axis=0)


def pulses(signal: Floats, height: float) -> Bools:
    """The samples at which a signal falls by `height` after having risen by as much."""
    found = np.zeros(len(signal), bool)
    extreme, risen = signal[0], False
    for index, value in enumerate(signal.tolist()):
        retreat = extreme - value if risen else value - extreme
        if retreat > height:
            found[index], extreme, risen = risen, value, not risen
        elif retreat < 0:
            extreme = value
    return found


def _channels(face: Face) -> dict[str, Floats]:
    def flat(*names: str) -> Floats:
        return face.frontal[:, indices(*names)].reshape(len(face.frontal), -1)

    def height(above: str, below: str) -> Floats:
        return face.frontal[:, indices(below), 1] - face.frontal[:, indices(above), 1]

    across, down = face.rotation[..., 0], face.rotation[..., 1]
    size_px = np.median(face.eye_distance_px)
    mouth_width = np.diff(face.frontal[:, indices("mouth_corner"), 0])
    return {
        "lids": height("upper_lid", "lower_lid"),
        "squeeze": height("brow", "cheek"),
        "brows": flat("brow"),
        "nose": flat("nostril", "cheek"),
        "mouth": flat("mouth_corner", "upper_lip", "lower_lip", "chin"),
        "lips": np.column_stack([height("upper_lip", "lower_lip"), mouth_width]),
        "nod": np.arcsin(down[:, 2:]),
        "turn": np.arcsin(across[:, 2:]),
        "tilt": np.unwrap(np.arctan2(across[:, 1:2], across[:, :1]), axis=0),
        "shift": np.column_stack([face.position_px, face.eye_distance_px]) / size_px,
    }


def _smooth(samples: Floats) -> Floats:
    """Drop what lasts a single frame, then blur over about 30 ms."""
    steady = np.sort(rolling(samples, 3))[..., 1]
    smooth: Floats = rolling(steady, len(SMOOTHING)) @ SMOOTHING
    return smooth
