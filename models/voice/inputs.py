"""The measures that a model may use. None of them grows with the vowel's length or level."""

from collections.abc import Sequence

import numpy as np

from pipeline.types import Floats
from pipeline.voice.measurement import HeldVowel

_PERTURBATION = ("jitter_local_pct", "jitter_ppq5_pct", "shimmer_local_pct", "shimmer_apq5_pct")
PHONATION = (*_PERTURBATION, "pitch_median_hz", "hnr_db", "cpps_db", "rpde", "dfa", "d2", "ppe")
TIMBRE = tuple(f"mfcc{n}_mean" for n in range(1, 13))
WAVERING = tuple(f"mfcc{n}_{kind}" for kind in ("sd", "delta_sd") for n in range(1, 13))
ALL = (*PHONATION, *TIMBRE, *WAVERING)

_SKEWED = {*_PERTURBATION, "pitch_median_hz", *WAVERING}


def input_row(vowel: HeldVowel, names: Sequence[str] = ALL) -> Floats:
    """The named measures, with the skewed ones as logarithms. NaN where one is undefined."""
    row = np.array([vowel.in_band[name] for name in names], float)
    skewed = np.array([name in _SKEWED for name in names])
    row[skewed] = np.log(row[skewed].clip(1e-3))
    return row
