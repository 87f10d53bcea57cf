"""Synthetic sustained vowels with a known pitch, jitter, shimmer and noise."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from pipeline.media.audio import write_sound
from pipeline.sound import Sound
from pipeline.types import Floats

FORMANTS_OF_AH = ((730, 130, 1.0), (1150, 140, 0.6), (2500, 200, 0.12), (3300, 260, 0.05))
"""Each resonance's frequency and bandwidth in Hz, and its amplitude."""
RING_S = 0.03
FADE_S = 0.02


@dataclass(frozen=True)
class Vowel:
    """Jitter and shimmer are Praat's "local" ones: the mean change from one cycle to the next."""

    duration_s: float = 3.0
    pitch_hz: float = 120.0
    jitter_pct: float = 0.4
    shimmer_pct: float = 3.0
    hnr_db: float = 25.0
    tremor_semitones: float = 0.0
    tremor_hz: float = 5.0
    formants: tuple[tuple[float, float, float], ...] = FORMANTS_OF_AH
    seed: int = 0

    @classmethod
    def draw(cls, *, disordered: bool, seed: int) -> Self:
        """A steady voice, or a rough, breathy and tremulous one. Neither is any real person's."""
        rng = np.random.default_rng(seed)
        roughness = rng.uniform(2, 3) if disordered else rng.uniform(0.8, 1.2)
        return cls(
            duration_s=rng.uniform(3, 5),
            pitch_hz=rng.uniform(110, 220),
            jitter_pct=0.45 * roughness,
            shimmer_pct=4 * roughness,
            hnr_db=26 - 5 * roughness,
            tremor_semitones=0.1 * roughness**2,
            tremor_hz=rng.uniform(4, 6),
            seed=seed,
        )

    def render(self, rate_hz: int = 44_100) -> Sound:
        """Ring the formants at each glottal pulse, at its exact time and not the nearest sample."""
        rng = np.random.default_rng(self.seed)
        cycles = np.arange(round(self.duration_s * self.pitch_hz))
        tremor = self.tremor_semitones * np.sin(2 * np.pi * self.tremor_hz * cycles / self.pitch_hz)
        periods_s = _perturbed(rng, len(cycles), self.jitter_pct) / self.pitch_hz
        pulses_s = np.cumsum(periods_s * 2 ** (-tremor / 12))
        strengths = _perturbed(rng, len(cycles), self.shimmer_pct)

        indices = np.ceil(pulses_s * rate_hz).astype(int)[:, None] + np.arange(
            int(RING_S * rate_hz)
        )
        since_s = indices / rate_hz - pulses_s[:, None]
        rings = sum(
            amplitude * np.exp(-np.pi * width * since_s) * np.sin(2 * np.pi * hertz * since_s)
            for hertz, width, amplitude in self.formants
        )
        size = round(self.duration_s * rate_hz)
        voice = np.bincount(indices.ravel(), (strengths[:, None] * rings).ravel(), size)[:size]
        voice = voice - voice.mean()
        voice += rng.normal(0, voice.std() * 10 ** (-self.hnr_db / 20), size)
        edge_s = np.minimum(np.arange(size), np.arange(size)[::-1]) / rate_hz
        return Sound(0.5 * voice / np.abs(voice).max() * np.minimum(1, edge_s / FADE_S), rate_hz)

    def write(self, target: Path) -> None:
        """A 16-bit WAV file, with half a second of silence at each end."""
        sound = self.render()
        samples = np.pad(sound.samples, sound.rate_hz // 2)
        write_sound(Sound(samples, sound.rate_hz), target, "pcm_s16le")


def _perturbed(rng: np.random.Generator, count: int, percent: float) -> Floats:
    """Values about 1 whose neighbours differ by `percent` on average."""
    noise = rng.normal(size=count)
    values: Floats = 1 + (noise - noise.mean()) * percent / 100 / np.abs(np.diff(noise)).mean()
    return values
