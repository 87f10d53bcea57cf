"""The shape of a stride, as one camera at the side sees it: phases, joint angles and step length.

These are projections onto the picture, so they shrink when the walk is oblique to the camera.
"""

import numpy as np

from pipeline.gait import signals
from pipeline.gait.cycles import Cycle
from pipeline.tracking.skeleton import ANKLES, HEELS, HIPS, KNEES, SHOULDERS, TOES, distance
from pipeline.types import Floats

PHASES = (
    "initial contact",
    "loading response",
    "mid-stance",
    "terminal stance",
    "pre-swing",
    "initial swing",
    "mid-swing",
    "terminal swing",
)
INITIAL_CONTACT_SHARE = 0.02  # Perry's convention.
CURVE_POINTS = 51
# Thigh, shank and trunk together, as a share of standing height (Drillis and Contini 1966).
LEG_AND_TRUNK = 0.245 + 0.246 + 0.288


def phase_starts(cycle: Cycle) -> Floats:
    """Where each of `PHASES` starts, as a share of the stride, or NaN where that was not seen."""
    foot, other = cycle.foot, 1 - cycle.foot
    time_s = np.linspace(cycle.start_s, cycle.end_s, 201)
    ahead = cycle.walk.facing * _body_at(cycle, time_s)[..., 0]
    lead = ahead[:, ANKLES[foot]] - ahead[:, ANKLES[other]]
    shank_forward = ahead[:, ANKLES[foot]] >= ahead[:, KNEES[foot]]

    def first(happened: np.ndarray, after_s: float, before_s: float) -> float:
        moments = time_s[happened & (time_s >= after_s) & (time_s <= before_s)]
        return float(moments[0]) if len(moments) else np.nan

    passing_s = first(lead >= 0, cycle.off_s, cycle.end_s)
    starts_s = [
        cycle.start_s,
        cycle.start_s + INITIAL_CONTACT_SHARE * (cycle.end_s - cycle.start_s),
        cycle.other_off_s,
        first(lead <= 0, cycle.other_off_s, cycle.other_strike_s),
        cycle.other_strike_s,
        cycle.off_s,
        passing_s,
        first(shank_forward, passing_s, cycle.end_s),
    ]
    shares: Floats = (np.array(starts_s) - cycle.start_s) / (cycle.end_s - cycle.start_s)
    return shares


def flexion_degrees(cycle: Cycle) -> dict[str, Floats]:
    """The hip's and the knee's, at `CURVE_POINTS` even steps from one heel strike to the next."""
    body = _body_at(cycle, np.linspace(cycle.start_s, cycle.end_s, CURVE_POINTS))
    hip, knee, ankle = (body[:, pair[cycle.foot]] for pair in (HIPS, KNEES, ANKLES))
    trunk, thigh, shank = (
        np.degrees(np.arctan2(cycle.walk.facing * down[:, 0], down[:, 1]))
        for down in (-body[:, SHOULDERS].mean(axis=1), knee - hip, ankle - knee)
    )
    return {"hip": thigh - trunk, "knee": thigh - shank}


def step_in_heights(cycle: Cycle) -> float:
    """The length of the step that ends the stride, as a share of the walker's height.

    By then the rear heel has risen and come forward, but its toe is still where it stood.
    """
    body = _body_at(cycle, np.linspace(cycle.start_s, cycle.end_s, CURVE_POINTS))
    ahead = cycle.walk.facing * body[-1, :, 0]
    foot_length = np.median(distance(body, HEELS, TOES))
    step = ahead[HEELS[cycle.foot]] - ahead[TOES[1 - cycle.foot]] + foot_length
    trunk = np.median(np.linalg.norm(body[:, SHOULDERS].mean(axis=1), axis=-1))
    return float(step * LEG_AND_TRUNK / (1 + trunk))


def _body_at(cycle: Cycle, time_s: Floats) -> Floats:
    return signals.resample(cycle.walk.body, cycle.walk.time_s, time_s)
