"""MediaPipe's single-shot detectors: from a view of the picture to regions that hold someone."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from pipeline.media.frames import Frame
from pipeline.tracking.network import Network
from pipeline.tracking.regions import Region
from pipeline.types import Floats


@dataclass(frozen=True)
class Detection:
    region: Region
    logit: float


class Detector:
    def __init__(
        self,
        network: Network,
        anchors_per_cell: dict[int, int],
        min_logit: float,
        region_of: Callable[[Floats, float], Region],
    ) -> None:
        """`anchors_per_cell` is keyed by each output grid's stride in pixels.

        `region_of` is given the box's centre followed by the key points, and its longer side.
        """
        self._network, self._min_logit, self._region_of = network, min_logit, region_of
        grids = []
        for stride, count in anchors_per_cell.items():
            centres = np.arange(stride / 2, network.side, stride)
            grid = np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2)
            grids.append(np.repeat(grid, count, axis=0))
        self._anchors = np.concatenate(grids)

    def __call__(self, frame: Frame, view: Region) -> list[Detection]:
        side = self._network.side
        to_picture = view.to_picture(side)
        boxes, logits = self._network(frame.crop(to_picture, (side, side), extend=False))
        detections = []
        for index in np.flatnonzero(logits > self._min_logit):
            centre, size, *key_points = boxes[index].reshape(-1, 2)
            points = np.array([centre, *key_points]) + self._anchors[index]
            points = points @ to_picture[:2, :2].T + to_picture[:2, 2]
            region = self._region_of(points, float(size.max()) * view.side / side)
            detections.append(Detection(region, float(logits[index, 0])))
        return strongest(detections)


def strongest(detections: Iterable[Detection]) -> list[Detection]:
    """One detection per person, the surest first."""
    kept: list[Detection] = []
    for detection in sorted(detections, key=lambda detection: -detection.logit):
        if not any(detection.region.coincides(other.region) for other in kept):
            kept.append(detection)
    return kept
