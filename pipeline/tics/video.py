"""From a video file to a stored tic measurement."""

from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from zipfile import ZipFile

from pipeline import archive
from pipeline.media.video import Video
from pipeline.tics.markers import markers_of
from pipeline.tics.measurement import TicMeasurement
from pipeline.tracking.face import Faces
from pipeline.tracking.track import Track, add_landmarks
from pipeline.tracking.tracker import Tracker, follow
from pipeline.types import Progress, ignore_progress

UPRIGHT_SEARCH_S = 10


def measure(recording: Path, target: Path, progress: Progress = ignore_progress) -> TicMeasurement:
    """Landmarks go to the file as they come. Only the markers, a twentieth of them, are held."""
    pieces = []
    with Video(recording) as video, ZipFile(target, "w") as file:
        for number, piece in enumerate(follow(video.frames(progress), Faces())):
            add_landmarks(file, piece, number)
            pieces.append(replace(piece, points=markers_of(piece.points)))
        measurement = TicMeasurement.of(
            Track.join(pieces), video.duration_s, video.size, video.findings()
        )
        archive.add(file, measurement)
    return measurement


def turns_to_upright(recording: Path) -> int:
    """The quarter turns anticlockwise that stand up a face which was filmed on its side."""
    with Video(recording) as video:
        opening = takewhile(lambda frame: frame.time_s < UPRIGHT_SEARCH_S, video.frames())
        steps = map(Tracker(Faces()).step, opening)
        return next((step.sighting.region.turns for step in steps if step.sighting), 0)
