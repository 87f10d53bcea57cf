"""Reading a recording while it is still being written."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from typing import IO

import numpy as np
from av.container import InputContainer
from av.packet import Packet
from av.stream import Stream

from pipeline.media.audio import Audio, as_floats
from pipeline.media.container import open_stream, read_packets
from pipeline.media.frames import Frame
from pipeline.media.video import Video
from pipeline.sound import Sound
from pipeline.types import Progress

POLL_S = 0.02
MAX_LAG_S = 1.0
# Trackers bridge a gap of a fifth of a second, and no more.
WIDEST_STEP_S = 0.15
RATE_OVER_FRAMES = 30
BLOCK_S = 0.05


@dataclass(frozen=True)
class Feed:
    """A file that grows until `ended()`. What is not analysed within `max_lag_s` is passed over."""

    path: Path
    ended: Callable[[], bool]
    max_lag_s: float = MAX_LAG_S


class _Arrivals:
    """A feed's packets, fetched by a thread so that it is known how far behind their reader is."""

    def __init__(self, feed: Feed, file: IO[bytes]) -> None:
        self.behind = 0.0
        """As a share of the feed's `max_lag_s`."""
        self._feed, self._file = feed, file
        self._fetcher = ThreadPoolExecutor(1)
        self._closed = False
        self._newest_s = 0.0

    def read(self, size: int) -> bytes:
        """Wait for more bytes. FFmpeg's own `follow` could only tell the end by a long silence."""
        while True:
            ended = self._closed or self._feed.ended()
            if (data := self._file.read(size)) or ended:
                return data
            time.sleep(POLL_S)

    def packets(self, container: InputContainer, stream: Stream) -> Iterator[Packet[Stream]]:
        waiting: SimpleQueue[Packet[Stream] | None] = SimpleQueue()

        def fetch() -> None:
            try:
                for packet in read_packets(container, stream):
                    self._newest_s = _time_s(packet)
                    waiting.put(packet)
            finally:
                waiting.put(None)

        fetching = self._fetcher.submit(fetch)
        while (packet := waiting.get()) is not None:
            self.behind = (self._newest_s - _time_s(packet)) / self._feed.max_lag_s
            yield packet
        fetching.result()

    def close(self) -> None:
        self._closed = True
        self._fetcher.shutdown()


class LiveVideo(Video):
    def __init__(self, path: Path, container: InputContainer, arrivals: _Arrivals) -> None:
        super().__init__(path, container)
        self.dropped_s = -np.inf
        """The time of the last frame that was passed over."""
        self._arrivals = arrivals
        self._times_s: deque[float] = deque(maxlen=RATE_OVER_FRAMES)

    @property
    def frame_rate(self) -> float:
        """The camera's of late, whatever was passed over. NaN at first."""
        known = len(self._times_s) == RATE_OVER_FRAMES
        return float(1 / np.median(np.diff(self._times_s))) if known else np.nan

    def packets(self, progress: Progress, *streams: Stream) -> Iterator[Packet[Stream]]:
        return self._arrivals.packets(self.container, self.stream)

    def frames_in_time(self) -> Iterator[Frame]:
        """Every frame while the reader keeps up, then ever fewer, evenly, and at last none."""
        taken_s = -np.inf
        for frame in self.frames():
            self._times_s.append(frame.time_s)
            behind = self._arrivals.behind
            if behind < 1 and frame.time_s - taken_s > WIDEST_STEP_S * (2 * behind - 1):
                taken_s = frame.time_s
                yield frame
            else:
                self.dropped_s = frame.time_s


class LiveAudio(Audio):
    def __init__(self, path: Path, container: InputContainer, arrivals: _Arrivals) -> None:
        super().__init__(path, container)
        self._arrivals = arrivals

    @property
    def is_behind(self) -> bool:
        return self._arrivals.behind > 0.5

    def packets(self, stream: Stream) -> Iterator[Packet[Stream]]:
        return self._arrivals.packets(self.container, stream)

    def blocks(self) -> Iterator[Sound]:
        """Of the channel that has been the loudest so far."""
        frames, loudness = self.frames(), np.zeros(1)
        if (first := next(frames, None)) is None:
            return
        for block in as_floats(chain([first], frames), first.rate, BLOCK_S):
            loudness = loudness + block.var(axis=1)
            yield Sound(block[loudness.argmax()], first.rate)


@contextmanager
def following[Reader](
    feed: Feed, reader: Callable[[Path, InputContainer, _Arrivals], Reader]
) -> Iterator[Reader]:
    """Open a feed as a `LiveVideo` or a `LiveAudio`, once its first moments have arrived."""
    with feed.path.open("rb", buffering=0) as file:
        arrivals = _Arrivals(feed, file)
        with open_stream(arrivals) as container, closing(arrivals):
            yield reader(feed.path, container, arrivals)


def _time_s(packet: Packet[Stream]) -> float:
    return float((packet.dts or packet.pts or 0) * (packet.time_base or 0))
