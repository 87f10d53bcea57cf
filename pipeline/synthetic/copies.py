"""One sound, as different recorders would have saved it."""

from pathlib import Path

import numpy as np

from pipeline.media.audio import write_sound
from pipeline.sound import Sound


def write_copies(sound: Sound, folder: Path) -> list[Path]:
    rate_hz = sound.rate_hz
    silence = (round(1.234 * rate_hz), 2 * rate_hz)
    copies = {
        "48-khz-stereo.wav": (sound.resampled(48_000), "pcm_s24le", "stereo"),
        "compressed.m4a": (sound.resampled(44_100), "aac", "mono"),
        "20-db-quieter.wav": (Sound(sound.samples / 10, rate_hz), "pcm_s16le", "mono"),
        "padded.flac": (Sound(np.pad(sound.samples, silence), rate_hz), "flac", "mono"),
    }
    for name, (copy, codec, layout) in copies.items():
        write_sound(copy, folder / name, codec, layout=layout)
    return [folder / name for name in copies]
