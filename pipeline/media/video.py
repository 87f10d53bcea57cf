"""A recording's frames, streamed in order on the player's clock."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Self

import av
from av import VideoFrame, VideoStream
from av.container import InputContainer
from av.packet import Packet
from av.stream import Disposition, Stream

from pipeline.errors import InputError
from pipeline.media import limits
from pipeline.media.clock import Clock
from pipeline.media.container import open_media, read_packets, unreadable
from pipeline.media.frames import Frame
from pipeline.media.orientation import Orientation
from pipeline.media.truncation import is_truncated
from pipeline.quality import Finding
from pipeline.types import Progress, ignore_progress

DEFAULT_FRAME_S = 1 / 30
MAX_LAST_FRAME_S = 1.0
# Threads only pay on large pictures. Their number is not the machine's, so that a damaged stream is
# patched up alike everywhere.
PIXELS_PER_THREAD, MAX_THREADS = 500_000, 4
BATCHES_AHEAD, BATCH_PIXELS, MAX_BATCH_FRAMES = 6, 8_000_000, 16


class Video:
    """An open video, to be read once. Time zero is its first frame, here and in the playback copy.

    `size`, `duration_s` and `findings()` cover what has been read so far.
    """

    def __init__(self, path: Path, container: InputContainer | None = None) -> None:
        self.path = path
        self.container = container or open_media(path)
        try:
            self.stream = self._picture_stream()
            limits.check_picture(self.stream.cctx.width, self.stream.cctx.height)
        except InputError:
            self.container.close()
            raise
        self._pixels = max(1, self.stream.cctx.width * self.stream.cctx.height)
        self.stream.cctx.options = {"max_pixels": str(2 * limits.MAX_PIXELS)}
        self.stream.cctx.thread_type = "AUTO"
        self.stream.cctx.thread_count = min(self._pixels // PIXELS_PER_THREAD + 1, MAX_THREADS)

        self.clock = Clock(float(self.stream.time_base or 0))
        self.size = (0, 0)
        self.duration_s = 0.0
        self._orientation = Orientation()
        self._last: Frame | None = None
        self._damaged = False
        self._reader = ThreadPoolExecutor(1)
        self._is_avi = self.container.format.name == "avi"
        # An edit list can end in the middle of the last frame. Other formats only estimate an end.
        end = (self.stream.start_time or 0) + (self.stream.duration or 0)
        self._edit_end_s = end * self.clock.tick_s if "mov" in self.container.format.name else 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._reader.shutdown(cancel_futures=True)
        self.container.close()

    def frames(self, progress: Progress = ignore_progress) -> Iterator[Frame]:
        """Every frame that a player would show. Times always increase."""
        for packet in self.packets(progress, self.stream):
            yield from self.decode(packet)
        yield from self.decode(None)
        if self._last is None:
            raise unreadable(self.path)

    def frames_ahead(self, progress: Progress = ignore_progress) -> Iterator[Frame]:
        """The frames for a tracker, decoded from now on by another thread that keeps ahead."""
        if self.stream.cctx.name == "h264":
            # Deblocking is a fifth of the decoding, and moves no landmark by much.
            self.stream.cctx.options |= {"skip_loop_filter": "all"}
        frames = self.frames(progress)
        count = min(BATCH_PIXELS // self._pixels + 1, MAX_BATCH_FRAMES)

        def order() -> Future[list[Frame]]:
            return self._reader.submit(list, islice(frames, count))

        def deliver(orders: deque[Future[list[Frame]]]) -> Iterator[Frame]:
            while batch := orders.popleft().result():
                orders.append(order())
                yield from batch

        return deliver(deque(order() for _ in range(BATCHES_AHEAD)))

    def packets(self, progress: Progress, *streams: Stream) -> Iterator[Packet[Stream]]:
        read_bytes, size_bytes = 0, self.path.stat().st_size
        for packet in read_packets(self.container, *streams):
            read_bytes = max(read_bytes, packet.pos or 0)
            progress(read_bytes / size_bytes)
            yield packet

    def decode(self, packet: Packet[Stream] | None) -> Iterator[Frame]:
        """The frames that a packet completes. None stands for the end of the stream."""
        try:
            decoded: Iterable[VideoFrame] = self.stream.decode(packet)
        except av.FFmpegError:
            # Before the first frame, this is only a recording that starts between key frames.
            self._damaged |= self._last is not None
            return
        for stored in decoded:
            self._damaged |= stored.is_corrupt
            if frame := self._place(stored):
                yield frame

    def findings(self) -> list[Finding]:
        if is_truncated(self.path):
            message = f"The file is truncated: it breaks off after {self.duration_s:.0f} s."
            return [Finding("truncated", f"{message} Copy it again from the camera.")]
        if self._damaged:
            return [Finding("damaged", "Some frames are damaged. Copy it again from the camera.")]
        return []

    def _picture_stream(self) -> VideoStream:
        streams = [
            stream
            for stream in self.container.streams.video
            if Disposition.attached_pic not in stream.disposition
        ]
        if not streams:
            if not self.container.streams.audio:
                raise unreadable(self.path)
            raise InputError("no_video", "The file has sound but no video.")
        if streams[0].cctx is None:
            raise InputError("unknown_codec", "The video is in a format that cannot be decoded.")
        return streams[0]

    def _place(self, stored: VideoFrame) -> Frame | None:
        """Put a frame on the clock, or drop it if its moment is already taken."""
        last = self._last
        # AVI stores no presentation times: frames are shown at the pace at which they are decoded.
        stamp, ticks = (stored.dts, 0) if self._is_avi else (stored.pts, stored.duration)
        time_s = self.clock.place(stamp, self.duration_s)
        if last is None:
            self._orientation = Orientation.of(stored)
            aspect = self.stream.sample_aspect_ratio or 1
            self.size = self._orientation.shown_size(round(stored.width * aspect), stored.height)
            limits.check_picture(*self.size)
            step_s = DEFAULT_FRAME_S
        elif time_s > last.time_s:
            step_s = time_s - last.time_s
        else:
            return None
        limits.check_duration(time_s)
        self.duration_s = time_s + min(ticks * self.clock.tick_s or step_s, MAX_LAST_FRAME_S)
        if time_s < (end_s := self._edit_end_s - (self.clock.origin_s or 0)):
            self.duration_s = min(self.duration_s, end_s)
        self._last = Frame(time_s, stored, self.size, self._orientation)
        return self._last


def check_video(path: Path) -> None:
    """Raise `InputError` unless the file is a video within the limits. Decodes one frame."""
    with Video(path) as video:
        video.stream.cctx.thread_count = 1
        next(video.frames())
