"""Everyone's skeleton, for drawing over the video."""

from typing import Any

import numpy as np

from pipeline.gait.measurement import GaitMeasurement
from pipeline.tracking.skeleton import ELBOWS, HIPS, LEGS, SHOULDERS, WRISTS

# For each side, one line from the hand to the toe.
CHAINS = np.array([WRISTS, ELBOWS, SHOULDERS, HIPS, *LEGS]).T


def overlay_of(measurement: GaitMeasurement) -> dict[str, Any]:
    """Each person's frames by sides by joints by x and y. The walker's legs are repaired."""
    people = []
    for number, track in enumerate(measurement.people):
        points = track.points.copy()
        if measurement.walk and number == measurement.walker:
            for each in measurement.walk.passes:
                points[np.searchsorted(track.time_s, each.frame_s)] = each.points
        joints = np.rint(points[:, CHAINS]).astype(int).tolist()
        people.append({"time_s": track.time_s.round(3).tolist(), "joints": joints})
    return {"size": measurement.size_px, "walker": measurement.walker, "people": people}
