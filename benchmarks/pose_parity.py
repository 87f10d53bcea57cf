"""How far our body landmarks are from MediaPipe's own."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.processes import PEER_PYTHON, PEERS, cost_of
from pipeline.gait.video import measure_video
from pipeline.media.video import Video
from pipeline.tracking.skeleton import FEET, HIPS, leg_length
from pipeline.types import Floats

PAIRS = np.array([HIPS, *FEET])
LEG_SHARE = 0.245 + 0.246  # Of standing height (Drillis and Contini 1966).


def distance_from_peer(recording: Path) -> Floats:
    """For each frame that both tracked: the feet's and hips' mean distance, in body heights.

    Swaps are set aside by pairing left with left or with right, whichever is nearer.
    """
    with TemporaryDirectory() as scratch:
        cost_of(PEER_PYTHON, PEERS / "pose.py", recording, Path(scratch, "peer.npy"))
        theirs = np.load(Path(scratch, "peer.npy"))
    with Video(recording) as video:
        frame_s = [frame.time_s for frame in video.frames()]
    walk = measure_video(recording).walk
    assert walk
    theirs = theirs[np.searchsorted(frame_s, walk.track.time_s)]
    kept, swapped = (
        np.linalg.norm(walk.track.points[:, PAIRS] - theirs[:, pairs], axis=-1).mean(axis=-1)
        for pairs in (PAIRS, PAIRS[:, ::-1])
    )
    apart: Floats = np.minimum(kept, swapped).mean(axis=1) / (leg_length(theirs) / LEG_SHARE)
    return apart[np.isfinite(apart)]
