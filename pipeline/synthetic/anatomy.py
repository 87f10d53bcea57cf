"""What a simulated face can do. The same controls move the markers and the rendered portrait."""

from typing import NamedTuple

import numpy as np

from pipeline.types import Floats


class Pull(NamedTuple):
    """Skin around (x, y) moves in the direction (dx, dy), less with distance. Face coordinates."""

    x: float
    y: float
    reach_x: float
    reach_y: float
    dx: float
    dy: float


# The left side's. Each has a mirror image, which for those on the midline pulls the same skin.
_LEFT = {
    "brow_up": Pull(0.33, -0.24, 0.22, 0.11, 0, -1),
    "brow_in": Pull(0.2, -0.2, 0.16, 0.11, -0.8, 0.6),
    "cheek_up": Pull(0.42, 0.24, 0.18, 0.13, 0, -1),
    "nostril_up": Pull(0.2, 0.42, 0.15, 0.15, 0.1, -1),
    "corner_out": Pull(0.34, 0.66, 0.2, 0.17, 1, 0),
    "corner_up": Pull(0.34, 0.66, 0.18, 0.17, 0, -1),
}
PULLS = {
    **{f"left_{name}": pull for name, pull in _LEFT.items()},
    **{f"right_{name}": pull._replace(x=-pull.x, dx=-pull.dx) for name, pull in _LEFT.items()},
    "mouth_aside": Pull(0, 0.7, 0.4, 0.2, 1, 0),
    "lip_up": Pull(0, 0.6, 0.25, 0.08, 0, -1),
    "jaw_down": Pull(0, 1.0, 0.42, 0.24, 0, 1),
    "jaw_aside": Pull(0, 1.0, 0.45, 0.28, 1, 0),
}
LIDS = ("right_lid", "left_lid")  # 0 open, 1 shut
TURNS = ("nod", "turn", "tilt")  # radians
SHIFTS = ("shift_x", "shift_y", "zoom")  # eye distances, and a share of the size
CONTROLS = (*PULLS, *LIDS, *TURNS, *SHIFTS)


def columns(names: tuple[str, ...]) -> list[int]:
    return [CONTROLS.index(name) for name in names]


def displacements(points: Floats) -> Floats:
    """How far each pull moves each of the (x, y) points: pulls by points by 2."""
    pulls = np.array(list(PULLS.values()))[:, None]
    distance = np.sum(((points - pulls[..., :2]) / pulls[..., 2:4]) ** 2, axis=-1, keepdims=True)
    moved: Floats = np.exp(-distance / 2) * pulls[..., 4:]
    return moved
