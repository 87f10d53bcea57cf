"""BlazeFace and Face Mesh, wired as in MediaPipe's own graphs."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from pipeline.media.frames import Crop, Frame
from pipeline.tracking.detection import Detection, Detector
from pipeline.tracking.network import Network
from pipeline.tracking.regions import Region
from pipeline.tracking.target import Glimpse, Sighting
from pipeline.types import Floats, Pixels

LANDMARKS = 468
OUTER_EYE_CORNERS = [33, 263]
MARGIN = 1.5
LOOK_PIXELS = 24
# Landmarks are reused for a moment while the region has moved by less than this share of its side,
# and no pixel of a 36-pixel sketch of the face has changed by this share of its contrast.
MAX_REUSE_S, UNMOVED, UNCHANGED_CONTRAST = 0.15, 0.01, 0.15
SKETCH_INSET = 6
FROM_HALF_SIZE = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]])


@dataclass(frozen=True, slots=True)
class _Meshed:
    """What the mesh last saw, and what it made of it."""

    time_s: float
    region: Region
    sketch: Pixels
    tolerance: float
    sighting: Sighting

    def is_fresh(self, frame: Frame, wanted: Region) -> bool:
        seen = self.region
        moved = (
            math.hypot(wanted.x - seen.x, wanted.y - seen.y, wanted.side - seen.side) / seen.side
        )
        return (
            0 < frame.time_s - self.time_s < MAX_REUSE_S
            and max(moved, abs(wanted.angle - seen.angle)) < UNMOVED
        )


class Faces:
    """The tracker's `Target` for faces."""

    shape = (LANDMARKS, 3)
    min_likeness = 0.6

    def __init__(self) -> None:
        self._mesh = Network("face_landmark.tflite")
        self._last: _Meshed | None = None
        far = Network("face_detection_full_range_sparse.tflite", black=-1)
        self._far = Detector(far, {4: 1}, math.log(0.6 / 0.4), _detected_region)

    @cached_property
    def _near(self) -> Detector:
        near = Network("face_detection_short_range.tflite", black=-1)
        return Detector(near, {8: 2, 16: 6}, 0, _detected_region)

    def detect(self, frame: Frame, view: Region) -> list[Detection]:
        # The far detector finds all but the faces that fill the picture.
        fills_picture = view.side >= max(frame.size)
        return self._far(frame, view) or (self._near(frame, view) if fills_picture else [])

    def locate(self, frame: Frame, region: Region) -> Sighting | None:
        """The mesh is spared the frames that look just like the one it last saw."""
        last = self._last if self._last and self._last.is_fresh(frame, region) else None
        region = last.region if last else region
        side = self._mesh.side
        to_picture = region.to_picture(side)
        crop = Crop(frame, to_picture, (side, side))
        glimpse = Glimpse(_halved(crop.grey()), to_picture @ FROM_HALF_SIZE)
        sketch = _halved(glimpse.pixels)[SKETCH_INSET:-SKETCH_INSET, SKETCH_INSET:-SKETCH_INSET]
        if last and cv2.norm(sketch, last.sketch, cv2.NORM_INF) <= last.tolerance:
            return Sighting(last.sighting.points, last.sighting.region, glimpse)

        mesh, presence = self._mesh(crop.rgb())
        if presence.item() < 0:
            return None
        shift = to_picture[:, 2:].copy()
        shift[2], to_picture[:, 2] = 0, (0, 0, region.side / side)  # Depth scales as x and y do.
        points = to_picture @ mesh.reshape(LANDMARKS, 3).T + shift
        sighting = Sighting(points.T, _following_region(points), glimpse)
        tolerance = UNCHANGED_CONTRAST * cv2.meanStdDev(sketch)[1].item()
        self._last = _Meshed(frame.time_s, region, sketch, tolerance, sighting)
        return sighting

    def look(self, frame: Frame, sighting: Sighting) -> Floats:
        """A small portrait, blind to brightness, contrast and slow shading."""
        fine = 4 * LOOK_PIXELS
        crop = frame.crop(sighting.region.to_picture(fine), (fine, fine)).astype(np.float32)
        portrait = cv2.resize(crop, (LOOK_PIXELS,) * 2, interpolation=cv2.INTER_AREA)
        detail = (portrait - cv2.GaussianBlur(portrait, (0, 0), 3)).ravel()
        look: Floats = detail / (np.linalg.norm(detail) + 1e-6)
        return look


def _halved(image: Pixels) -> Pixels:
    half = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(half, np.uint8)


def _following_region(points: Floats) -> Region:
    (left, top), (right, bottom) = points[:2].min(axis=1).tolist(), points[:2].max(axis=1).tolist()
    x, y, _ = (points[:, OUTER_EYE_CORNERS[1]] - points[:, OUTER_EYE_CORNERS[0]]).tolist()
    side = MARGIN * max(right - left, bottom - top)
    return Region((left + right) / 2, (top + bottom) / 2, side, math.atan2(y, x))


def _detected_region(points: Floats, side: float) -> Region:
    centre, one_eye, other_eye = points[:3]
    across = other_eye - one_eye
    return Region(centre[0], centre[1], MARGIN * side, math.atan2(across[1], across[0]))
