"""Motion capture with laboratory gait events, and how closely we find them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from pipeline.gait.events import HEEL_STRIKE, TOE_OFF, TYPES, Delay, Event, extremes, find_events
from pipeline.gait.passes import Pass, find_passes
from pipeline.gait.swaps import swap_legs
from pipeline.tracking import skeleton
from pipeline.types import Floats

MARKERS = {
    "{}.GTR": skeleton.HIPS,
    "{}.Knee": skeleton.KNEES,
    "{}.Ankle": skeleton.ANKLES,
    "{}.Heel": skeleton.HEELS,
    "{}.MT1": skeleton.TOES,
    "{}SHO": skeleton.SHOULDERS,
    "{}EL": skeleton.ELBOWS,
    "{}WL": skeleton.WRISTS,
}
# The force plates repeat the events, and have one that is missing otherwise.
EVENTS = {"HS": HEEL_STRIKE, "ON": HEEL_STRIKE, "TO": TOE_OFF}
FRAME_STEP = 5  # From 150 Hz to 30.
NOISE_MM = 10
SWAPS_PER_FRAME, LONGEST_SWAP_FRAMES = 0.06, 8
ROOM_MM = (20_000, 4000)
FOUND_WITHIN_S = 0.15


@dataclass(frozen=True)
class Capture:
    """Landmarks in metres, as a synthetic walker's. A head is made up, and a trunk if need be."""

    name: str
    time_s: Floats
    landmarks: Floats
    events: list[Event]
    has_arms: bool

    @classmethod
    def read(cls, markers: Path) -> Self:
        table = pd.read_csv(markers)

        def marker(name: str) -> Floats:
            metres: Floats = (
                table[[f"{name}_{axis}" for axis in "xyz"]].to_numpy(float) * (1, 1, -1) / 1000
            )
            return metres

        above_hips = (marker("L.GTR") + marker("R.GTR")) / 2 + (0, 0.5, 0)
        landmarks = np.repeat(above_hips[:, None], skeleton.LANDMARKS, axis=1)
        for pattern, pair in MARKERS.items():
            if f"{pattern.format('L')}_x" in table:
                landmarks[:, pair] = np.stack([marker(pattern.format(s)) for s in "LR"], axis=1)
        neck = landmarks[:, skeleton.SHOULDERS].mean(axis=1, keepdims=True)
        head = [(0.16, 0.18, 0), (0.05, 0.19, 0.07), (0.05, 0.19, -0.07)]
        landmarks[:, [skeleton.NOSE, *skeleton.EARS]] = neck + head

        listed = pd.read_csv(str(markers).replace(".markers.", ".events."))
        events = {
            Event(time_s, "left" if name[0] == "L" else "right", EVENTS[name[1:]])
            for time_s, name in zip(listed.time_s, listed.event, strict=True)
            if name[1:] in EVENTS
        }
        name = markers.name.split(".")[0]
        return cls(name, table.time_s.to_numpy(), landmarks, sorted(events), "LSHO_x" in table)

    def noisy_passes(self, seed: int) -> list[Pass]:
        """As a tracker sees it from the side, at 30 fps, with a fifth of the frames swapped."""
        random = np.random.default_rng(seed)
        frames = slice(seed % FRAME_STEP, None, FRAME_STEP)
        points = self.landmarks[frames, :, :2] * (1000, -1000) + (2000, 3000)
        points += random.normal(0, NOISE_MM, points.shape)
        swapped = np.zeros(len(points), bool)
        for start in np.flatnonzero(random.random(len(points)) < SWAPS_PER_FRAME):
            swapped[start : start + random.integers(LONGEST_SWAP_FRAMES) + 1] = True
        seen = np.ones(points.shape[:2])
        track = skeleton.BodyTrack(self.time_s[frames], swap_legs(points, swapped), seen)
        return find_passes(track, ROOM_MM)


@dataclass(frozen=True)
class Errors:
    """Ours less the truth. An event that was not found is NaN."""

    event_s: Floats
    stride_s: Floats
    extra: int

    @classmethod
    def of(cls, found: Sequence[Event], truth: Sequence[Event]) -> Self:
        errors = np.array([_error(event, found) for event in truth])
        strikes = [[(e.side, e.type) == (s, HEEL_STRIKE) for e in truth] for s in ("left", "right")]
        stride_s = np.concatenate([np.diff(errors[foot]) for foot in strikes])
        return cls(errors, stride_s, len(found) - int(np.isfinite(errors).sum()))

    @classmethod
    def pooled(cls, runs: Sequence[Self]) -> Self:
        event_s, stride_s = (
            np.concatenate(each)
            for each in zip(*((r.event_s, r.stride_s) for r in runs), strict=True)
        )
        return cls(event_s, stride_s, sum(run.extra for run in runs))

    @property
    def found(self) -> float:
        return float(np.isfinite(self.event_s).mean())

    @property
    def event_ms(self) -> float:
        return float(1000 * np.nanmean(np.abs(self.event_s)))

    @property
    def stride_ms(self) -> float:
        return float(1000 * np.nanmean(np.abs(self.stride_s)))

    def __str__(self) -> str:
        return (
            f"{self.found:6.1%} of {len(self.event_s):4} events found, {self.extra} extra, "
            f"{self.event_ms:2.0f} ms out, stride time {self.stride_ms:2.0f} ms out"
        )


def read_captures(folder: Path) -> list[Capture]:
    return [Capture.read(path) for path in sorted(folder.glob("*.markers.csv"))]


def fit_delays(captures: Sequence[Capture]) -> dict[str, Delay]:
    """A constant for heel strikes and a line for toe offs, with each walk counting the same."""
    rows: dict[str, list[Floats]] = {kind: [] for kind in TYPES}
    for capture in captures:
        found = [each for walk in capture.noisy_passes(seed=0) for each in extremes(walk)]
        for kind in TYPES:
            pairs = np.array([(x, _error(e, capture.events)) for e, x in found if e.type == kind])
            rows[kind].append(pairs[np.isfinite(pairs[:, 1])].mean(axis=0))
    excursions, delays_s = np.transpose(rows[TOE_OFF])
    slope, constant = np.polyfit(excursions, delays_s, deg=1).tolist()
    return {
        HEEL_STRIKE: Delay(float(np.mean(rows[HEEL_STRIKE], axis=0)[1])),
        TOE_OFF: Delay(constant, slope),
    }


def held_out_errors(captures: Sequence[Capture], seeds: range) -> Iterator[Errors]:
    """For each walk in turn, with the delays fitted on the others."""
    for capture in captures:
        delays = fit_delays([other for other in captures if other is not capture])
        runs = ([e for p in capture.noisy_passes(s) for e in find_events(p, delays)] for s in seeds)
        yield Errors.pooled([Errors.of(found, capture.events) for found in runs])


def _error(event: Event, others: Sequence[Event]) -> float:
    """How much later the nearest of its kind is."""
    gaps = [o.time_s - event.time_s for o in others if (o.side, o.type) == (event.side, event.type)]
    nearest = min(gaps, key=abs, default=np.inf)
    return nearest if abs(nearest) < FOUND_WITHIN_S else np.nan
