"""What each region of the face does, on a time grid that is the same for every frame rate."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pipeline.tics.markers import REST, SKIN, Face, frontalise, indices, rigid_motions
from pipeline.types import Bools, Floats, Ints

GRID_HZ = 30
SMOOTHING = np.array([1, 4, 6, 4, 1]) / 16
# Landmarks go astray just before a face is lost, and take a moment to settle after.
UNSETTLED_S = 0.15

MESH_REGIONS = ("lids", "lips")
REGIONS = (*MESH_REGIONS, "squeeze", "brows", "nose", "mouth", "jaw", "face", "shift", "tilt")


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

    @property
    def jaw_drop(self) -> Floats:
        """How far the lower lip and the chin are below the upper lip, from some starting point."""
        drop: Floats = self.regions["jaw"][:, 1::2].mean(axis=1) - self.regions["mouth"][:, -1]
        return drop


def signals_of(time_s: Floats, markers: Floats, flow_px: Floats) -> Signals:
    end_s = time_s[-1] + np.median(np.diff(time_s))
    first, stop = int(time_s[0]), int(np.ceil(end_s))
    grid_s = (np.arange(first * GRID_HZ, stop * GRID_HZ) + 0.5) / GRID_HZ
    margin_s = min(UNSETTLED_S, (time_s[-1] - time_s[0]) / 2)
    settled_s = np.clip(grid_s, time_s[0] + margin_s, time_s[-1] - margin_s)
    face = frontalise(markers)
    regions = {
        region: _smooth(np.column_stack([np.interp(settled_s, time_s, row) for row in channels.T]))
        for region, channels in (_mesh_channels(face) | _skin_channels(face, flow_px)).items()
    }
    return Signals(first, (grid_s >= time_s[0]) & (grid_s <= end_s), regions)


def rolling(values: Floats, width: int) -> Floats:
    """Centred windows of an odd width along the first axis, as a new last axis."""
    padding = [(width // 2, width // 2)] + [(0, 0)] * (values.ndim - 1)
    return sliding_window_view(np.pad(values, padding, mode="symmetric"), width, axis=0)


def pulses(signal: Floats, height: float) -> Ints:
    """The samples at which a signal peaks, between a rise and a fall of at least `height`."""
    values, peaks = signal.tolist(), []
    extreme, risen = 0, False
    for index, value in enumerate(values):
        retreat = values[extreme] - value if risen else value - values[extreme]
        if retreat > height:
            peaks += [extreme] if risen else []
            extreme, risen = index, not risen
        elif retreat < 0:
            extreme = index
    return np.array(peaks, int)


def _mesh_channels(face: Face) -> dict[str, Floats]:
    x, y = face.frontal[..., 0], face.frontal[..., 1]
    opening = y[:, indices("lower_lip")] - y[:, indices("upper_lip")]
    return {
        "lids": y[:, indices("lower_lid")] - y[:, indices("upper_lid")],
        "lips": np.hstack([opening, np.diff(x[:, indices("mouth_corner")])]),
    }


def _skin_channels(face: Face, flow_px: Floats) -> dict[str, Floats]:
    """Add up the flow, and split it into the head's movement and the skin's own."""
    across = face.rotation[:, :2, 0] / np.linalg.norm(face.rotation[:, :2, 0], axis=1)[:, None]
    upright = np.stack([across, across[:, ::-1] * (-1, 1)], axis=-1)
    moved = np.cumsum(flow_px @ upright / face.eye_distance_px[:, None, None], axis=0)
    moved = moved.reshape(len(moved), -1)
    motions = rigid_motions(REST[SKIN, :2]).reshape(-1, 4)
    head = moved @ np.linalg.pinv(motions).T
    own = np.zeros_like(face.frontal)
    own[:, SKIN] = (moved - head @ motions.T).reshape(len(moved), -1, 2)

    def at(*names: str) -> Floats:
        return own[:, indices(*names)].reshape(len(own), -1)

    return {
        "squeeze": at("cheek")[:, 1::2] - at("brow")[:, 1::2],
        "brows": at("brow"),
        "nose": at("nostril", "nose_tip"),
        "mouth": at("mouth_corner", "upper_lip"),
        "jaw": at("lower_lip", "chin"),
        "face": own[:, SKIN].reshape(len(own), -1),
        "shift": head[:, :3],
        "tilt": head[:, 3:],
    }


def _smooth(samples: Floats) -> Floats:
    """Drop what lasts a single frame, then blur over about 30 ms."""
    steady = np.sort(rolling(samples, 3))[..., 1]
    smooth: Floats = rolling(steady, len(SMOOTHING)) @ SMOOTHING
    return smooth
