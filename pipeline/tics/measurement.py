"""All that the tic models need to know of a recording."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from pipeline.quality import Finding
from pipeline.tics.features import FEATURES, RESTING_WINDOW_S, per_second
from pipeline.tics.findings import findings, speech
from pipeline.tics.runs import find_jumps, runs, within
from pipeline.tics.signals import signals_of
from pipeline.tracking.roster import Person
from pipeline.tracking.track import Track
from pipeline.types import Bools, Floats

# A long recording is described a block at a time, to keep memory flat. With this much context on
# either side, the result is the same.
BLOCK_S, CONTEXT_S = 180, RESTING_WINDOW_S // 2 + 2


@dataclass(frozen=True)
class TicMeasurement:
    duration_s: float
    size_px: tuple[int, ...]
    """The upright picture's width and height, in which the landmarks lie."""
    markers: Track
    flow_px: Floats
    """How far the skin moved at each of the `SKIN` markers, in each frame."""
    feature_names: tuple[str, ...]
    features: Floats
    """One row for each whole second, NaN where the face was not tracked."""
    quality: tuple[Finding, ...]
    people: tuple[Person, ...] = ()
    """Everyone who was in view, starting with the one whom the tracker chose by itself."""
    person: int = 0
    """Which of them was measured."""

    @property
    def tracked(self) -> Bools:
        return np.isfinite(self.features[:, 0])

    @classmethod
    def of(
        cls,
        markers: Track,
        flow_px: Floats,
        duration_s: float,
        size_px: tuple[int, ...],
        quality: Iterable[Finding] = (),
    ) -> Self:
        # Containers that count in milliseconds make 30 s of video last 29.999.
        duration_s = round(duration_s, 2)
        jumps = find_jumps(markers, flow_px)
        steady_px = np.where(jumps.jolts[:, None, None], 0, flow_px)
        whole_runs = runs(markers, jumps.cuts)

        features = np.empty((int(duration_s), len(FEATURES)), np.float32)
        speech_s = []
        for start in range(0, len(features), BLOCK_S):
            block = slice(start, start + BLOCK_S)
            frames = np.searchsorted(markers.time_s, [start - CONTEXT_S, block.stop + CONTEXT_S])
            signals = [
                signals_of(markers.time_s[run], markers.points[run], steady_px[run])
                for run in within(whole_runs, *frames)
            ]
            features[block] = per_second(signals, len(features))[block]
            speech_s += speech(signals)
        found = findings(markers, size_px, jumps.cuts, speech_s, features)
        return cls(duration_s, size_px, markers, flow_px, FEATURES, features, (*quality, *found))
