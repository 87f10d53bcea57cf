"""Gait events against motion capture and rendered walks, and the real clips against MediaPipe."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.mocap import FRAME_STEP, Capture, Errors, fit_delays, held_out_errors, read_captures
from benchmarks.pose_parity import distance_from_peer
from benchmarks.processes import ROOT
from benchmarks.targets import Target
from models.gait.assessment import assess
from pipeline.gait.events import Event
from pipeline.gait.video import measure_video
from pipeline.synthetic.walks import GAITS, Actor, Camera, film, render_walk
from reviewapp.assessments.gait import Gait

DATA = ROOT.parent / "shared" / "data"
SEEDS = range(10, 30)
ONE_PERSON = ("walk/sports2d_demo4.mp4", "walk/sarwesh.mp4", "walk-awkward/vaila_mlwalk.mp4")


def run() -> Iterator[Target]:
    captures = read_captures(DATA / "mocap")
    yield from _rendered(captures)
    if not captures:
        print("  The rest needs the public data in ../shared/data.")
        return
    yield from _motion_capture(captures)
    yield from _real_clips()


def _motion_capture(captures: list[Capture]) -> Iterator[Target]:
    print(f"  Delays fitted on all the walks: {fit_delays(captures)}")
    each = list(held_out_errors(captures, SEEDS))
    for capture, errors in zip(captures, each, strict=True):
        print(f"  {capture.name:28} {errors}")
    errors = Errors.pooled(each)
    yield Target("motion capture, share of events found", errors.found, at_least=0.95)
    yield Target("motion capture, mean error in ms", errors.event_ms, at_most=25)
    yield Target("motion capture, stride time error in ms", errors.stride_ms, at_most=20)


def _rendered(captures: list[Capture]) -> Iterator[Target]:
    each = []
    with TemporaryDirectory() as scratch:
        video = Path(scratch, "walk.mp4")

        def measure(name: str, truth: list[Event]) -> None:
            each.append(Errors.of(measure_video(video).events, truth))
            print(f"  {'rendered ' + name:28} {each[-1]}")

        for seed, label in enumerate(GAITS, start=100):
            measure(label, render_walk(video, label, seed))
        for capture in filter(lambda capture: capture.has_arms, captures):
            film(video, [Actor(capture.landmarks[::FRAME_STEP])], Camera())
            measure(capture.name, capture.events)
    yield Target("rendered, stride time error in ms", Errors.pooled(each).stride_ms, at_most=25)


def _real_clips() -> Iterator[Target]:
    apart = [100 * distance_from_peer(DATA / "video" / name) for name in ONE_PERSON]
    for name, frames in zip(ONE_PERSON, apart, strict=True):
        print(f"  {name:34} {frames.mean():.2f} % from MediaPipe, median {np.median(frames):.2f} %")
    yield Target(
        "real, feet and hips from MediaPipe's, % of height", np.concatenate(apart).mean(), at_most=2
    )

    confident = 0
    for recording in sorted(DATA.glob("video/walk*/*")):
        result = assess(Gait().model, measure_video(recording))
        called = result.prediction
        answer = f"{called.label} {called.confidence:.2f}" if called else "no prediction"
        print(f"  {recording.name:34} {answer}: {', '.join(f.code for f in result.quality)}")
        confident += bool(called and called.label != "control" and called.confidence > 0.5)
    yield Target("real, healthy walks given a disease above 0.5", confident, at_most=0)
