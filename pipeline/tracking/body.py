"""BlazePose, wired as in MediaPipe's own graphs."""

import math
from queue import SimpleQueue

import cv2
import numpy as np

from pipeline.media.frames import Frame
from pipeline.tracking.detection import Detection, Detector
from pipeline.tracking.network import Network
from pipeline.tracking.regions import Region
from pipeline.tracking.skeleton import ANKLES, HIPS, KNEES, LANDMARKS, SHOULDERS
from pipeline.tracking.target import Sighting
from pipeline.types import Floats

LANES = 2
MARGIN = 1.25
# The landmarks, the presence and the heat map. The outline would cost half as much again.
OUTPUTS = (0, 1, 3)
CENTRE, CROWN = LANDMARKS, LANDMARKS + 1  # Two further landmarks say where to look next.
HEAT_REACH = np.arange(-3, 4)
HEAT_ROWS, HEAT_COLUMNS = (steps.ravel() for steps in np.meshgrid(HEAT_REACH, HEAT_REACH))
LOOK_PIXELS = 64
LOOK_ALONG = np.linspace(0.2, 0.8, 8)[:, None, None]
# Colours as brightness and two hues. Brightness counts for less, since the light changes it.
TO_OPPONENTS = np.array([[1, 1, 1], [3, -3, 0], [1.5, 1.5, -3]]).T / (3 * 255)
LOOK_WAVES = np.random.default_rng(0).normal(0, 5, (3, 32)) * [[0.8], [1.5], [1.5]]


class Bodies:
    """The `Target` for whole bodies. Its points are x, y and visibility.

    `locate` may be called from `LANES` threads at once.
    """

    shape = (LANDMARKS, 3)
    min_likeness = 0.7

    def __init__(self) -> None:
        self._idle: SimpleQueue[Network] = SimpleQueue()
        for lane in range(LANES):
            self._idle.put(landmark_network(lane))
        detector = Network("pose_detection.tflite", black=-1)
        self._detector = Detector(detector, {8: 2, 16: 2, 32: 6}, 0, lambda p, _: _region(*p[1:3]))

    def detect(self, frame: Frame, view: Region) -> list[Detection]:
        return self._detector(frame, view)

    def locate(self, frame: Frame, region: Region) -> Sighting | None:
        network = self._idle.get()
        try:
            to_picture = region.to_picture(network.side)
            marks, presence, heat = network(frame.crop(to_picture, (network.side, network.side)))
            if presence.item() < 0.5:
                return None
            marks = marks.reshape(-1, 5)[: CROWN + 1]
            in_crop, visibility = _refined(marks[:, :2], heat, network.side), _sigmoid(marks[:, 3])
        finally:
            self._idle.put(network)
        points = in_crop @ to_picture[:2, :2].T + to_picture[:2, 2]
        seen = np.column_stack([points, visibility])[:LANDMARKS].astype(np.float32)
        return Sighting(seen, _region(points[CENTRE], points[CROWN]))

    def look(self, frame: Frame, sighting: Sighting) -> Floats:
        """The colours of the clothes on the trunk and the legs, as random Fourier features."""
        to_picture = sighting.region.to_picture(LOOK_PIXELS)
        crop = cv2.blur(frame.crop(to_picture, (LOOK_PIXELS, LOOK_PIXELS)), (2, 2))
        joints = sighting.points[[SHOULDERS, HIPS, KNEES, ANKLES], :2]
        joints[:2] = joints[:2].mean(axis=1, keepdims=True)
        spots = joints[:-1, None] + LOOK_ALONG * np.diff(joints, axis=0)[:, None]
        spots = (spots - to_picture[:2, 2]) @ np.linalg.inv(to_picture[:2, :2]).T
        x, y = (
            spots.reshape(3, -1, 2).round().astype(int).clip(0, LOOK_PIXELS - 1).transpose(2, 0, 1)
        )
        waves = np.exp(1j * (crop[y, x] @ TO_OPPONENTS @ LOOK_WAVES)).mean(axis=1)
        look: Floats = (waves * [[1.4], [1], [1]]).ravel().view(float)
        return look / np.linalg.norm(look)


def landmark_network(lane: int = 0) -> Network:
    return Network("pose_landmark_full.tflite", outputs=OUTPUTS, lane=lane)


def _region(centre: Floats, crown: Floats) -> Region:
    across, down = crown - centre
    side = 2 * MARGIN * math.hypot(across, down)
    return Region(float(centre[0]), float(centre[1]), side, math.atan2(across, -down))


def _refined(points: Floats, heat: Floats, side: int) -> Floats:
    """Move each landmark to the centre of the heat around it, where there is enough."""
    size = len(heat)
    cell = np.floor(points * size / side).astype(int)
    columns, rows = cell[:, :1] + HEAT_COLUMNS, cell[:, 1:] + HEAT_ROWS
    inside = (np.minimum(columns, rows) >= 0) & (np.maximum(columns, rows) < size)
    weights = inside * _sigmoid(heat[rows % size, columns % size, np.arange(len(points))[:, None]])
    centres = np.column_stack([(weights * along).sum(axis=1) for along in (columns, rows)])
    centres *= side / size / (weights.sum(axis=1, keepdims=True) + 1e-9)
    usable = (weights.max(axis=1) >= 0.5) & inside[:, len(HEAT_ROWS) // 2]
    return np.where(usable[:, None], centres, points)


def _sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)
