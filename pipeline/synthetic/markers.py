"""The markers that a tracker would report of a simulated person, faults included."""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from pipeline.synthetic.anatomy import LIDS, PULLS, SHIFTS, TURNS, columns, displacements
from pipeline.synthetic.behaviour import Behaviour
from pipeline.tics.markers import REST, indices
from pipeline.tics.measurement import TicMeasurement
from pipeline.tracking.track import Track
from pipeline.types import Floats

EYE_DISTANCE_PX, SIDE_PX = 100, 1000
NECK = np.array([0, 0.9, 0.7])
FRAME_RATES = (15, 24, 25, 30, 30)


def simulate_measurement(behaviour: Behaviour, rng: Generator) -> TicMeasurement:
    fps = rng.choice(FRAME_RATES)
    time_s = np.arange(behaviour.duration_s * fps) / fps
    controls = behaviour.controls(time_s)
    lids = np.minimum(controls[:, columns(LIDS)], 1)
    blink = lids.mean(axis=1, keepdims=True)
    jitter = np.exp(rng.uniform(np.log(0.0004), np.log(0.003)))

    # The mesh reports only part of each movement, and spreads some of it to the wrong places.
    response = displacements(REST[:, :2]) * rng.uniform(0.35, 1, (len(PULLS), 1, 1))
    response += rng.normal(0, 0.04, response.shape)
    face = np.tile(REST, (len(time_s), 1, 1))
    face[..., :2] += np.tensordot(controls[:, : len(PULLS)], response, 1)
    face[..., 1] += blink * _blink_spill(rng)
    face[:, indices("upper_lid"), 1] += (
        lids * rng.uniform(0.025, 0.085) * rng.uniform(0.85, 1.15, 2)
    )
    face += jitter * _noise(face.shape, rng) * (0.5 + np.linalg.norm(REST, axis=1, keepdims=True))

    turns = controls[:, columns(TURNS)] * rng.uniform([0.4, 0.4, 0.9], 1) + rng.normal(0, 0.1, 3)
    turns += jitter * _noise(turns.shape, rng) * [2.5, 1.5, 0.7]
    turns += blink * rng.normal(0, [0.03, 0.008, 0.004])
    shifts = controls[:, columns(SHIFTS)] + jitter * _noise(turns.shape, rng)
    shifts += blink * rng.normal(0, [0.004, 0.012, 0.006])

    head = (face - NECK) @ Rotation.from_rotvec(turns).as_matrix().mT * (1 + shifts[:, None, 2:])
    head[..., :2] += shifts[:, None, :2]
    still = np.zeros(len(time_s))
    points = head * EYE_DISTANCE_PX + SIDE_PX / 2
    track = Track(time_s, points, time_s > 0, still, still.astype(np.uint8))
    return TicMeasurement.of(track, behaviour.duration_s, (SIDE_PX, SIDE_PX))


def _blink_spill(rng: Generator) -> Floats:
    """An ordinary blink drags the rest of the mesh along, each person's in their own way."""
    spill = rng.normal(0, 0.002, len(REST))
    spill[indices("eye", "lower_lid")] += rng.uniform(0, 0.02)
    spill[indices("brow")] += rng.uniform(0, 0.015)
    return spill + rng.normal(0, 0.012) * np.maximum(REST[:, 1], 0)


def _noise(shape: tuple[int, ...], rng: Generator) -> Floats:
    """Frame-to-frame jitter with heavy tails, over a slower wander."""
    wander = lfilter([0.45], [1, -0.9], rng.normal(size=shape), axis=0)
    noise: Floats = 0.6 * rng.standard_t(5, shape) + wander
    return noise
