"""BlazeFace and Face Mesh, wired as in MediaPipe's own graphs."""

import math
from functools import cached_property

import cv2
import numpy as np

from pipeline.media.frames import Frame
from pipeline.tracking.detection import Detection, Detector
from pipeline.tracking.network import Network
from pipeline.tracking.regions import Region
from pipeline.tracking.tracker import Glimpse, Sighting
from pipeline.types import Floats

LANDMARKS = 468
OUTER_EYE_CORNERS = [33, 263]
MARGIN = 1.5
LOOK_PIXELS = 24
FROM_HALF_SIZE = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]])


class Faces:
    """The tracker's `Target` for faces."""

    shape = (LANDMARKS, 3)
    min_likeness = 0.6

    def __init__(self) -> None:
        self._mesh = Network("face_landmark.tflite")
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
        side = self._mesh.side
        to_picture = region.to_picture(side)
        crop = frame.crop(to_picture, (side, side))
        mesh, presence = self._mesh(crop)
        if presence.item() < 0:
            return None
        grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
        half = cv2.resize(grey, (side // 2,) * 2, interpolation=cv2.INTER_AREA)
        glimpse = Glimpse(np.asarray(half, np.uint8), to_picture @ FROM_HALF_SIZE)

        shift = to_picture[:, 2:].copy()
        shift[2], to_picture[:, 2] = 0, (0, 0, region.side / side)  # Depth scales as x and y do.
        points = to_picture @ mesh.reshape(LANDMARKS, 3).T + shift

        (left, top), (right, bottom) = points[:2].min(axis=1), points[:2].max(axis=1)
        across = points[:, OUTER_EYE_CORNERS[1]] - points[:, OUTER_EYE_CORNERS[0]]
        following = Region(
            (left + right) / 2,
            (top + bottom) / 2,
            MARGIN * max(right - left, bottom - top),
            math.atan2(across[1], across[0]),
        )
        return Sighting(points.T, following, glimpse)

    def look(self, frame: Frame, sighting: Sighting) -> Floats:
        """A small portrait, blind to brightness, contrast and slow shading."""
        fine = 4 * LOOK_PIXELS
        crop = frame.crop(sighting.region.to_picture(fine), (fine, fine)).astype(np.float32)
        portrait = cv2.resize(crop, (LOOK_PIXELS,) * 2, interpolation=cv2.INTER_AREA)
        detail = (portrait - cv2.GaussianBlur(portrait, (0, 0), 3)).ravel()
        look: Floats = detail / (np.linalg.norm(detail) + 1e-6)
        return look


def _detected_region(points: Floats, side: float) -> Region:
    centre, one_eye, other_eye = points[:3]
    across = other_eye - one_eye
    return Region(centre[0], centre[1], MARGIN * side, math.atan2(across[1], across[0]))
