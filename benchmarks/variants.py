"""The same recording, as another camera or another program would have saved it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

from pipeline.media.video import Video
from pipeline.types import Pixels


@dataclass(frozen=True)
class Variant:
    edit: Callable[[Pixels], Pixels] = np.asarray
    fps: int = 30
    crf: int = 20
    tag_degrees: int = 0

    def write(self, source: Path, target: Path) -> Path:
        with av.open(target, "w") as output:
            stream = output.add_stream(
                "libx264", self.fps, {"preset": "veryfast", "crf": str(self.crf)}
            )
            stream.set_display_rotation(self.tag_degrees)
            for number, picture in enumerate(map(self.edit, pictures_at(source, self.fps))):
                if number == 0:
                    stream.cctx.height, stream.cctx.width = picture.shape[:2]
                output.mux(stream.encode(av.VideoFrame.from_ndarray(picture.copy(), "rgb24")))
            output.mux(stream.encode(None))
        return target


def pictures_at(source: Path, fps: int) -> Iterator[Pixels]:
    """Frames are dropped or repeated to reach the rate."""
    number = 0
    with Video(source) as video:
        for frame in video.frames():
            picture = frame.crop(np.eye(3), frame.size)
            while (number + 0.5) / fps < video.duration_s:
                yield picture
                number += 1


def _halved(picture: Pixels) -> Pixels:
    size = (picture.shape[1] // 4 * 2, picture.shape[0] // 4 * 2)
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


VARIANTS = {
    "half size": Variant(_halved),
    "25 fps": Variant(fps=25),
    "60 fps": Variant(fps=60),
    "mirrored": Variant(np.fliplr),
    "rotated by tag": Variant(np.rot90, tag_degrees=-90),
    "recompressed": Variant(crf=32),
}
