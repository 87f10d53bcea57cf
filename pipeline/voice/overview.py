"""The waveform, spectrogram and pitch that an expert sees, at no more detail than a screen has."""

import zlib
from base64 import b64encode
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pipeline.sound import Sound
from pipeline.types import Floats, Pixels
from pipeline.voice.vowel import Frames

COLUMNS = 600
RANGE_DB = 70
QUIETEST_PEAK = 0.01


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
        bands = frames.spectra[:, 1::2] + frames.spectra[:, 2::2]
        level_db = 10 * np.log10(np.maximum.reduceat(bands, starts).T)
        shades = 255 * (1 + (level_db - max(level_db.max(), -RANGE_DB)) / RANGE_DB).clip(0)
        return cls(
            np.array(waveform, np.float32),
            shades.astype(np.uint8),
            frames.pitch_hz[starts].astype(np.float32),
        )

    def as_json(self) -> dict[str, Any]:
        """The waveform is in per cent of its peak. The spectrogram is deflated, in base 64."""
        peak = max(float(np.abs(self.waveform).max()), QUIETEST_PEAK)
        coarse = self.spectrogram // 8 * 8
        return {
            "waveform": np.rint(100 * self.waveform / peak).astype(int).tolist(),
            "spectrogram": b64encode(zlib.compress(coarse.tobytes())).decode(),
            "pitch_hz": [None if np.isnan(hz) else round(hz, 1) for hz in self.pitch_hz.tolist()],
        }


def _column_starts(size: int) -> list[int]:
    count = min(size, COLUMNS)
    return [column * size // count for column in range(count)]
