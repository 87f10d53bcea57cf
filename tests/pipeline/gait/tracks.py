"""Tracks of the synthetic walker, with the body network's faults and without its cost."""

import numpy as np

from pipeline.gait.measurement import GaitMeasurement
from pipeline.synthetic.walks import Camera
from pipeline.tracking.skeleton import HIPS, LEGS, BodyTrack

CAMERA = Camera((1280, 720))


def track_of(landmarks, *, follows=1.0, fps=30, confusion=0.0, seed=0):
    """In a share `confusion` of the frames the legs are swapped, or a third as often blurred."""
    random = np.random.default_rng(seed)
    shift = follows * landmarks[:, HIPS].mean(axis=1, keepdims=True) * (1, 0, 0)
    points = CAMERA.project(landmarks - shift)[..., :2]
    points += random.normal(0, 1.5, points.shape)
    chances = [1 - confusion, 0.75 * confusion, 0.25 * confusion]
    scale = random.choice([1, -1, 0.1], len(points), p=chances)[:, None, None, None]
    middle = points[:, LEGS].mean(axis=2, keepdims=True)
    points[:, LEGS] = middle + scale * (points[:, LEGS] - middle)
    return BodyTrack(np.arange(len(points)) / fps, points, np.ones(points.shape[:2]))


def measured(*tracks):
    return GaitMeasurement.of(tracks, CAMERA.size, max(float(t.time_s[-1]) for t in tracks))
