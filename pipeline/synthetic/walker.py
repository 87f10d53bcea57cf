"""A simulated walker: the body network's landmarks in metres, with the true events."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from pipeline.gait.events import HEEL_STRIKE, SIDES, TOE_OFF, Event
from pipeline.tracking import skeleton
from pipeline.types import Floats

HEIGHT_M = 1.75
THIGH_M = SHANK_M = 0.43
TRUNK_M = 0.50
FOOT_M = 0.22
ANKLE_M = (0.05, 0.075)  # Ahead of the heel, and above it.
STANDING_S = 0.6


@dataclass(frozen=True)
class Gait:
    stride_s: float = 1.08
    step_m: float = 0.65
    swing_share: float = 0.38
    jitter_s: float = 0.008
    """The SD of a step's time."""
    limp: float = 0.0
    """By this share the left step and its swing are longer than the mean, the right shorter."""
    stoop_degrees: float = 3.0
    arm_degrees: float = 22.0
    lift_m: float = 0.05


class Walker:
    """Stands, takes `steps` steps along x, and stands again. y is up, and z to their left."""

    def __init__(self, gait: Gait, steps: int, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        self.gait = gait
        step_s = random.normal(gait.stride_s / 2, gait.jitter_s, steps).clip(0.3 * gait.stride_s)
        self._strike_s = STANDING_S + step_s.cumsum()
        uneven = 1 + gait.limp * (-1.0) ** np.arange(steps)
        swing_s = 2 * gait.swing_share * uneven * step_s + random.normal(
            0, gait.jitter_s / 3, steps
        )
        self._off_s = self._strike_s - swing_s
        lengths = gait.step_m * uneven
        lengths[0], lengths[-1] = 0.8 * lengths[0], 0
        self._prints = np.concatenate([[0, 0], lengths.cumsum()])
        self.duration_s = float(self._strike_s[-1]) + STANDING_S

    @property
    def events(self) -> list[Event]:
        return sorted(
            Event(float(time_s), SIDES[step % 2], kind)
            for kind, times in ((HEEL_STRIKE, self._strike_s), (TOE_OFF, self._off_s))
            for step, time_s in enumerate(times)
        )

    def landmarks(self, time_s: Floats) -> Floats:
        """Moments by landmarks by x, y and z."""
        points = np.zeros((len(time_s), skeleton.LANDMARKS, 3))
        plane = points[..., :2]
        for foot in (0, 1):
            plane[:, skeleton.FEET[:, foot]] = self._foot(foot, time_s)
        ankles = plane[:, skeleton.ANKLES]

        between = (self._prints[1:] + self._prints[:-1]) / 2 + ANKLE_M[0] + 0.04
        pelvis_x = self._curve([self._off_s[0] - 0.3, *self._strike_s], between, time_s)
        reach = 0.995 * (THIGH_M + SHANK_M)
        out = (ankles[..., 0] - pelvis_x[:, None]).clip(-0.6, 0.6)
        heights = ankles[..., 1] + np.sqrt(reach**2 - out**2)
        pelvis = np.column_stack([pelvis_x, heights.min(axis=1)])
        plane[:, skeleton.HIPS] = pelvis[:, None]

        leg = ankles - pelvis[:, None]
        span = np.linalg.norm(leg, axis=-1, keepdims=True)
        bend = np.sqrt(np.maximum(THIGH_M**2 - span**2 / 4, 0))
        plane[:, skeleton.KNEES] = (
            pelvis[:, None] + leg / 2 + bend * leg[..., ::-1] * (-1, 1) / span
        )

        stoop = np.radians(self.gait.stoop_degrees)
        neck = pelvis + TRUNK_M * np.array([np.sin(stoop), np.cos(stoop)])
        head = neck + 0.2 * np.array([np.sin(stoop + 0.15), np.cos(stoop + 0.15)])
        plane[:, : skeleton.SHOULDERS[0]] = head[:, None]
        plane[:, skeleton.NOSE] += (0.11, -0.01)
        plane[:, skeleton.SHOULDERS] = neck[:, None]
        lead = (ankles[:, ::-1, 0] - ankles[..., 0]) / max(self.gait.step_m, 0.3)
        arm = np.radians(self.gait.arm_degrees) * lead
        plane[:, skeleton.ELBOWS] = neck[:, None] + _hanging(0.3, arm - 0.05)
        wrists = plane[:, skeleton.ELBOWS] + _hanging(0.26, 1.3 * arm + 0.3 + stoop)
        plane[:, skeleton.WRISTS[0] : skeleton.HIPS[0]] = np.tile(wrists, (1, 4, 1))

        sides = (-1.0) ** (np.arange(skeleton.LANDMARKS) + 1)
        points[..., 2] = sides * np.repeat([0, 0.07, 0.2, 0.23, 0.09], [1, 10, 2, 10, 10])
        return points

    def _foot(self, foot: int, time_s: Floats) -> Floats:
        """The ankle, heel and toe. The foot rolls off its toe, and lands on its heel."""
        off_s, strike_s = self._off_s[foot::2], self._strike_s[foot::2]
        prints = self._prints[foot::2][: len(off_s) + 1]
        swing_s, vigour = strike_s - off_s, min(self.gait.step_m / 0.65, 1)
        stance_s = (1 - self.gait.swing_share) * self.gait.stride_s
        # A real foot has all but arrived a moment before it lands.
        moments = np.column_stack([off_s - 0.02, strike_s]).ravel()
        x = self._curve(moments, np.repeat(prints, 2)[1:-1], time_s)
        moments = np.column_stack([off_s, off_s + 0.4 * swing_s, strike_s]).ravel()
        lift = self._curve(moments, np.tile([0, self.gait.lift_m, 0], len(off_s)), time_s)
        rolls = [
            off_s - 0.45 * stance_s,
            off_s + 0.03,
            strike_s - 0.02,
            strike_s + 0.14 * stance_s,
        ]
        pitches = np.tile([0, -1.0 * vigour, 0.35 * vigour, 0], len(off_s))
        pitch = self._curve(np.sort(np.ravel(rolls)), pitches, time_s)

        along = np.column_stack([np.cos(pitch), np.sin(pitch)])
        heel = np.column_stack([x, lift]) + (pitch < 0)[:, None] * FOOT_M * ((1, 0) - along)
        ankle = heel + ANKLE_M[0] * along + ANKLE_M[1] * along[:, ::-1] * (-1, 1)
        return np.stack([ankle, heel, heel + FOOT_M * along], axis=1)

    @staticmethod
    def _curve(moments_s: Floats | list[float], values: Floats, time_s: Floats) -> Floats:
        """Through the values without overshoot, and level before and after."""
        knots = [moments_s[0] - 1, *moments_s, moments_s[-1] + 1]
        curve = PchipInterpolator(knots, [values[0], *values, values[-1]])
        along: Floats = curve(time_s.clip(knots[0], knots[-1]))
        return along


def _hanging(length_m: float, angle: Floats) -> Floats:
    offset: Floats = length_m * np.stack([np.sin(angle), -np.cos(angle)], axis=-1)
    return offset
