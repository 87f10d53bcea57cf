"""A tic measurement that builds up while the face is being filmed."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace

import numpy as np

from pipeline.live import Glance, Reading, watch_video
from pipeline.media.frames import Frame
from pipeline.media.live import Feed
from pipeline.quality import Finding
from pipeline.tics.cover import MIDDLE, cover_findings, line_depths
from pipeline.tics.features import FEATURES
from pipeline.tics.markers import SKIN, markers_of
from pipeline.tics.measurement import CONTEXT_S, TicMeasurement
from pipeline.tics.overlay import OUTLINES
from pipeline.tics.skin import skin_flow
from pipeline.tracking.face import Faces
from pipeline.tracking.track import Track
from pipeline.tracking.tracker import Step, Tracker, track_of
from pipeline.types import Floats

# A second's features settle once `CONTEXT_S` have followed it. Until then it is measured anew.
WINDOW_S = 2 * CONTEXT_S + 1
ADVICE_S = 3
DARKEST_FACE = 45  # Of 255.

NO_FACE = Finding("no_face", "No face is in view. Point the camera at the face, from the front.")
DARK_FACE = Finding("dark_face", "The face is in shadow. Light it from the front, not from behind.")
# The findings that can be mended on the spot, in words for someone who is in the room.
ADVICE = {
    "small_face": "The face is too small. Move the camera closer.",
    "turned_away": "The face is turned away. Film it from the front.",
    "face_cut_off": "The brows or the mouth are out of the picture. Move the camera back.",
    "second_face": "A second person is in view. Film the participant alone.",
    "talking": "The lips move as in speech. Ask the participant not to talk.",
}


def watch(feed: Feed) -> Iterator[Glance[TicMeasurement]]:
    return watch_video(feed, _FaceFollower())


class _FaceFollower:
    def __init__(self) -> None:
        self._faces = Faces()
        self._tracker = Tracker(self._faces)
        self._steps: list[Step] = []
        self._before: list[Step] = []
        self._markers: list[Track] = []
        self._flow_px: Floats = np.empty((0, len(SKIN), 2), np.float32)
        self._features: Floats = np.empty((0, len(FEATURES)), np.float32)

    def step(self, frame: Frame) -> None:
        self._latest = self._tracker.step(frame)
        self._steps.append(self._latest)

    def outlines(self) -> Sequence[Floats]:
        face = self._latest.sighting
        return [face.points[outline, :2] for outline in OUTLINES] if face else []

    def read(self, frame: Frame) -> Reading[TicMeasurement]:
        now = int(frame.time_s)
        self._take_steps(frame.size, since_s=now - WINDOW_S)
        if now > len(self._features):
            start = max(now - WINDOW_S, 0)
            settled = min(start + CONTEXT_S if start else 0, len(self._features))
            unseen = np.full((max(start - settled, 0), len(FEATURES)), np.nan, np.float32)
            fresh = self._measure(start, frame).features[max(settled - start, 0) : now - start]
            self._features = np.concatenate([self._features[:settled], unseen, fresh])
        recent = self._measure(max(now - ADVICE_S, 0), frame)
        so_far = replace(recent, duration_s=frame.time_s, features=self._features, quality=())
        return Reading(frame.time_s, so_far, int(so_far.tracked.sum()), (*self._advice(recent),))

    def _take_steps(self, size: tuple[int, int], since_s: float) -> None:
        if not self._steps:
            return
        piece = track_of(self._steps, self._faces)
        markers = Track.join([*self._markers, replace(piece, points=markers_of(piece.points))])
        flow_px = skin_flow([*self._before, *self._steps], size)[len(self._before) :]
        self._markers = [kept := _since(markers, since_s)]
        self._flow_px = np.concatenate([self._flow_px, flow_px])[-len(kept.time_s) :]
        self._before, self._steps = self._steps[-1:], []

    def _measure(self, start_s: int, frame: Frame) -> TicMeasurement:
        """As if the recording began then."""
        track = _since(self._markers[0], start_s)
        return TicMeasurement.of(
            replace(track, time_s=track.time_s - start_s),
            self._flow_px[-len(track.time_s) :],
            frame.time_s - start_s,
            frame.size,
        )

    def _advice(self, recent: TicMeasurement) -> Iterator[Finding]:
        if not (face := self._latest.sighting):
            yield NO_FACE
        elif face.glimpse and np.quantile(face.glimpse.pixels[MIDDLE], 0.9) < DARKEST_FACE:
            yield DARK_FACE
        else:
            yield from cover_findings([*line_depths([face])])
        yield from (Finding(f.code, ADVICE[f.code]) for f in recent.quality if f.code in ADVICE)


def _since(track: Track, start_s: float) -> Track:
    first = np.searchsorted(track.time_s, start_s)
    return Track(*(getattr(track, field.name)[first:] for field in fields(track)))
