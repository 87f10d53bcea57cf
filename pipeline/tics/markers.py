"""Markers: small groups of Face Mesh landmarks, averaged to cancel most of their jitter.

Face coordinates are in eye distances (between the outer corners), from the point midway between
those corners: x towards the person's left, y down and z back.
"""

from dataclasses import dataclass

import numpy as np

from pipeline.types import Floats

Position = tuple[float, float, float]

# Each with its landmarks and its place on a face at rest.
MIDLINE: dict[str, tuple[list[int], Position]] = {
    "forehead": ([10, 108, 109, 151, 337, 338], (0, -0.45, -0.25)),
    "nose_bridge": ([6, 168, 195, 197], (0, 0.09, -0.31)),
    "nose_tip": ([1, 4, 5], (0, 0.38, -0.45)),
    "upper_lip": ([0, 13, 37, 82, 267, 312], (0, 0.64, -0.18)),
    "lower_lip": ([14, 17, 84, 87, 314, 317], (0, 0.78, -0.11)),
    "chin": ([148, 152, 175, 199, 377], (0, 1.15, 0.05)),
}
# The right one's landmarks, the left one's, and the left one's place.
PAIRED: dict[str, tuple[list[int], list[int], Position]] = {
    "temple": ([34, 127, 139, 162, 234], [264, 356, 368, 389, 454], (0.74, 0.02, 0.42)),
    "eye": ([33, 130, 133, 243], [263, 359, 362, 463], (0.34, 0.02, -0.03)),
    "upper_lid": ([158, 159, 160], [385, 386, 387], (0.37, -0.055, -0.09)),
    "lower_lid": ([144, 145, 153], [373, 374, 380], (0.34, 0.045, -0.07)),
    "brow": ([52, 55, 65, 66, 105, 107], [282, 285, 295, 296, 334, 336], (0.3, -0.2, -0.2)),
    "nostril": ([48, 49, 64, 98, 102, 129], [278, 279, 294, 327, 331, 358], (0.22, 0.4, -0.21)),
    "cheek": ([50, 101, 117, 118, 205], [280, 330, 346, 347, 425], (0.49, 0.26, -0.05)),
    "mouth_corner": ([57, 61, 62, 76, 78], [287, 291, 292, 306, 308], (0.33, 0.66, 0.05)),
}
MARKERS = [(name, group, place) for name, (group, place) in MIDLINE.items()] + [
    (name, group, (side * x, y, z))
    for name, (right, left, (x, y, z)) in PAIRED.items()
    for side, group in ((-1, right), (1, left))
]
REST = np.array([place for _, _, place in MARKERS])


def indices(*names: str) -> list[int]:
    """Where these markers are in the arrays. A pair comes right first."""
    return [index for name in names for index, marker in enumerate(MARKERS) if marker[0] == name]


BONY = indices("forehead", "nose_bridge", "nose_tip", "temple", "eye")
SKIN = indices(*MIDLINE, "brow", "nostril", "cheek", "mouth_corner")


def markers_of(landmarks: Floats) -> Floats:
    """From frames by landmarks by 3, to frames by markers by 3."""
    return np.stack([landmarks[:, group].mean(axis=1) for _, group, _ in MARKERS], axis=1)


def rigid_motions(points: Floats) -> Floats:
    """How points move as the whole shifts in x and y, grows and tilts: points by 2 by 4."""
    x, y = (points - points.mean(axis=0)).T
    one, zero = np.ones_like(x), np.zeros_like(x)
    return np.array([[one, zero, x, -y], [zero, one, y, x]]).transpose(2, 0, 1)


@dataclass(frozen=True)
class Face:
    """The head's pose in each frame, and the markers as seen from the front."""

    eye_distance_px: Floats
    rotation: Floats
    """From face coordinates to the picture's."""
    frontal: Floats


def frontalise(markers: Floats) -> Face:
    """Fit the markers that lie on bone to a face at rest, by Procrustes analysis."""
    rest_centre, centre = REST[BONY].mean(axis=0), markers[:, BONY].mean(axis=1, keepdims=True)
    rest, seen = REST[BONY] - rest_centre, markers - centre
    left, spread, right = np.linalg.svd(seen[:, BONY].mT @ rest)
    rotation, scale = left @ right, spread.sum(axis=1) / np.sum(rest**2)
    frontal = seen @ rotation / scale[:, None, None] + rest_centre
    return Face(scale, rotation, frontal[..., :2])
