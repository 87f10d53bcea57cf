"""Long foot-switch walks, cut as short and made as noisy as a video's."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from models.gait.features import FEATURES
from pipeline.gait.measures import timing_measures
from pipeline.gait.strides import Strides
from pipeline.types import Floats, Ints

WINDOWS_PER_PERSON = 20


class Noise(NamedTuple):
    jitter_s: tuple[float, float]
    """The range of the SD of an event's error, drawn once for each window."""
    bias_s: float
    """The SD of an error in swing time that is the same all through a window."""


NO_NOISE = Noise((0, 0), 0)
VIDEO_NOISE = Noise((0.008, 0.028), 0.02)


@dataclass(frozen=True)
class Windows:
    """Each window's person, its rows of every feature set (padded with NaN), and its measures."""

    people: Ints
    rows: dict[str, Floats]
    measures: dict[str, Floats]

    @classmethod
    def of(cls, windows: list[Strides], people: Ints) -> Self:
        rows = {name: _stack([make(w) for w in windows]) for name, make in FEATURES.items()}
        measured = [timing_measures(window) for window in windows]
        return cls(people, rows, {k: np.array([m[k] for m in measured]) for k in measured[0]})

    def only(self, people: Ints) -> Self:
        chosen = np.isin(self.people, people)
        return type(self)(
            self.people[chosen],
            {name: rows[chosen] for name, rows in self.rows.items()},
            {name: values[chosen] for name, values in self.measures.items()},
        )


def cut_windows(
    walks: tuple[Strides, ...], per_foot: int | None, noise: Noise, seed: int
) -> Windows:
    """As many windows for one person as for another. With no length, each walk whole."""
    if per_foot is None:
        return Windows.of(list(walks), np.arange(len(walks)))
    random = np.random.default_rng(seed)
    windows = [
        _disturb(walk[start : start + 2 * per_foot], noise, random).without_outliers()
        for walk in walks
        for start in random.integers(max(len(walk) - 2 * per_foot, 0) + 1, size=WINDOWS_PER_PERSON)
    ]
    return Windows.of(windows, np.repeat(np.arange(len(walks)), WINDOWS_PER_PERSON))


def _disturb(strides: Strides, noise: Noise, random: np.random.Generator) -> Strides:
    """Move each event, so that neighbouring strides' errors are tied as they are in a video."""
    strike_s, off_s = random.normal(0, random.uniform(*noise.jitter_s), (2, len(strides) + 2))
    stride_error_s = strike_s[2:] - strike_s[:-2]
    swing_error_s = strike_s - off_s + random.normal(0, noise.bias_s)
    support_error_s = stride_error_s - swing_error_s[2:] - swing_error_s[1:-1]
    return replace(
        strides,
        stride_s=strides.stride_s + stride_error_s,
        swing_s=strides.swing_s + swing_error_s[2:],
        double_support_s=strides.double_support_s + support_error_s,
    )


def _stack(tables: list[Floats]) -> Floats:
    stacked = np.full((len(tables), max(map(len, tables)), tables[0].shape[1]), np.nan)
    for target, table in zip(stacked, tables, strict=True):
        target[: len(table)] = table
    return stacked
