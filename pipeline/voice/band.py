"""The telephone's band, in which any microphone's recording can be compared with any other's."""

import numpy as np

from pipeline.sound import Sound

RATE_HZ = 8000
LOW_HZ, HIGH_HZ = 300, 3400
RMS = 0.1


def telephone_band(sound: Sound) -> Sound:
    """Bring a sound that is not silent to the same rate, bandwidth and level as every other."""
    samples = sound.resampled(RATE_HZ).samples.astype(float)
    size = int(sound.duration_s + 1.1) * RATE_HZ
    hertz = np.fft.rfftfreq(size, 1 / RATE_HZ)
    gain = hertz**8 / (hertz**8 + float(LOW_HZ) ** 8) / (1 + (hertz / HIGH_HZ) ** 48)
    passed = np.fft.irfft(np.fft.rfft(samples - samples.mean(), size) * gain)[: len(samples)]
    return Sound(passed * RMS / np.std(passed), RATE_HZ)
