"""A simulated person's behaviour, drawn by warping a photograph.

The photograph is NASA's public-domain portrait of Eileen Collins, as scikit-image distributes it.
Every movement is simulated, and says nothing about her.
"""

from pathlib import Path

import cv2
import numpy as np

from pipeline.synthetic.anatomy import LIDS, PULLS, SHIFTS, TURNS, columns, displacements
from pipeline.types import Floats, Pixels

PHOTOGRAPH = Path(__file__).with_name("portrait.jpg")
# In the photograph's pixels.
FACE_ORIGIN, EYE_DISTANCE, FACE_TILT = (225.1, 102.5), 62.6, 0.054
EYE_CENTRES, EYE_HALF_WIDTH, EYE_HALF_HEIGHT = ((203.3, 101.3), (246.6, 103.3)), 10.5, 3.6
LID_SKIN, LASHES = 4.0, 2.0
# In face coordinates.
HEAD_CENTRE, HEAD_RADII, NECK = (0, 0.05), (1.35, 1.6), (0, 1.2)
WARP_CELL = 3


class Portrait:
    def __init__(self, size: tuple[int, int]) -> None:
        """The photograph fills the height, and is cropped at the sides if the picture is narrow."""
        photograph = cv2.imdecode(np.fromfile(PHOTOGRAPH, np.uint8), cv2.IMREAD_COLOR_RGB)
        assert photograph is not None
        self._size, self._scale = size, size[1] / len(photograph)
        self._still = cv2.resize(photograph, None, None, self._scale, self._scale, cv2.INTER_CUBIC)
        left = max(
            0, min(FACE_ORIGIN[0] * self._scale - size[0] / 2, self._still.shape[1] - size[0])
        )

        # The warp is smooth, so it is worked out on a coarse grid and then enlarged.
        cells = [round(side / self._scale / WARP_CELL) for side in size]
        x, y = ((np.arange(n) + 0.5) * side / n - 0.5 for n, side in zip(cells, size, strict=True))
        self._grid = np.stack(np.meshgrid(x + left, y), axis=-1)
        self._to_pixels = _rotation(FACE_TILT) * EYE_DISTANCE * self._scale
        self._origin = np.multiply(FACE_ORIGIN, self._scale)
        self._points = (self._grid.reshape(-1, 2) - self._origin) @ np.linalg.inv(self._to_pixels).T
        self._pulls = displacements(self._points).reshape(len(PULLS), -1).astype(np.float32)
        radius = np.linalg.norm((self._points - HEAD_CENTRE) / HEAD_RADII, axis=1, keepdims=True)
        self._head = np.clip((1.5 - radius) / 0.5, 0, 1)
        self._bulge = np.exp(-3 * radius**2)

    def draw(self, controls: Floats) -> Pixels:
        nod, turn, tilt = controls[columns(TURNS)]
        *shift, zoom = controls[columns(SHIFTS)]
        from_neck = self._points - NECK
        moved = self._head * (from_neck @ _rotation(tilt).T - from_neck)
        moved += (0.4 * self._head + 0.7 * self._bulge) * (turn, nod)
        moved += shift + zoom * self._points
        moved += (controls[: len(PULLS)].astype(np.float32) @ self._pulls).reshape(-1, 2)
        source = self._grid - (moved @ self._to_pixels.T).reshape(self._grid.shape)

        picture = self._still.astype(np.uint8)
        for centre, closure in zip(EYE_CENTRES, controls[columns(LIDS)], strict=True):
            if closure > 0:
                self._close_eye(picture, centre, min(closure, 1))
        return _warp(picture, cv2.resize(source.astype(np.float32), self._size))

    def _close_eye(self, picture: Pixels, centre: tuple[float, float], closure: float) -> None:
        """Stretch the lid's skin down over the eye, with the lashes at its edge."""
        reach = np.array([EYE_HALF_WIDTH, EYE_HALF_HEIGHT + LASHES + LID_SKIN]) * self._scale
        middle = np.multiply(centre, self._scale)
        (left, top), (right, bottom) = (middle - reach).astype(int), (middle + reach).astype(int)
        x, y = np.meshgrid(np.arange(left, right), np.arange(top, bottom))
        across = np.clip((x - middle[0]) / reach[0], -1, 1)
        half = EYE_HALF_HEIGHT * self._scale * (1 - across**2) ** 0.7
        lid_edge, drop = middle[1] - half, 2 * half * closure
        skin_end = lid_edge - LASHES * self._scale
        stretched = np.clip((y - top) / (skin_end + drop - top), 0, 1)
        source_y = np.where(y <= lid_edge + drop, y - drop * stretched, y)
        picture[top:bottom, left:right] = _warp(
            picture, np.dstack([x, source_y]).astype(np.float32)
        )


def _rotation(angle: float) -> Floats:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _warp(picture: Pixels, source: Floats) -> Pixels:
    warped = cv2.remap(picture, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return np.asarray(warped, np.uint8)
