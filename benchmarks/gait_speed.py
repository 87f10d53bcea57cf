"""`analyze --kind gait`, as a whole process, beside MediaPipe's Pose in a plain loop."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.clips import FPS, clip
from benchmarks.limit import limit_cpu_s
from benchmarks.pose_parity import distance_from_peer
from benchmarks.processes import CORES, PEER_PYTHON, PEERS, cost_of, cost_of_analysis
from benchmarks.targets import Target
from pipeline.synthetic.walker import Gait
from pipeline.synthetic.walks import Actor, Camera, pictures, to_and_fro
from pipeline.tracking.body import landmark_network

# Height: width and Mbit/s.
FORMATS = {540: (960, 2.5), 1080: (1920, 10)}
CLIP_S, LONG_S = 60, 600
STEPS, LOOP_S = 16, 10


def run() -> Iterator[Target]:
    for height in FORMATS:
        recording = walk_clip(height, CLIP_S)
        peer = cost_of(PEER_PYTHON, PEERS / "pose.py", recording)
        ours = cost_of_analysis(recording, "gait")
        if int(peer.output) < CLIP_S * FPS or json.loads(ours.output)["steady_strides"] < CLIP_S:
            raise RuntimeError("the walker was lost, so the two did different work")
        limit_s = limit_cpu_s(recording, landmark_network())
        print(f"  {height}p MediaPipe {peer}\n  {height}p MotorLens {ours}")
        print(f"  {height}p limit     {limit_s / CORES:6.2f} s wall {limit_s:6.2f} s CPU")
        yield Target(f"{height}p, times faster in wall time", peer.wall_s / ours.wall_s, at_least=3)
        yield Target(f"{height}p, times faster in CPU time", peer.cpu_s / ours.cpu_s, at_least=2)
        apart = 100 * float(distance_from_peer(walk_clip(height, LOOP_S)).mean())
        yield Target(f"{height}p, feet and hips from MediaPipe's, % of height", apart, at_most=2)
    print(f"  540p for 10 minutes {cost_of_analysis(walk_clip(540, LONG_S), 'gait')}")


def walk_clip(height: int, duration_s: int) -> Path:
    """Someone who walks, stops and walks on, with the camera going along."""
    width, mbit_s = FORMATS[height]
    landmarks, _ = to_and_fro(Gait(), STEPS, passes=1, fps=FPS)
    actor = Actor(landmarks[[*range(len(landmarks)), *[-1] * FPS][: LOOP_S * FPS]])
    camera = Camera((width, height), FPS)
    return clip(f"synthetic-walk-{height}p", lambda: pictures([actor], camera), mbit_s, duration_s)
