"""The shape of the spectrum, how much it wavers, and how clearly the harmonics stand out."""

import numpy as np
from numpy.fft import irfft, rfft, rfftfreq
from numpy.lib.stride_tricks import sliding_window_view

from pipeline.sound import Sound
from pipeline.types import Floats
from pipeline.voice.band import HIGH_HZ, LOW_HZ, RATE_HZ
from pipeline.voice.praat import CEILING_HZ, FLOOR_HZ

STEP_S = 0.01
FRAME_S = 0.04
FFT_SIZE = 512
MEL_BANDS = 20
COEFFICIENTS = 12
FLOOR_DB = 50
"""What lies further below a frame's strongest band is a codec's doing more than the voice's."""
WINDOW_FRAMES = 50
"""Variability is taken over half-seconds, so that a longer vowel does not seem to waver more."""


def power_spectra(sound: Sound) -> Floats:
    """One row for each step of a sound at the band's rate. Frame n is centred on n steps."""
    size, step = round(FRAME_S * RATE_HZ), round(STEP_S * RATE_HZ)
    frames = sliding_window_view(np.pad(sound.samples, size // 2), size)[::step]
    power: Floats = np.abs(rfft(frames * np.hanning(size), FFT_SIZE)) ** 2 + 1e-20
    return power


def mel_cepstra(spectra: Floats) -> Floats:
    """MFCCs 1 to 12 of the telephone band, in dB. The level, coefficient 0, is left out."""
    mels = np.log1p(rfftfreq(FFT_SIZE, 1 / RATE_HZ) / 700)
    edges = np.linspace(np.log1p(LOW_HZ / 700), np.log1p(HIGH_HZ / 700), MEL_BANDS + 2)
    bands = spectra @ np.maximum(0, 1 - np.abs(mels[:, None] - edges[1:-1]) / (edges[1] - edges[0]))
    floor = bands.max(axis=1, keepdims=True) * 10 ** (-FLOOR_DB / 10)
    angles = (
        np.outer(np.arange(MEL_BANDS) + 0.5, np.arange(1, COEFFICIENTS + 1)) * np.pi / MEL_BANDS
    )
    cepstra: Floats = 10 * np.log10(bands + floor) @ np.cos(angles) * np.sqrt(2 / MEL_BANDS)
    return cepstra


def cepstral_measures(vowel: Sound) -> dict[str, float]:
    """Smoothed cepstral peak prominence, and each MFCC's mean, SD and SD from frame to frame."""
    edge = round(FRAME_S / STEP_S / 2)
    spectra = power_spectra(vowel)[edge:-edge]
    windows = sliding_window_view(mel_cepstra(spectra), WINDOW_FRAMES, axis=0)
    summaries = {
        "mean": windows.mean(axis=2),
        "sd": windows.std(axis=2),
        "delta_sd": np.diff(windows).std(axis=2),
    }
    return {"cpps_db": _peak_prominence(spectra)} | {
        f"mfcc{number}_{name}": float(value)
        for name, summary in summaries.items()
        for number, value in enumerate(np.median(summary, axis=0), start=1)
    }


def _peak_prominence(spectra: Floats) -> float:
    """The height of the cepstrum's peak at the pitch period over its trend (Hillenbrand 1996)."""
    floor = spectra.max(axis=1, keepdims=True) * 10 ** (-FLOOR_DB / 10)
    power = irfft(np.log(spectra + floor))[:, : FFT_SIZE // 2] ** 2
    cepstra = 10 * np.log10(sliding_window_view(power, 5, axis=0).mean(axis=2).clip(1e-20))
    lags = np.arange(RATE_HZ // 1000, FFT_SIZE // 2)
    slope, intercept = np.polyfit(lags, cepstra[:, lags].T, 1)
    periods = np.arange(RATE_HZ // CEILING_HZ, RATE_HZ // FLOOR_HZ + 1)
    above = cepstra[:, periods] - np.outer(slope, periods) - intercept[:, None]
    return float(np.median(above.max(axis=1)))
