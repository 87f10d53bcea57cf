"""Recording from a camera or a microphone into a file that can be read as it grows."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path
from threading import Event, Thread
from typing import Any

import av
from av import AudioFrame, VideoFrame
from av.container import InputContainer, OutputContainer

from pipeline.errors import InputError
from pipeline.media import limits
from pipeline.media.container import open_media, open_stream, read_packets
from pipeline.media.live import Feed

CAMERA_MODE = {"video_size": "1280x720", "framerate": "30"}
# Each block is written at once, and nothing is left to the end, so a crash keeps the recording.
STREAMING = {"live": "1", "flush_packets": "1", "cluster_time_limit": "100"}
ENCODING = {"preset": "ultrafast", "tune": "zerolatency", "crf": "18", "g": "60"}
MILLISECOND = Fraction(1, 1000)
STOP_WITHIN_S = 3


@contextmanager
def capturing(source: str, target: Path, *, picture: bool) -> Iterator[Feed]:
    """Record Matroska for as long as the block lasts, or the source does.

    The source is a device, a named pipe, or a file, which is played at its own pace.
    """
    container = _open(source, picture)
    streams = container.streams.video if picture else container.streams.audio
    if not streams or streams[0].cctx is None:
        container.close()
        raise InputError("no_signal", f"The source has no {'picture' if picture else 'sound'}.")
    stopping, failures = Event(), list[Exception]()

    def record() -> None:
        try:
            with container, av.open(target, "w", "matroska", container_options=STREAMING) as output:
                _encode(_in_real_time(container, streams[0], stopping), output)
        except (av.FFmpegError, OSError, InputError) as error:
            failures.append(error)

    target.touch()
    recorder = Thread(target=record, daemon=True)  # A stalled source must not hold up Ctrl-C.
    recorder.start()
    try:
        yield Feed(target, ended=lambda: not recorder.is_alive())
    finally:
        stopping.set()
        recorder.join(STOP_WITHIN_S)
        if failures:
            raise InputError("capture_failed", f"The recording broke off: {failures[0]}")


def _open(source: str, picture: bool) -> InputContainer:
    path = Path(source)
    if path.is_file():
        return open_media(path)
    if path.is_fifo():
        return open_stream(f"file:{path.absolute()}")
    if sys.platform == "darwin":
        name, driver = f"{source}:none" if picture else f"none:{source}", "avfoundation"
        modes = [CAMERA_MODE if picture else {}]
    elif picture:  # Most webcams reach 30 frames a second at this size only as JPEG.
        name, driver, modes = source, "v4l2", [CAMERA_MODE | {"input_format": "mjpeg"}, CAMERA_MODE]
    else:
        name, driver, modes = source, "alsa", [{}]
    for mode in modes:
        try:
            return av.open(name, "r", driver, container_options=mode)
        except av.FFmpegError as error:
            cause = error.strerror
    device = "camera" if picture else "microphone"
    raise InputError("no_device", f"The {device} cannot be opened: {cause}.")


def _in_real_time(
    container: InputContainer, stream: Any, stopping: Event
) -> Iterator[tuple[float, VideoFrame | AudioFrame]]:
    """Each frame with its time from the first, and no sooner than that."""
    origin_s, began, time_s = None, 0.0, -1.0
    with suppress(OSError):  # A camera that is unplugged ends its recording.
        for packet in chain(read_packets(container, stream), [None]):
            try:
                frames = stream.decode(packet)
            except av.FFmpegError:  # A webcam's first JPEGs are often broken.
                continue
            for frame in (each for each in frames if each.time is not None):
                if origin_s is None:
                    origin_s, began = frame.time, time.monotonic()
                if frame.time - origin_s < time_s + MILLISECOND:
                    continue
                time_s = frame.time - origin_s
                if stopping.wait(began + time_s - time.monotonic()):
                    return
                yield time_s, frame


def _encode(
    frames: Iterator[tuple[float, VideoFrame | AudioFrame]], output: OutputContainer
) -> None:
    stream: Any = None
    for time_s, frame in frames:
        stream = stream or _add_stream(output, frame)
        if isinstance(frame, VideoFrame):
            frame.pts, frame.time_base = round(time_s / MILLISECOND), MILLISECOND
            frame.pict_type = av.video.frame.PictureType.NONE  # Or every JPEG is a key frame.
        else:
            frame.pts = None
        output.mux(stream.encode(frame))
    if stream:
        output.mux(stream.encode(None))


def _add_stream(output: OutputContainer, first: VideoFrame | AudioFrame) -> Any:
    if isinstance(first, AudioFrame):
        return output.add_stream("pcm_s16le", first.rate, layout=first.layout.name)
    limits.check_picture(first.width, first.height)
    width, height = first.width // 2 * 2, first.height // 2 * 2
    return output.add_stream(
        "libx264", 30, ENCODING, width=width, height=height, time_base=MILLISECOND
    )
