"""What the tracker would measure of a simulated person, faults included, with no video."""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from pipeline.synthetic.anatomy import LIDS, PULLS, SHIFTS, TURNS, columns, displacements
from pipeline.synthetic.behaviour import Behaviour
from pipeline.tics.markers import REST, SKIN, indices
from pipeline.tics.measurement import TicMeasurement
from pipeline.tracking.track import Track
from pipeline.types import Floats

EYE_DISTANCE_PX, SIDE_PX = 100, 1000
NECK = np.array([0, 0.9, 0.5])
FRAME_RATES = (15, 24, 25, 30, 30)


def simulate_measurement(behaviour: Behaviour, rng: Generator) -> TicMeasurement:
    fps = rng.choice(FRAME_RATES)
    time_s = np.arange(behaviour.duration_s * fps) / fps
    controls = behaviour.controls(time_s)
    controls[:, columns(LIDS)] = controls[:, columns(LIDS)].clip(max=1)
    controls[:, columns(TURNS)] += rng.normal(0, 0.1, len(TURNS))

    mesh, skin = _mesh(controls, rng), _skin(controls, rng)
    flow = np.diff(skin, axis=0, prepend=skin[:1])
    still = np.zeros(len(time_s))
    points = mesh * EYE_DISTANCE_PX + SIDE_PX / 2
    track = Track(time_s, points, time_s > 0, still, still.astype(np.uint8))
    return TicMeasurement.of(track, flow * EYE_DISTANCE_PX, behaviour.duration_s, (SIDE_PX,) * 2)


def _mesh(controls: Floats, rng: Generator) -> Floats:
    """The mesh reports only part of each movement, and a blink drags all of it along."""
    face = _face(controls, rng, share=(0.1, 1), blink_spill=0.005)
    lid_travel = rng.uniform(0.025, 0.085) * rng.uniform(0.85, 1.15, 2)
    lids, mixing = controls[:, columns(LIDS)], rng.uniform(0, 0.4)
    face[:, indices("upper_lid"), 1] += lid_travel * ((1 - mixing) * lids + mixing * lids[:, ::-1])
    return _posed(face, controls) + _noise(face.shape, rng, (0.0004, 0.003), memory=0.9)


def _skin(controls: Floats, rng: Generator) -> Floats:
    """Where the flow, added up, would put the skin. Its errors drift and never return."""
    face = _face(controls, rng, share=(0.4, 1.1), blink_spill=0.0015)
    blink = controls[:, columns(LIDS)].mean(axis=1)
    face[:, indices("brow", "cheek"), 1] += np.outer(blink, rng.normal(0, 0.004, 2).repeat(2))
    skin = _posed(face, controls)[:, SKIN, :2]
    # Glare and blank skin keep a marker from following the head in full.
    skin += rng.normal(0, 0.04, skin.shape[1:]) * skin.mean(axis=1, keepdims=True)
    shake = _noise((len(skin), 1, 2), rng, (0.0001, 0.0025), memory=0.9)
    return skin + shake + _noise(skin.shape, rng, (0.0002, 0.002), memory=0.98)


def _face(
    controls: Floats, rng: Generator, share: tuple[float, float], blink_spill: float
) -> Floats:
    response = displacements(REST[:, :2]) * rng.uniform(*share, (len(PULLS), 1, 2))
    response += rng.normal(0, 0.04, response.shape)
    blink = controls[:, columns(LIDS)].mean(axis=1)[:, None, None]
    face = np.tile(REST, (len(controls), 1, 1))
    face[..., :2] += np.tensordot(controls[:, : len(PULLS)], response, 1)
    face[..., :2] += blink * rng.normal(0, blink_spill, (len(REST), 2))
    return face


def _posed(face: Floats, controls: Floats) -> Floats:
    shifts = controls[:, None, columns(SHIFTS)]
    turned = (face - NECK) @ Rotation.from_rotvec(controls[:, columns(TURNS)]).as_matrix().mT
    head: Floats = turned * (1 + shifts[..., 2:]) + shifts * (1, 1, 0)
    return head


def _noise(
    shape: tuple[int, ...], rng: Generator, size: tuple[float, float], memory: float
) -> Floats:
    """Frame-to-frame jitter with heavy tails, over a slower wander. Its size is drawn anew."""
    # Compression has its bad moments, in which every marker suffers.
    moment = np.exp(lfilter([0.1], [1, -0.97], rng.normal(size=(shape[0], 1, 1)), axis=0))
    wander = lfilter([0.5], [1, -memory], moment * rng.normal(size=shape), axis=0)
    noise: Floats = np.exp(rng.uniform(*np.log(size))) * (
        0.5 * moment * rng.standard_t(5, shape) + wander
    )
    return noise
