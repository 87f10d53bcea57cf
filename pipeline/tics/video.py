"""From a video file to a stored tic measurement."""

from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from pipeline import archive
from pipeline.media.video import Video
from pipeline.tics.cover import cover_findings, line_depths
from pipeline.tics.markers import markers_of
from pipeline.tics.measurement import TicMeasurement
from pipeline.tics.overlay import UPRIGHT_SEARCH_S
from pipeline.tics.skin import skin_flow
from pipeline.tracking.face import Faces
from pipeline.tracking.roster import Person
from pipeline.tracking.track import Track, add_landmarks
from pipeline.tracking.tracker import Step, Tracker, track_of
from pipeline.types import Progress, ignore_progress

COVER_CHECK_EVERY = 32  # frames


def measure(recording: Path, target: Path, progress: Progress = ignore_progress) -> TicMeasurement:
    return _measure(recording, target, progress, (), 0)


def measure_person(
    recording: Path, earlier: archive.File, person: int, target: Path, progress: Progress
) -> TicMeasurement:
    """Decode the recording again, and follow one of the people of an earlier measurement."""
    people = archive.load(earlier, TicMeasurement).people
    return _measure(recording, target, progress, people, person)


def _measure(
    recording: Path, target: Path, progress: Progress, people: tuple[Person, ...], person: int
) -> TicMeasurement:
    """Landmarks go to the file as they come. Only the markers, a twentieth of them, are held."""
    markers, flow, depths = [], [], list[tuple[float, float]]()
    with Video(recording) as video, ZipFile(target, "w") as file:
        frames, faces = video.frames_ahead(progress), Faces()
        tracker = Tracker(faces)
        if person:
            with Video(recording) as preview:
                # It reports progress too, or the wait for a latecomer would pass for a stall.
                tracker.introduce(people[person], preview.frames_ahead(progress))
        before: list[Step] = []
        for number, steps in enumerate(tracker.follow(frames)):
            piece = track_of(steps, faces)
            add_landmarks(file, piece, number)
            markers.append(replace(piece, points=markers_of(piece.points)))
            flow.append(skin_flow([*before, *steps], video.size)[len(before) :])
            depths += line_depths(step.sighting for step in steps[::COVER_CHECK_EVERY])
            before = steps[-1:]
        measurement = TicMeasurement.of(
            Track.join(markers),
            np.concatenate(flow),
            video.duration_s,
            video.size,
            [*video.findings(), *cover_findings(depths)],
        )
        measurement = replace(measurement, people=people or tracker.roster.people, person=person)
        archive.add(file, measurement)
    return measurement


def turns_to_upright(recording: Path) -> int:
    """The quarter turns anticlockwise that stand up a face which was filmed on its side."""
    with Video(recording) as video:
        opening = takewhile(lambda frame: frame.time_s < UPRIGHT_SEARCH_S, video.frames())
        steps = map(Tracker(Faces()).step, opening)
        return next((step.sighting.region.turns for step in steps if step.sighting), 0)
