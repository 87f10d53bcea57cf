"""Glances at a recording that is still being made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pipeline.media.frames import Frame
from pipeline.media.live import Feed, LiveVideo, following
from pipeline.quality import Finding
from pipeline.tracking.sampling import thinned
from pipeline.types import Floats

GLANCE_EVERY_S = 0.1
MEASURE_EVERY_S = 0.5
NOTICED_FOR_S = 2.0
DARKEST = 0.2  # Of the brightest tenth of the picture.
LOWEST_FPS = 20

TOO_DARK = Finding("too_dark", "The picture is too dark. Turn on more light.")
SLOW_CAMERA = Finding(
    "low_frame_rate", "The camera gives too few frames. Add light, or close other programs."
)


@dataclass(frozen=True)
class Reading[M]:
    """All that has been measured up to a moment, and what was wrong just then."""

    time_s: float
    measurement: M
    usable: float
    """How much there is of what the protocol asks for: seconds, or strides."""
    advice: tuple[Finding, ...]


@dataclass(frozen=True)
class Glance[M]:
    """Glances come more often than readings, so several in a row share one."""

    time_s: float = 0.0
    reading: Reading[M] | None = None
    advice: tuple[Finding, ...] = ()
    outlines: Sequence[Floats] = ()
    """Lines through whoever is tracked, in shares of the picture's width and height."""
    dropping: bool = False
    """Whether frames are being passed over to keep up."""


class Follower[M](Protocol):
    def step(self, frame: Frame) -> None: ...

    def outlines(self) -> Sequence[Floats]:
        """In pixels."""

    def read(self, frame: Frame) -> Reading[M]:
        """Measure up to this frame, the last that was given, at a cost that does not grow."""


def watch_video[M](feed: Feed, follower: Follower[M]) -> Iterator[Glance[M]]:
    """The first glance is empty, and says that the networks are ready."""
    glance: Glance[M] = Glance()
    yield glance
    with following(feed, LiveVideo) as video:

        def glance_at(frame: Frame, reading: Reading[M] | None) -> Glance[M]:
            advice = (*_camera_advice(frame, video), *(reading.advice if reading else ()))
            outlines = [line / frame.size for line in follower.outlines()]
            dropping = frame.time_s - video.dropped_s < NOTICED_FOR_S
            return Glance(frame.time_s, reading, advice, outlines, dropping)

        frame = reading = None
        for frame in thinned(video.frames_in_time()):
            follower.step(frame)
            if frame.time_s >= (reading.time_s if reading else 0) + MEASURE_EVERY_S:
                reading = follower.read(frame)
            elif frame.time_s < glance.time_s + GLANCE_EVERY_S:
                continue
            yield (glance := glance_at(frame, reading))
        if frame:
            yield glance_at(frame, follower.read(frame))


def _camera_advice(frame: Frame, video: LiveVideo) -> Iterator[Finding]:
    if np.quantile(frame.thumbnail, 0.9) < DARKEST:
        yield TOO_DARK
    if video.frame_rate < LOWEST_FPS:
        yield SLOW_CAMERA
