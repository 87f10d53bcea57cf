"""Whether the mouth and the eyes can be seen at all.

The mesh draws a whole face over a mask or dark glasses, and it would pass for a still one. But lips
and lids each show as a dark line between lighter skin, and a cover has none.
"""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np
from cv2.typing import MatLike

from pipeline.quality import Finding
from pipeline.tracking.target import Sighting

# The landmarks that each lies between, and its window in the pixels of a glimpse.
MOUTH = [13, 14], (13, 13)
EYES = ([159, 145], (7, 9)), ([386, 374], (7, 9))
MIDDLE = np.s_[24:-24, 24:-24]  # Of a glimpse: the face without what is behind it.
# As a share of the face's brightness. In clear clips of real faces, a line is 0.12 deep or more.
FAINTEST_LINE = 0.06

COVERED = Finding(
    "face_covered",
    "The mouth or the eyes cannot be seen clearly. Take off any mask or dark glasses.",
)


def line_depths(sightings: Iterable[Sighting | None]) -> Iterator[tuple[float, float]]:
    """How clearly the mouth shows in each, and the clearer eye."""
    for sighting in filter(None, sightings):
        assert sighting.glimpse
        pixels, to_picture = sighting.glimpse
        points = (sighting.points[:, :2] - to_picture[:2, 2]) @ np.linalg.inv(to_picture[:2, :2]).T
        windows = (
            cv2.getRectSubPix(pixels, size, points[between].mean(axis=0).tolist())
            for between, size in (MOUTH, *EYES)
        )
        brightness = np.quantile(pixels[MIDDLE], 0.75) + 1
        mouth, *eyes = (_deepest_dip(window) / brightness for window in windows)
        yield mouth, max(eyes)


def cover_findings(depths: Sequence[tuple[float, float]]) -> list[Finding]:
    return [COVERED] if depths and np.median(depths, axis=0).min() < FAINTEST_LINE else []


def _deepest_dip(window: MatLike) -> float:
    rows = window.mean(axis=1)
    above, below = np.maximum.accumulate(rows), np.maximum.accumulate(rows[::-1])[::-1]
    return float((np.minimum(above, below) - rows).max())
