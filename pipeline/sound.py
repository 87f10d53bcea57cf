"""One channel of audio in memory."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from pipeline.types import Floats


@dataclass(frozen=True)
class Sound:
    """Samples with full scale at 1."""

    samples: Floats
    rate_hz: int

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz

    def between(self, start_s: float, end_s: float) -> Self:
        first, last = round(start_s * self.rate_hz), round(end_s * self.rate_hz)
        return type(self)(self.samples[first:last], self.rate_hz)

    def resampled(self, rate_hz: int) -> Self:
        if rate_hz == self.rate_hz:
            return self
        # Padded to whole seconds, the spectrum has the same bins at either rate.
        seconds = int(self.duration_s + 1.1)
        spectrum = np.fft.rfft(self.samples, seconds * self.rate_hz, norm="forward")
        samples = np.fft.irfft(spectrum, seconds * rate_hz, norm="forward")
        return type(self)(samples[: math.ceil(self.duration_s * rate_hz)], rate_hz)
