"""The waveform, spectrogram and pitch that an expert sees, at no more detail than a screen has."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pipeline.sound import Sound
from pipeline.types import Floats, Pixels
from pipeline.voice.vowel import Frames

COLUMNS = 1000
RANGE_DB = 70


@dataclass(frozen=True)
class Overview:
    """Each array's columns divide the whole recording evenly."""

    waveform: Floats
    """The lowest and the highest sample of each column, as two rows."""
    spectrogram: Pixels
    """From 0 Hz in the first row to 4 kHz in the last. 255 is the loudest, and 0 is 70 dB less."""
    pitch_hz: Floats

    @classmethod
    def of(cls, sound: Sound, frames: Frames) -> Self:
        samples, starts = sound.samples, _column_starts(len(sound.samples))
        waveform = [np.minimum.reduceat(samples, starts), np.maximum.reduceat(samples, starts)]
        starts = _column_starts(len(frames.spectra))
        level_db = 10 * np.log10(np.maximum.reduceat(frames.spectra, starts).T)
        shades = 255 * (1 + (level_db - max(level_db.max(), -RANGE_DB)) / RANGE_DB).clip(0)
        return cls(
            np.array(waveform, np.float32),
            shades.astype(np.uint8),
            frames.pitch_hz[starts].astype(np.float32),
        )


def _column_starts(size: int) -> list[int]:
    count = min(size, COLUMNS)
    return [column * size // count for column in range(count)]
