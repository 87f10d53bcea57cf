"""What a simulated person does while sitting still: tics, over all the movement that is not one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from pipeline.annotations.marks import CHECKED, Mark
from pipeline.synthetic.anatomy import CONTROLS, SHIFTS, TURNS
from pipeline.synthetic.repertoire import BLINK, EXPRESSIONS, TICS, Action, peak, varied_peak
from pipeline.types import Bools, Floats

TIC_SECOND_SHARE = 0.08
SETTLING = {**dict.fromkeys(TURNS, 0.05), "shift_x": 0.15, "shift_y": 0.1, "zoom": 0.02}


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

    @property
    def marks(self) -> list[Mark]:
        """The truth as a faultless annotation of the whole recording."""
        starts_ms = (1000 * np.flatnonzero(self.tic_seconds)).tolist()
        tics = [Mark(start_ms, start_ms + 1000, "motor") for start_ms in starts_ms]
        return [Mark(0, 1000 * self.duration_s, CHECKED), *tics]


def _tics(habits: Habits, duration_s: int, rng: Generator) -> Iterator[Movement]:
    def pause_s() -> float:
        return rng.gamma(3, 20 / habits.bouts_per_min)

    time_s = rng.random() * pause_s()  # Filming starts part of the way through one.
    while time_s < duration_s:
        for _ in range(1 + rng.poisson(habits.tics_per_bout - 1)):
            action = habits.repertoire[int(rng.integers(len(habits.repertoire)))]
            if action is BLINK:
                movements = [*_blink_bout(time_s, rng)]
            else:
                rise_s = rng.uniform(0.12 if set(action) & {*TURNS, *SHIFTS} else 0.07, 0.3)
                hold_s, fall_s = min(rng.exponential(0.25), 2), rise_s * rng.uniform(1, 1.6)
                movements = [Movement(time_s, rise_s, hold_s, fall_s, varied_peak(action, rng))]
            yield from movements
            time_s = movements[-1].end_s + rng.uniform(0.05, 0.6)
        time_s += pause_s()


def _blink_bout(time_s: float, rng: Generator) -> Iterator[Movement]:
    for _ in range(rng.integers(3, 7)):
        blink = Movement(time_s, 0.07, rng.uniform(0.04, 0.08), 0.1, peak(BLINK))
        yield blink
        time_s = blink.end_s + rng.uniform(0.02, 0.1)


def _ordinary(duration_s: int, rng: Generator) -> Iterator[Movement]:
    def moments(per_min: float, apart_s: float = 0) -> Floats:
        times_s = np.cumsum(apart_s + rng.exponential(60 / per_min, duration_s))
        return times_s[times_s < duration_s]

    slowness = rng.uniform(0.8, 2.2)
    for time_s in moments(rng.uniform(8, 40), apart_s=0.9):
        rise_s, hold_s, fall_s = slowness * rng.uniform([0.05, 0, 0.09], [0.09, 0.1, 0.16])
        yield Movement(time_s, rise_s, hold_s, fall_s, peak({"lid": rng.uniform(0.6, 1)}))
        if rng.random() < 0.08:
            yield Movement(time_s + 0.35 * slowness, rise_s, hold_s, fall_s, peak(BLINK))
    for time_s in moments(rng.uniform(2, 12)):  # The lids follow the gaze, and the head a little.
        glance = {"lid": rng.uniform(-0.15, 0.5), "turn": rng.normal(0, 0.008)}
        yield Movement(time_s, 0.1, rng.uniform(0.3, 4), 0.15, peak(glance))
    for time_s in moments(rng.uniform(0.5, 3)):  # Settling in the chair.
        settle = peak({name: rng.normal(0, size) for name, size in SETTLING.items()})
        yield Movement(time_s, rng.uniform(1, 3), rng.uniform(0, 10), rng.uniform(1, 3), settle)
    for time_s in moments(rng.uniform(1, 8)):  # An expression that is either faint or slow.
        action = EXPRESSIONS[str(rng.choice(list(EXPRESSIONS)))]
        pace_s, hold_s = rng.uniform(0.3, 3), rng.uniform(0, 4)
        yield Movement(time_s, pace_s, hold_s, pace_s, varied_peak(action, rng) * 0.12 * pace_s)


def _sway(rng: Generator) -> Floats:
    hertz = np.exp(rng.uniform(np.log(0.03), np.log(0.7), (5, len(CONTROLS))))
    turning, shifting = np.exp(rng.uniform(np.log([0.001, 0.002]), np.log([0.015, 0.05])))
    size = peak(dict.fromkeys(TURNS, turning) | dict.fromkeys(SHIFTS, shifting))
    size[CONTROLS.index("zoom")] *= 0.15
    phase = rng.uniform(0, 2 * np.pi, hertz.shape)
    return np.array([hertz, phase, size * np.sqrt(0.2 / hertz)])
