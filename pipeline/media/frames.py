"""A decoded frame, from which crops are sampled without converting the whole picture.

Positions are in the pixels of the picture as a player shows it: upright, with square pixels, and
with the centre of the first pixel at (0, 0). Rotation, aspect and interlacing cost nothing, since
they only change the affine map from there to the stored planes.
"""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

import cv2
import numpy as np
from av import VideoFormat, VideoFrame
from av.video.reformatter import ColorRange, ColorTrc
from cv2.typing import MatLike

from pipeline.media.orientation import Orientation
from pipeline.types import Floats, Pixels

# Crops are too small to gain from OpenCV's threads, which would only compete with the decoder's.
cv2.setNumThreads(0)

AS_STORED = Orientation()
THUMBNAIL_CELLS = 24

# The weights of red and blue in luma, by FFmpeg's number for the colour space (ITU-T H.273).
BT601_WEIGHTS = (0.299, 0.114)
LUMA_WEIGHTS = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}


@dataclass(frozen=True)
class Frame:
    time_s: float
    stored: VideoFrame
    size: tuple[int, int]
    orientation: Orientation = AS_STORED

    def crop(self, to_picture: Floats, size: tuple[int, int], *, extend: bool = True) -> Pixels:
        """Sample an RGB image whose pixel (x, y) lies at `to_picture @ (x, y, 1)`, a 3 x 3 map.

        Past the picture's edge, its last pixels are extended, or else it is black.
        """
        return Crop(self, to_picture, size, extend).rgb()

    @cached_property
    def thumbnail(self) -> Floats:
        """Brightness from 0 to 1 on a coarse grid, as stored, for comparing frames."""
        planes, layout = self.planes
        grid = cv2.resize(planes[0], (2 * THUMBNAIL_CELLS,) * 2, interpolation=cv2.INTER_NEAREST)
        cells = cv2.resize(grid, (THUMBNAIL_CELLS,) * 2, interpolation=cv2.INTER_AREA)
        return cells.astype(np.float32) / np.float32(2**layout.bits)

    @cached_property
    def planes(self) -> tuple[list[MatLike], _Layout]:
        stored = self.stored
        if not _is_planar_yuv(stored.format.name):
            stored = stored.reformat(format="yuv444p", dst_colorspace="ITU601", threads=1)
        layout = _layout(
            stored.format.name,
            (stored.width, stored.height),
            self.size,
            self.orientation,
            (stored.colorspace, stored.color_range, stored.color_trc),
            stored.interlaced_frame,
        )
        return [_rows(plane, layout) for plane in stored.planes[:3]], layout


class Crop:
    """A crop whose colour is only sampled if it is asked for."""

    def __init__(
        self, frame: Frame, to_picture: Floats, size: tuple[int, int], extend: bool = True
    ) -> None:
        self._planes, self._layout = frame.planes
        self._to_picture, self._size = to_picture, size
        self._border = cv2.BORDER_REPLICATE if extend else cv2.BORDER_CONSTANT
        self._luma = self._sample(0)

    def grey(self) -> Pixels:
        return _eight_bit(self._luma, 2 ** (8 - self._layout.bits))

    def rgb(self) -> Pixels:
        yuv = cv2.merge([self._luma, self._sample(1), self._sample(2)])
        rgb = _eight_bit(cv2.transform(yuv, self._layout.to_rgb))
        return _eight_bit(cv2.LUT(rgb, _pq_to_sdr())) if self._layout.pq else rgb

    def _sample(self, plane: int) -> MatLike:
        return cv2.warpAffine(
            self._planes[plane],
            self._layout.to_planes[plane] @ self._to_picture,
            self._size,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=self._border,
            borderValue=(self._layout.black[plane],),
        )


def _rows(plane: Any, layout: _Layout) -> MatLike:
    """A view of a decoder's plane, without the padding at the end of each row."""
    values: MatLike = np.frombuffer(plane, np.uint8 if layout.bits == 8 else np.uint16)
    return values.reshape(plane.height, -1)[:: layout.row_step, : plane.width]


def _eight_bit(image: MatLike, gain: float = 1) -> Pixels:
    scaled = image if image.dtype == np.uint8 else cv2.convertScaleAbs(image, alpha=gain)
    return np.asarray(scaled, np.uint8)


@dataclass(frozen=True)
class _Layout:
    """How to read the planes of all frames that are stored alike."""

    bits: int
    row_step: int
    to_planes: tuple[Floats, ...]
    black: tuple[float, ...]
    to_rgb: Floats
    pq: bool


@cache
def _is_planar_yuv(name: str) -> bool:
    return name.startswith("yuv") and not name.endswith("be")


@lru_cache(maxsize=16)
def _layout(
    format_name: str,
    stored_size: tuple[int, int],
    shown_size: tuple[int, int],
    orientation: Orientation,
    colour: tuple[int, int, int],
    interlaced: bool,
) -> _Layout:
    components = VideoFormat(format_name, *stored_size).components[:3]
    # An interlaced frame holds two moments, so only its top field is read.
    row_step = 2 if interlaced else 1

    shown = np.array(shown_size)
    to_planes = []
    for component in components:
        plane = np.array([component.width, component.height])
        linear = plane[:, None] * orientation.matrix.T / shown
        shift = (plane - 1) / 2 - linear @ ((shown - 1) / 2)
        to_planes.append(np.column_stack([linear, shift]) / [[1], [row_step]])

    space, value_range, transfer = colour
    bits = components[0].bits
    full_range = value_range == ColorRange.JPEG or format_name.startswith("yuvj")
    black = np.array([0 if full_range else 16, 128, 128]) * 2.0 ** (bits - 8)
    span = np.array([255, 255, 255] if full_range else [219, 224, 224]) * 2.0 ** (bits - 8)
    red, blue = LUMA_WEIGHTS.get(space, BT601_WEIGHTS)
    luma = np.array([red, 1 - red - blue, blue])
    from_rgb = np.array(
        [luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)]
    )
    gain = 255 * np.linalg.inv(from_rgb) / span
    to_rgb = np.column_stack([gain, -gain @ black]).astype(np.float32)
    pq = transfer == ColorTrc.SMPTE2084
    return _Layout(bits, row_step, tuple(to_planes), tuple(black.tolist()), to_rgb, pq)


@cache
def _pq_to_sdr() -> Pixels:
    """A tone curve for HDR10 (SMPTE ST 2084). HLG, the other HDR, is made to pass for SDR."""
    root = np.linspace(0, 1, 256) ** (1 / 78.84375)
    nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** 6.27739
    reference_white_nits = 203  # ITU-R BT.2408
    light = nits / (nits + reference_white_nits)
    return np.asarray(np.round(255 * light ** (1 / 2.2)), np.uint8)
