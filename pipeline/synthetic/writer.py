"""Rendered pictures to a video file."""

from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path

import av
import cv2

from pipeline.types import Pixels

QUICK = {"preset": "superfast", "crf": "23"}


def write_video(
    path: Path, pictures: Iterable[Pixels], fps: int, encoding: Mapping[str, str] = QUICK
) -> None:
    """Write RGB pictures of even size as H.264, captioned so that nobody takes them for real."""
    pictures = iter(pictures)
    first = next(pictures)
    height, width = first.shape[:2]
    with av.open(path, "w", container_options={"movflags": "+faststart"}) as output:
        options = {"g": str(2 * fps), **encoding}
        stream = output.add_stream("libx264", fps, options, width=width, height=height)
        stream.cctx.thread_count = 1  # x264's output depends on its threads.
        for picture in chain([first], pictures):
            planes = cv2.cvtColor(_captioned(picture), cv2.COLOR_RGB2YUV_I420)
            frame = av.VideoFrame.from_ndarray(planes.astype("uint8", copy=False), "yuv420p")
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))


def _captioned(picture: Pixels) -> Pixels:
    picture = picture.copy()
    scale = len(picture) / 720
    (width, height), _ = cv2.getTextSize("SYNTHETIC", cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    margin = height // 2
    picture[: height + 2 * margin, : width + 2 * margin] = 0
    origin, white = (margin, margin + height), (255, 255, 255)
    cv2.putText(
        picture, "SYNTHETIC", origin, cv2.FONT_HERSHEY_SIMPLEX, scale, white, 1, cv2.LINE_AA
    )
    return picture
