"""Tic videos that the pipeline was not tuned for, each beside its decode-plus-network limit."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import av
from av.video.frame import PictureType

from benchmarks.clips import FOLDER, repeat
from benchmarks.limit import limit_cpu_s
from benchmarks.processes import CORES, cost_of_analysis
from benchmarks.targets import Target
from benchmarks.tic_speed import SEGMENT_S, face_clip
from pipeline.media.encoding import H264_OPTIONS
from pipeline.media.playback import write_playback
from pipeline.tracking.network import Network

LOOP_S, LONGEST_FOR_LIMIT_S = 2, 120


@dataclass(frozen=True)
class Format:
    height: int
    duration_s: int
    mbit_s: float
    codec: Any = "libx264"
    pixels: str = "yuv420p"
    fps: int = 30
    options: dict[str, str] = field(default_factory=dict)
    face_share: float = 1


FORMATS = {
    "4K": Format(2160, 30, 45),
    "HEVC 10-bit": Format(
        1080, 60, 8, "libx265", "yuv420p10le", options={"x265-params": "log-level=0"}
    ),
    "60 fps": Format(1080, 60, 16, fps=60),
    "interlaced": Format(1080, 90, 12, options={"flags": "+ildct+ilme"}),
    "face mostly absent": Format(720, 150, 4, face_share=0.2),
    "an hour": Format(360, 3600, 0.8),
}


def run() -> Iterator[Target]:
    network = Network("face_landmark.tflite")
    for name, form in FORMATS.items():
        ours = cost_of_analysis(_clip(name, form, form.duration_s), "tics")
        part_s = min(form.duration_s, LONGEST_FOR_LIMIT_S)
        limit_s = limit_cpu_s(_clip(name, form, part_s), network) * form.duration_s / part_s
        print(f"  {name:20} {ours}, limit {limit_s / CORES:.2f} s wall")
        yield Target(
            f"{name}, wall time over the limit", ours.wall_s * CORES / limit_s, at_most=1.2
        )

    for name in ("HEVC 10-bit", "interlaced"):
        recording = _clip(name, FORMATS[name], 10)
        with TemporaryDirectory() as scratch:
            start = time.perf_counter()
            write_playback(recording, Path(scratch))
            middle = time.perf_counter()
            _bare_transcode(recording, Path(scratch, "bare.mp4"))
        ratio = (middle - start) / (time.perf_counter() - middle)
        yield Target(f"{name}, the playback copy's time over bare PyAV's", ratio, at_most=1.2)


def _clip(name: str, form: Format, duration_s: int) -> Path:
    """The usual clip's opening, there and back. Without a face, it is the clip's top corner."""
    once, path = (
        FOLDER / f"synthetic-{name}-{length}.mp4" for length in ("once", f"{duration_s}s")
    )
    if not once.exists():
        with av.open(face_clip(1080, SEGMENT_S)) as source:
            there = [
                frame.to_ndarray(format="rgb24")
                for frame in islice(source.decode(video=0), 15 * LOOP_S)
            ]
        pictures = [picture for picture in there + there[::-1] for _ in range(form.fps // 30)]
        pictures += [each[:270, :480].copy() for each in pictures] * round(1 / form.face_share - 1)
        with av.open(once, "w") as output:
            options = {"preset": "fast", "b": f"{form.mbit_s}M"} | form.options
            stream = output.add_stream(form.codec, form.fps, options)
            stream.cctx.height, stream.cctx.width, stream.cctx.pix_fmt = (
                form.height,
                form.height * 16 // 9,
                form.pixels,
            )
            for picture in pictures:
                output.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
            output.mux(stream.encode(None))
    if not path.exists():
        repeat(once, path, duration_s)
    return path


def _bare_transcode(recording: Path, target: Path) -> None:
    """The same encoder settings, with no deinterlacing and no care for colours or clocks."""
    with av.open(recording) as source, av.open(target, "w") as output:
        video = source.streams.video[0]
        video.cctx.thread_type = "AUTO"
        stream = output.add_stream("libx264", Fraction(30), H264_OPTIONS)
        stream.cctx.width, stream.cctx.height, stream.cctx.thread_type = (
            video.cctx.width,
            video.cctx.height,
            "FRAME",
        )
        for frame in source.decode(video):
            frame.pict_type = PictureType.NONE
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
