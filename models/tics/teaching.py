"""Which stretch of a recording the detector would learn most from."""

from collections.abc import Sequence

import numpy as np

from models.results import Stretch
from models.tics.scores import TIC_THRESHOLD
from pipeline.annotations.marks import CHECKED, Mark, per_second
from pipeline.types import Floats

STRETCH_S = 20


def most_doubtful(probability: Floats, marks: Sequence[Mark]) -> Stretch | None:
    """The stretch with the most doubt in the seconds that nobody has checked.

    A second's doubt is 1 at the threshold, and 0 where the detector is sure or sees no face.
    """
    checked = per_second([mark for mark in marks if mark.kind == CHECKED], len(probability))
    doubt = np.nan_to_num(1 - np.abs(probability - TIC_THRESHOLD) / TIC_THRESHOLD)
    doubt[[second is not None for second in checked]] = 0
    if not doubt.any():
        return None
    length_s = min(STRETCH_S, len(doubt))
    sums = np.convolve(doubt, np.ones(length_s), "valid")
    start_s = int(sums.argmax())
    return Stretch(start_s, start_s + length_s, float(sums[start_s]))
