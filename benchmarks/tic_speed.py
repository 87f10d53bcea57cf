"""`analyze --kind tics`, as a whole process, beside MediaPipe's FaceMesh in a plain loop."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.clips import FPS, clip
from benchmarks.limit import limit_cpu_s
from benchmarks.processes import CORES, PEER_PYTHON, PEERS, cost_of, cost_of_analysis
from benchmarks.targets import Target
from pipeline.synthetic.behaviour import Behaviour, Habits
from pipeline.synthetic.portrait import Portrait
from pipeline.tracking.network import Network
from pipeline.types import Pixels

# Height: width and Mbit/s.
FORMATS = {480: (854, 1.5), 720: (1280, 4), 1080: (1920, 10)}
SEGMENT_S, LONG_S = 150, 25 * 60
MAX_MB = 600


def run() -> Iterator[Target]:
    for height in FORMATS:
        recording = face_clip(height, SEGMENT_S)
        peer = cost_of(PEER_PYTHON, PEERS / "face_mesh.py", recording)
        ours = cost_of_analysis(recording, "tics")
        if (int(peer.output), json.loads(ours.output)["tracked_s"]) != (SEGMENT_S * FPS, SEGMENT_S):
            raise RuntimeError("the face was lost, so the two did different work")
        limit_s = limit_cpu_s(recording, Network("face_landmark.tflite"))
        print(f"  {height}p MediaPipe {peer}\n  {height}p MotorLens {ours}")
        print(f"  {height}p limit     {limit_s / CORES:6.2f} s wall {limit_s:6.2f} s CPU")
        yield Target(f"{height}p, times faster in wall time", peer.wall_s / ours.wall_s, at_least=2)
        yield Target(f"{height}p, times faster in CPU time", peer.cpu_s / ours.cpu_s, at_least=1.6)
        yield Target(f"{height}p, peak MB", ours.peak_mb, at_most=MAX_MB)

    ours = cost_of_analysis(face_clip(720, LONG_S), "tics")
    print(f"  720p for 25 minutes {ours}")
    yield Target("720p for 25 minutes, peak MB", ours.peak_mb, at_most=MAX_MB)


def face_clip(height: int, duration_s: int) -> Path:
    width, mbit_s = FORMATS[height]

    def pictures() -> Iterator[Pixels]:
        rng = np.random.default_rng(0)
        behaviour = Behaviour.draw(replace(Habits.draw("tourette", rng), bouts_per_min=20), 5, rng)
        there = behaviour.controls(np.arange(5 * FPS) / FPS)
        return map(Portrait((width, height)).draw, [*there, *there[::-1]])

    return clip(f"synthetic-face-{height}p", pictures, mbit_s, duration_s)
