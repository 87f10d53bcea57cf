"""What a simulated person does while sitting still: tics, over all the movement that is not one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from pipeline.synthetic.anatomy import CONTROLS, SHIFTS, TURNS, columns
from pipeline.types import Bools, Floats

Action = Mapping[str, float]
"""A typical peak for each control. One named without a side stands for both."""

BLINK: Action = {"lid": 1}
TICS: dict[str, Action] = {
    "blink_bout": BLINK,
    "hard_blink": {"lid": 1, "brow_up": -0.05, "brow_in": 0.02, "cheek_up": 0.05},
    "wink": {"left_lid": 1, "left_cheek_up": 0.06, "left_corner_up": 0.04, "left_brow_up": -0.03},
    "brow_raise": {"brow_up": 0.08},
    "frown": {"brow_in": 0.06, "brow_up": -0.03},
    "nose_wrinkle": {"nostril_up": 0.06, "lip_up": 0.03, "brow_in": 0.02, "cheek_up": 0.02},
    "grimace": {"corner_out": 0.08, "corner_up": 0.04, "cheek_up": 0.04, "lid": 0.3},
    "mouth_stretch": {"corner_out": 0.08, "corner_up": -0.03},
    "mouth_pull": {"left_corner_out": 0.09, "left_corner_up": 0.05, "mouth_aside": 0.04},
    "mouth_twist": {"mouth_aside": 0.09},
    "jaw_jerk": {"jaw_down": 0.11},
    "head_nod": {"nod": 0.13},
    "head_turn": {"turn": 0.15},
    "head_tilt": {"tilt": 0.1},
    "head_jerk": {"shift_x": 0.11, "shift_y": 0.05},
}
# Kept out of training, so that the detector can be tried on movements that it has never seen.
UNSEEN_TICS: dict[str, Action] = {
    "pucker": {"corner_out": -0.08, "lip_up": 0.02},
    "one_brow": {"left_brow_up": 0.1},
    "sneer": {"left_nostril_up": 0.08, "left_corner_up": 0.05, "lip_up": 0.03},
    "jaw_swing": {"jaw_aside": 0.12},
    "gape": {"jaw_down": 0.08, "brow_up": 0.05},
    "head_toss": {"nod": -0.08, "turn": 0.08, "shift_y": -0.1},
}
TIC_SECOND_SHARE = 0.08


@dataclass(frozen=True)
class Movement:
    start_s: float
    rise_s: float
    hold_s: float
    fall_s: float
    peak: Floats
    """A value for each of `CONTROLS`."""

    @property
    def end_s(self) -> float:
        return self.start_s + self.rise_s + self.hold_s + self.fall_s

    def progress(self, time_s: Floats) -> Floats:
        corners_s = self.start_s + np.cumsum([0, self.rise_s, self.hold_s, self.fall_s])
        progress: Floats = np.sin(np.interp(time_s, corners_s, [0, 1, 1, 0]) * np.pi / 2) ** 2
        return progress


@dataclass(frozen=True)
class Habits:
    """How often a person has tics or, if healthy, the extra movements that look like them."""

    bouts_per_min: float
    tics_per_bout: float
    repertoire: Sequence[Action]

    @classmethod
    def draw(cls, label: str, rng: Generator, kinds: Mapping[str, Action] = TICS) -> Self:
        """The groups overlap, as they did in the study that this follows."""
        bouts, size = {"control": (1.3, 1.5), "tourette": (4.2, 3.6)}[label]
        chosen = rng.choice(list(kinds), size=rng.integers(2, 6), replace=False)
        return cls(
            min(bouts * rng.lognormal(0, 0.7), 11),
            min(1 + (size - 1) * rng.lognormal(0, 0.5), 5),
            [kinds[name] for name in chosen],
        )


@dataclass(frozen=True)
class Behaviour:
    duration_s: int
    tics: tuple[Movement, ...]
    ordinary: tuple[Movement, ...]
    sway: Floats
    """Slow waves of the head and the camera: hertz, phase and size, by waves by `CONTROLS`."""

    @classmethod
    def draw(cls, habits: Habits, duration_s: int, rng: Generator) -> Self:
        tics = tuple(_tics(habits, duration_s, rng))
        return cls(duration_s, tics, tuple(_ordinary(duration_s, rng)), _sway(rng))

    def controls(self, time_s: Floats) -> Floats:
        """Times by `CONTROLS`."""
        hertz, phase, size = self.sway
        values: Floats = np.sum(size * np.sin(2 * np.pi * hertz * time_s[:, None, None] + phase), 1)
        for movement in (*self.tics, *self.ordinary):
            span = slice(*np.searchsorted(time_s, [movement.start_s, movement.end_s]))
            values[span] += movement.progress(time_s[span])[:, None] * movement.peak
        return values

    @property
    def tic_seconds(self) -> Bools:
        """The truth: the seconds in which a tic is at least half way out for a moment."""
        time_s = (np.arange(self.duration_s * 100) + 0.5) / 100
        under_way = np.zeros(len(time_s), bool)
        for tic in self.tics:
            under_way |= tic.progress(time_s) >= 0.5
        seconds: Bools = under_way.reshape(-1, 100).mean(axis=1) >= TIC_SECOND_SHARE
        return seconds


def _tics(habits: Habits, duration_s: int, rng: Generator) -> Iterator[Movement]:
    time_s = 0.0
    while (time_s := time_s + rng.gamma(3, 20 / habits.bouts_per_min)) < duration_s:
        for _ in range(1 + rng.poisson(habits.tics_per_bout - 1)):
            action = habits.repertoire[rng.integers(len(habits.repertoire))]
            if action is BLINK:
                movements = [*_blink_bout(time_s, rng)]
            else:
                rise_s = rng.uniform(0.12 if set(action) & {*TURNS, *SHIFTS} else 0.07, 0.3)
                hold_s, fall_s = min(rng.exponential(0.25), 2), rise_s * rng.uniform(1, 1.6)
                movements = [Movement(time_s, rise_s, hold_s, fall_s, _varied(action, rng))]
            yield from movements
            time_s = movements[-1].end_s + rng.uniform(0.05, 0.6)


def _blink_bout(time_s: float, rng: Generator) -> Iterator[Movement]:
    for _ in range(rng.integers(3, 7)):
        blink = Movement(time_s, 0.07, rng.uniform(0.04, 0.08), 0.1, _peak(BLINK))
        yield blink
        time_s = blink.end_s + rng.uniform(0.02, 0.1)


def _ordinary(duration_s: int, rng: Generator) -> Iterator[Movement]:
    def moments(per_min: float, apart_s: float = 0) -> Floats:
        times_s = np.cumsum(apart_s + rng.exponential(60 / per_min, duration_s))
        return times_s[times_s < duration_s]

    slowness = rng.uniform(0.8, 2.2)
    for time_s in moments(rng.uniform(8, 40), apart_s=0.9):
        rise_s, hold_s, fall_s = slowness * rng.uniform([0.05, 0, 0.09], [0.09, 0.1, 0.16])
        yield Movement(time_s, rise_s, hold_s, fall_s, _peak({"lid": rng.uniform(0.6, 1)}))
        if rng.random() < 0.08:
            yield Movement(time_s + 0.35 * slowness, rise_s, hold_s, fall_s, _peak(BLINK))
    for time_s in moments(rng.uniform(2, 12)):  # The lids follow the gaze, and the head a little.
        glance = {"lid": rng.uniform(-0.15, 0.5), "turn": rng.normal(0, 0.008)}
        yield Movement(time_s, 0.1, rng.uniform(0.3, 4), 0.15, _peak(glance))
    for time_s in moments(rng.uniform(0.5, 3)):  # Settling in the chair.
        settle = dict(
            zip((*TURNS, *SHIFTS), rng.normal(0, [0.05] * 3 + [0.15, 0.1, 0.02]), strict=True)
        )
        yield Movement(
            time_s, rng.uniform(1, 3), rng.uniform(0, 10), rng.uniform(1, 3), _peak(settle)
        )
    for time_s in moments(
        rng.uniform(1, 8)
    ):  # An expression that comes and goes, faintly or slowly.
        action = list(TICS.values())[rng.integers(3, 11)]
        pace_s = rng.uniform(0.3, 3)
        yield Movement(
            time_s, pace_s, rng.uniform(0, 4), pace_s, _varied(action, rng) * 0.12 * pace_s
        )


def _sway(rng: Generator) -> Floats:
    hertz = np.exp(rng.uniform(np.log(0.03), np.log(0.7), (5, len(CONTROLS))))
    size = np.zeros(len(CONTROLS))
    size[columns(TURNS)] = np.exp(rng.uniform(np.log(0.001), np.log(0.015)))
    size[columns(SHIFTS)] = np.exp(rng.uniform(np.log(0.002), np.log(0.05))) * np.array(
        [1, 1, 0.15]
    )
    phase = rng.uniform(0, 2 * np.pi, hertz.shape)
    return np.array([hertz, phase, size * np.sqrt(0.2 / hertz)])


def _varied(action: Action, rng: Generator) -> Floats:
    """No two tics are quite alike: each has its own strength, mixture and side."""
    strength, mirrored = rng.uniform(0.6, 1.7), rng.random() < 0.5
    varied = {}
    for name, value in action.items():
        if mirrored and name in ("mouth_aside", "jaw_aside", "turn", "tilt", "shift_x"):
            value = -value
        scale = 1 if name.endswith("lid") else strength * rng.uniform(0.75, 1.25)
        varied[name.replace("left", "right") if mirrored else name] = value * scale
    return _peak(varied)


def _peak(action: Action) -> Floats:
    return np.array(
        [
            action.get(name, action.get(name.removeprefix("left_").removeprefix("right_"), 0.0))
            for name in CONTROLS
        ]
    )
