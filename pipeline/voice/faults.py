"""Why a held sound that can be measured is still not fit to be classified."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pipeline.quality import Finding
from pipeline.sound import Sound
from pipeline.types import Floats
from pipeline.voice.band import RATE_HZ

HEAVY_CLIPPING = 0.05
MACHINE_STEADY_SEMITONES = 0.008
"""From one frame to the next. The steadiest training voice moves by 0.02."""
LINE_HZ = 4
FEWEST_HARMONICS = 4


def faults(vowel: Sound, pitch_hz: Floats) -> Iterator[Finding]:
    steps = np.abs(np.diff(12 * np.log2(pitch_hz)))
    if np.nanmedian(steps) < MACHINE_STEADY_SEMITONES or _is_tone_or_chord(vowel, pitch_hz):
        yield Finding("music", "The sound is steadier than any voice, like a tone or a chord.")
    elif (clipped := clipped_share(vowel)) > HEAVY_CLIPPING:
        yield Finding("clipping", f"{clipped:.0%} of the vowel is clipped: record it more quietly.")


def clipped_share(vowel: Sound) -> float:
    """The share of samples piled up at either extreme, over those that lie just inside it.

    That still shows when the level was lowered, or the flat tops were blurred, after the clipping.
    """
    share = 0.0
    for side in (vowel.samples, -vowel.samples):
        peak = np.quantile(side, 0.999)
        at_peak, near_peak = np.mean(side >= 0.95 * peak), np.mean(side >= 0.85 * peak)
        share += max(0.0, float(at_peak - (near_peak - at_peak)))
    return share


def _is_tone_or_chord(vowel: Sound, pitch_hz: Floats) -> bool:
    """Whether the sound is made of fixed frequencies that are not one voice's harmonics."""
    samples = vowel.resampled(RATE_HZ).samples
    size = min(RATE_HZ, len(samples))
    seconds = sliding_window_view(samples - samples.mean(), size)[:: size // 2] * np.hanning(size)
    power = (np.abs(np.fft.rfft(seconds, RATE_HZ)) ** 2).mean(axis=0)  # 1 Hz a bin.
    around = sliding_window_view(np.pad(power, LINE_HZ), 2 * LINE_HZ + 1)
    sharp = (power == around.max(axis=1)) & (power > 100 * around[:, [0, -1]].max(axis=1))
    lines = np.flatnonzero(sharp & (power > power.max() / 1000))
    energy = around[lines].sum(axis=1)
    if energy.sum() < 0.85 * power.sum():
        return False
    multiples = lines / np.nanmedian(pitch_hz)
    harmonic = np.abs(multiples - np.rint(multiples)) < 0.05
    return bool(len(lines) < FEWEST_HARMONICS or energy[harmonic].sum() < 0.9 * energy.sum())
