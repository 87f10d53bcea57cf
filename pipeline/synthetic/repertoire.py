"""The movements that simulated people make."""

from collections.abc import Mapping

import numpy as np
from numpy.random import Generator

from pipeline.synthetic.anatomy import CONTROLS
from pipeline.types import Floats

Action = Mapping[str, float]
"""A typical peak for each control. One named without a side stands for both."""

BLINK: Action = {"lid": 1}
EYE_TICS: dict[str, Action] = {
    "blink_bout": BLINK,
    "hard_blink": {"lid": 1, "brow_up": -0.05, "brow_in": 0.02, "cheek_up": 0.05},
    "wink": {"left_lid": 1, "left_cheek_up": 0.06, "left_corner_up": 0.04, "left_brow_up": -0.03},
}
EXPRESSIONS: dict[str, Action] = {
    "brow_raise": {"brow_up": 0.08},
    "frown": {"brow_in": 0.06, "brow_up": -0.03},
    "nose_wrinkle": {"nostril_up": 0.06, "lip_up": 0.03, "brow_in": 0.02, "cheek_up": 0.02},
    "grimace": {"corner_out": 0.08, "corner_up": 0.04, "cheek_up": 0.04, "lid": 0.3},
    "mouth_stretch": {"corner_out": 0.08, "corner_up": -0.03},
    "mouth_pull": {"left_corner_out": 0.09, "left_corner_up": 0.05, "mouth_aside": 0.04},
    "mouth_twist": {"mouth_aside": 0.09},
    "jaw_jerk": {"jaw_down": 0.11},
}
HEAD_TICS: dict[str, Action] = {
    "head_nod": {"nod": 0.13},
    "head_turn": {"turn": 0.15},
    "head_tilt": {"tilt": 0.1},
    "head_jerk": {"shift_x": 0.11, "shift_y": 0.05},
}
TICS = EYE_TICS | EXPRESSIONS | HEAD_TICS
# Kept out of training, so that the detector can be tried on movements that it has never seen.
UNSEEN_TICS: dict[str, Action] = {
    "pucker": {"corner_out": -0.08, "lip_up": 0.02},
    "one_brow": {"left_brow_up": 0.1},
    "sneer": {"left_nostril_up": 0.08, "left_corner_up": 0.05, "lip_up": 0.03},
    "jaw_swing": {"jaw_aside": 0.12},
    "gape": {"jaw_down": 0.08, "brow_up": 0.05},
    "head_toss": {"nod": -0.08, "turn": 0.08, "shift_y": -0.1},
}
# So faint that the starter takes most for a passing expression, as a study's own tics might be.
FAINT_TICS: dict[str, Action] = {
    name: {control: 0.2 * value for control, value in action.items()}
    for name, action in EXPRESSIONS.items()
}


def varied_peak(action: Action, rng: Generator) -> Floats:
    """No two tics are quite alike: each has its own strength, mixture and side."""
    strength, mirrored = 0.6 + 1.9 * rng.beta(1, 2), rng.random() < 0.5
    varied = {}
    for name, value in action.items():
        if mirrored and name in ("mouth_aside", "jaw_aside", "turn", "tilt", "shift_x"):
            value = -value
        scale = 1 if name.endswith("lid") else strength * rng.uniform(0.75, 1.25)
        varied[name.replace("left", "right") if mirrored else name] = value * scale
    return peak(varied)


def peak(action: Action) -> Floats:
    return np.array(
        [
            action.get(name, action.get(name.removeprefix("left_").removeprefix("right_"), 0.0))
            for name in CONTROLS
        ]
    )
