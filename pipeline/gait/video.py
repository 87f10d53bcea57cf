"""From a video file to a gait measurement."""

from itertools import groupby, islice, takewhile
from pathlib import Path

import numpy as np

from pipeline.gait.findings import rate_findings
from pipeline.gait.measurement import GaitMeasurement
from pipeline.gait.passes import FRONTAL_SHOULDERS
from pipeline.media.frames import Frame
from pipeline.media.orientation import Orientation
from pipeline.media.video import Video
from pipeline.tracking.body import LANES, Bodies
from pipeline.tracking.crowd import Trail, follow_everyone, upright_turns
from pipeline.tracking.rate import picture_rate
from pipeline.tracking.sampling import Changes, thinned
from pipeline.tracking.search import Search
from pipeline.tracking.skeleton import ANKLES, SHOULDERS, BodyTrack, leg_length
from pipeline.types import Floats, Progress, ignore_progress

UPRIGHT_SEARCH_S = 60
UPRIGHT_VOTES = 7
LEAST_PARTING = 0.2  # In leg lengths.


def measure_video(recording: Path, progress: Progress = ignore_progress) -> GaitMeasurement:
    changes, change_at = Changes(), {}

    def noted(frame: Frame) -> Frame:
        change_at[frame.time_s], _ = changes.compare(frame)
        return frame

    with Video(recording) as video:
        frames = map(noted, thinned(video.frames_ahead(progress)))
        people = follow_everyone(frames, Bodies(), strides_past, LANES)
    rate = picture_rate(*np.array(list(change_at.items())).T)
    quality = [*video.findings(), *rate_findings(rate)]
    return GaitMeasurement.of(*stood_up(people, video.size), video.duration_s, quality)


def stood_up(
    people: list[list[Trail]], filmed_size: tuple[int, int]
) -> tuple[list[BodyTrack], tuple[int, int]]:
    """Each person's track in the upright picture, and that picture's size."""
    upright = Orientation(upright_turns(r for trails in people for t in trails for r in t.regions))
    size = upright.shown_size(*filmed_size)
    tracks = []
    for trails in people:
        seen = np.concatenate([trail.points for trail in trails])
        from_centre = seen[..., :2] - (np.array(filmed_size) - 1) / 2
        points = from_centre @ upright.matrix.T + (np.array(size) - 1) / 2
        time_s = np.concatenate([trail.time_s for trail in trails])
        tracks.append(BodyTrack(time_s, points.astype(np.float32), seen[..., 2].astype(np.float16)))
    return tracks, size


def turns_to_upright(recording: Path) -> int:
    """The quarter turns anticlockwise that stand up a walker who was filmed on their side."""
    search = Search(Bodies())
    with Video(recording) as video:
        opening = takewhile(lambda frame: frame.time_s < UPRIGHT_SEARCH_S, video.frames())
        glances = (next(frames) for _, frames in groupby(opening, lambda f: int(2 * f.time_s)))
        seen = (person.region for frame in glances for person in search.people(frame, [], None))
        return upright_turns(islice(seen, UPRIGHT_VOTES))


def strides_past(points: Floats) -> bool:
    """Whether the feet part and meet, on someone who is seen from the side."""
    points, leg = points[..., :2], np.median(leg_length(points[..., :2]))
    shoulders, feet = (np.ptp(points[:, pair, 0], axis=1) / leg for pair in (SHOULDERS, ANKLES))
    return bool(np.ptp(feet) > LEAST_PARTING and np.median(shoulders) < FRONTAL_SHOULDERS)
