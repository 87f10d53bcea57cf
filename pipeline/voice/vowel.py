"""Find the sustained vowel in a recording, or say what the recording holds in its place."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pipeline.quality import Finding
from pipeline.sound import Sound
from pipeline.types import Bools, Floats
from pipeline.voice import band
from pipeline.voice.cepstrum import STEP_S, mel_cepstra, power_spectra
from pipeline.voice.praat import pitch_at

SHORTEST_S = 1.0
LONGEST_S = 30.0
LONGEST_BREAK_S = 0.25
SILENT_BELOW = 10 ** (-75 / 20)
LEVEL_RANGE_DB = 25
"""How far below the voice's loud moments a sound can be and still be that voice."""
CHANGE_OVER_S, CHANGE_DB = 0.15, 25
"""A held vowel's spectrum moves by 4 to 18 dB in that time, and speech's by 45 or more."""
OFF_NOTE_SEMITONES, OFF_NOTE_SHARE = 1.5, 0.4

SILENCE = Finding("silence", "The recording is silent.")
NOISE = Finding("noise", "The recording holds noise, and no voice can be made out.")
SPEECH = Finding(
    "running_speech", "The sound keeps changing, as in running speech, and no vowel is held."
)
MELODY = Finding("music", "The pitch moves from note to note, as in music, and no vowel is held.")
TOO_SHORT = Finding("too_short", "The vowel is held for less than a second.")


@dataclass(frozen=True)
class Frames:
    """The recording's pitch and spectrum, once each step."""

    pitch_hz: Floats
    """NaN where there is no voice."""
    spectra: Floats

    @classmethod
    def of(cls, sound: Sound) -> Self:
        narrow = sound.resampled(band.RATE_HZ)
        spectra = power_spectra(Sound(narrow.samples - narrow.samples.mean(), narrow.rate_hz))
        pitch_hz = np.full(len(spectra), np.nan)
        if sound.duration_s > CHANGE_OVER_S and not _is_silent(sound):
            pitch_hz = pitch_at(narrow, np.arange(len(spectra)) * STEP_S)
        if np.isfinite(pitch_hz).any():
            level_db = 10 * np.log10(spectra.sum(axis=1))
            voiced_db = np.sort(level_db[np.isfinite(pitch_hz)])
            loud_db = voiced_db[-min(len(voiced_db), _steps(SHORTEST_S / 3))]
            pitch_hz[level_db < loud_db - LEVEL_RANGE_DB] = np.nan
        return cls(pitch_hz, spectra)


def find_vowel(sound: Sound, frames: Frames) -> slice | Finding:
    """The frames of the longest stretch of steady voice, short breaks included."""
    if _is_silent(sound):
        return SILENCE
    if sound.duration_s < SHORTEST_S:
        return TOO_SHORT
    voiced = np.isfinite(frames.pitch_hz)
    changing = _spectral_change_db(frames.spectra) > CHANGE_DB
    held = voiced & ~changing
    stretch = _longest_stretch(_without_blips(held))
    if held[stretch].sum() < _steps(SHORTEST_S):
        if _without_blips(voiced & changing).sum() >= _steps(SHORTEST_S / 2):
            return SPEECH
        return TOO_SHORT if held[stretch].sum() >= _steps(SHORTEST_S / 5) else NOISE

    semitones = 12 * np.log2(frames.pitch_hz[stretch][held[stretch]])
    # A hoarse voice drops by an octave without singing a tune.
    off_note = (semitones - np.quantile(semitones, 0.5, method="lower") + 6) % 12 - 6
    if np.mean(np.abs(off_note) > OFF_NOTE_SEMITONES) > OFF_NOTE_SHARE:
        return MELODY
    return slice(stretch.start, min(stretch.stop, stretch.start + _steps(LONGEST_S)))


def _is_silent(sound: Sound) -> bool:
    return not len(sound.samples) or bool(np.ptp(sound.samples) < 2 * SILENT_BELOW)


def _spectral_change_db(spectra: Floats) -> Floats:
    """How fast the spectrum's outline changes. The median passes over a vowel's start and end."""
    outline, lag = mel_cepstra(spectra)[:, :6], _steps(CHANGE_OVER_S)
    change = np.linalg.norm(outline[lag:] - outline[:-lag], axis=1)
    centred = np.pad(change, (2 * lag + lag // 2, 3 * lag - lag // 2), mode="reflect")
    smooth: Floats = np.median(sliding_window_view(centred, 4 * lag + 1), axis=1)
    return smooth


def _without_blips(flags: Bools) -> Bools:
    """Noise has a pitch now and then, but not for a tenth of a second together."""
    tenth = np.ones(_steps(0.1))
    return np.convolve(np.convolve(flags, tenth, "valid") == len(tenth), tenth) > 0


def _longest_stretch(flags: Bools) -> slice:
    frames = np.flatnonzero(flags)
    stretches = np.split(frames, np.flatnonzero(np.diff(frames) > _steps(LONGEST_BREAK_S)) + 1)
    longest = max(stretches, key=len)
    return slice(int(longest[0]), int(longest[-1]) + 1) if len(longest) else slice(0, 0)


def _steps(seconds: float) -> int:
    return round(seconds / STEP_S)
