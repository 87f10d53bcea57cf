"""The tic pipeline on real clips, and on rendered videos whose tic seconds are known."""

import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.processes import PEER_PYTHON, PEERS, ROOT
from benchmarks.targets import Target
from benchmarks.variants import VARIANTS
from models.results import Result
from models.tics.scores import TIC_THRESHOLD
from pipeline.media.video import Video
from pipeline.synthetic.behaviour import Behaviour, Habits
from pipeline.synthetic.recordings import render_behaviour
from pipeline.synthetic.repertoire import TICS, UNSEEN_TICS, Action
from pipeline.tracking.face import OUTER_EYE_CORNERS
from pipeline.tracking.track import read_landmarks
from pipeline.types import Bools, Floats, Ints, ignore_progress
from reviewapp.assessments import ASSESSMENTS

VIDEOS = ROOT.parent / "shared" / "data" / "video"
PEOPLE, RENDERED_S, SEED = 10, 60, 2027


def run() -> Iterator[Target]:
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name, kinds in (("trained", TICS), ("unseen", UNSEEN_TICS)):
            f1 = rendered_f1(kinds, PEOPLE, RENDERED_S, scratch)
            yield Target(f"F1 on synthetic videos, tics of {name} kinds", f1, at_least=0.9)
        yield _invariance(scratch / "rendered.mp4", scratch)

        if not VIDEOS.exists():
            print("  The real clips are left out: there is no ../shared/data/video.")
            return
        yield _invariance(VIDEOS / "face-moving" / "liveportrait_d6.mp4", scratch)
        for clip in sorted(VIDEOS.glob("face-*/*")):
            error = landmark_error(clip, scratch)
            yield Target(f"{clip.stem}, % of eye distance from MediaPipe", 100 * error, at_most=1)
        for name, low, high in (("face-still", -np.inf, 0.1), ("face-moving", 0.6, np.inf)):
            seconds = [tic_seconds(analyse(clip, scratch)) for clip in (VIDEOS / name).iterdir()]
            yield Target(f"{name}, share of tic seconds", np.concatenate(seconds).mean(), low, high)


def analyse(recording: Path, scratch: Path) -> Result:
    ASSESSMENTS["tics"].measure(recording, scratch / "measurement.zip", ignore_progress)
    return ASSESSMENTS["tics"].predict(scratch / "measurement.zip")


def tic_seconds(result: Result) -> Bools:
    return np.array(result.evidence["tic_probability"], float) >= TIC_THRESHOLD


def rendered_f1(kinds: Mapping[str, Action], people: int, duration_s: int, scratch: Path) -> float:
    truth, found = [], []
    for person in range(people):
        rng = np.random.default_rng([SEED, person])
        behaviour = Behaviour.draw(Habits.draw("tourette", rng, kinds), duration_s, rng)
        render_behaviour(scratch / "rendered.mp4", behaviour, (640, 480), fps=30)
        truth.append(behaviour.tic_seconds)
        found.append(tic_seconds(analyse(scratch / "rendered.mp4", scratch)))
    return float(f1_score(np.concatenate(truth), np.concatenate(found)))


def landmark_error(recording: Path, scratch: Path) -> float:
    """The mean distance from MediaPipe's landmarks, as a share of its outer-eye-corner distance."""
    command = [PEER_PYTHON, PEERS / "face_mesh.py", recording, scratch / "peer.npy"]
    subprocess.run(command, check=True, capture_output=True)
    theirs = np.load(scratch / "peer.npy")
    analyse(recording, scratch)
    pieces = list(read_landmarks(scratch / "measurement.zip"))
    ours = np.concatenate([piece.points[..., :2] for piece in pieces])
    if len(ours) != len(theirs):  # Frames that come too quickly are not tracked.
        theirs = theirs[_frame_numbers(recording, np.concatenate([p.time_s for p in pieces]))]
    eye_distance = np.linalg.norm(np.diff(theirs[:, OUTER_EYE_CORNERS], axis=1), axis=2)
    return float(np.nanmean(np.linalg.norm(ours - theirs, axis=2) / eye_distance))


def _frame_numbers(recording: Path, time_s: Floats) -> Ints:
    with Video(recording) as video:
        return np.searchsorted([frame.time_s for frame in video.frames()], time_s)


def _invariance(recording: Path, scratch: Path) -> Target:
    original = tic_seconds(analyse(recording, scratch)).mean()
    changes = {
        name: tic_seconds(analyse(variant.write(recording, scratch / "v.mp4"), scratch)).mean()
        - original
        for name, variant in VARIANTS.items()
    }
    print(
        f"  {recording.stem}: {original:.2f}",
        *(f"{n} {c:+.2f}" for n, c in changes.items()),
        sep=", ",
    )
    largest = max(map(abs, changes.values()))
    return Target(f"{recording.stem}, largest change in tic proportion", largest, at_most=0.1)
