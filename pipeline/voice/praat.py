"""The 26 lines of Praat's voice report, which are the features of Sakar et al. (2013)."""

import re

import numpy as np
import parselmouth
from parselmouth.praat import call

from pipeline.sound import Sound
from pipeline.types import Floats

FLOOR_HZ, CEILING_HZ = 75, 600
PERIOD_FACTOR, AMPLITUDE_FACTOR, SILENCE_THRESHOLD, VOICING_THRESHOLD = 1.3, 1.6, 0.03, 0.45
QUICK_RATE_HZ = 11_025
SPARSE_STEP_S = 0.04
HARMONICITY = ("autocorrelation", "nhr", "hnr_db")

REPORT_LINES = {  # In the order of Sakar's table.
    "jitter_local_pct": "Jitter (local)",
    "jitter_absolute_s": "Jitter (local, absolute)",
    "jitter_rap_pct": "Jitter (rap)",
    "jitter_ppq5_pct": "Jitter (ppq5)",
    "jitter_ddp_pct": "Jitter (ddp)",
    "shimmer_local_pct": "Shimmer (local)",
    "shimmer_local_db": "Shimmer (local, dB)",
    "shimmer_apq3_pct": "Shimmer (apq3)",
    "shimmer_apq5_pct": "Shimmer (apq5)",
    "shimmer_apq11_pct": "Shimmer (apq11)",
    "shimmer_dda_pct": "Shimmer (dda)",
    "autocorrelation": "Mean autocorrelation",
    "nhr": "Mean noise-to-harmonics ratio",
    "hnr_db": "Mean harmonics-to-noise ratio",
    "pitch_median_hz": "Median pitch",
    "pitch_mean_hz": "Mean pitch",
    "pitch_sd_hz": "Standard deviation",
    "pitch_min_hz": "Minimum pitch",
    "pitch_max_hz": "Maximum pitch",
    "pulses": "Number of pulses",
    "periods": "Number of periods",
    "period_mean_s": "Mean period",
    "period_sd_s": "Standard deviation of period",
    "unvoiced_pct": "Fraction of locally unvoiced frames",
    "voice_breaks": "Number of voice breaks",
    "voice_breaks_pct": "Degree of voice breaks",
}
GROW_WITH_LENGTH = {"pulses", "periods", "voice_breaks"}


def voice_report(sound: Sound) -> dict[str, float | None]:
    """Each line's value, or None where Praat calls it undefined.

    The cost of a pitch frame grows as the rate squared. So at a high rate, the pitch that guides
    the search for pulses comes from a slower copy, and the harmonicity from fewer frames.
    """
    voice = _to_praat(sound)
    if sound.rate_hz <= 2 * QUICK_RATE_HZ:
        return _with_pulses(voice, _pitch(voice))
    report = _with_pulses(voice, _pitch(_to_praat(sound.resampled(QUICK_RATE_HZ))))
    no_pulses = call("Create empty PointProcess", "none", 0, voice.duration)
    full_band = _report(voice, _pitch(voice, SPARSE_STEP_S), no_pulses)
    return report | {name: full_band[name] for name in HARMONICITY}


def pitch_at(sound: Sound, times_s: Floats) -> Floats:
    """The pitch in Hz at evenly spaced times, NaN where there is none.

    Autocorrelation follows intonation better than the report's cross-correlation. Nothing is
    dropped for being quiet, or one slammed door would silence a soft voice.
    """
    pitch = _to_praat(sound).to_pitch_ac(
        time_step=times_s[1] - times_s[0],
        pitch_floor=FLOOR_HZ,
        pitch_ceiling=CEILING_HZ,
        silence_threshold=0.001,
    )
    nearest = np.rint((times_s - pitch.x1) / pitch.dx).astype(int).clip(0, pitch.nx - 1)
    hertz = pitch.selected_array["frequency"][nearest]
    return np.where(hertz > 0, hertz, np.nan)


def _pitch(voice: parselmouth.Sound, step_s: float | None = None) -> parselmouth.Pitch:
    return voice.to_pitch_cc(step_s, FLOOR_HZ, pitch_ceiling=CEILING_HZ)


def _with_pulses(voice: parselmouth.Sound, pitch: parselmouth.Pitch) -> dict[str, float | None]:
    return _report(voice, pitch, call([voice, pitch], "To PointProcess (cc)"))


def _report(
    voice: parselmouth.Sound, pitch: parselmouth.Pitch, pulses: parselmouth.Data
) -> dict[str, float | None]:
    limits = PERIOD_FACTOR, AMPLITUDE_FACTOR, SILENCE_THRESHOLD, VOICING_THRESHOLD
    report = call([voice, pitch, pulses], "Voice report", 0, 0, FLOOR_HZ, CEILING_HZ, *limits)
    values = dict(re.findall(r"^ +(.+?): ([^\s%]+)", report, re.MULTILINE))
    return {
        name: None if "undefined" in values[line] else float(values[line])
        for name, line in REPORT_LINES.items()
    }


def _to_praat(sound: Sound) -> parselmouth.Sound:
    return parselmouth.Sound(sound.samples.astype(float), sound.rate_hz)
