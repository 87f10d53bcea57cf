"""What the experts' marks say of each second, to a detector that sees only the face."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import numpy as np

from pipeline.annotations.marks import CHECKED, Mark, per_second, spans
from pipeline.tics.regions import TYPICAL
from pipeline.types import Bools

IN_VIEW = {"", "face", "neck", *TYPICAL}
FEWEST_COUNTED_S = 20


@dataclass(frozen=True)
class Marked:
    """A second that is neither a `tic` nor `free` is unknown."""

    tic: Bools
    free: Bools
    checked: Bools
    """Known, and in a stretch that was watched in full. Elsewhere, the marks were chosen."""
    tics_per_min: float | None
    """Motor tics of any region, in each expert's checked stretches."""

    @classmethod
    def of(cls, experts: Sequence[Sequence[Mark]], tracked: Bools) -> Self:
        """A second is unknown if experts differ on it, or if its only tic is not in view."""
        seen, denied, unseen, checked = np.zeros((4, len(tracked)), bool)
        for marks in experts:
            visible = [m for m in marks if m.kind == "motor" and m.region in IN_VIEW]
            its_seen = _seconds(visible, len(tracked), True)
            seen |= its_seen
            unseen |= _seconds(marks, len(tracked), True) & ~its_seen
            denied |= _seconds(marks, len(tracked), False)
            checked |= _seconds([m for m in marks if m.kind == CHECKED], len(tracked), False)
        tic, free = tracked & seen & ~denied, tracked & denied & ~seen & ~unseen
        rates = [rate for rate in map(_rate, experts) if rate is not None]
        return cls(tic, free, checked & (tic | free), fmean(rates) if rates else None)

    @property
    def known(self) -> Bools:
        return self.tic | self.free


def _seconds(marks: Sequence[Mark], seconds: int, answer: bool) -> Bools:
    return np.array([each is answer for each in per_second(marks, seconds)], bool)


def _rate(marks: Sequence[Mark]) -> float | None:
    checked = spans(mark for mark in marks if mark.kind == CHECKED)
    checked_ms = sum(end - start for start, end in checked)
    if checked_ms < 1000 * FEWEST_COUNTED_S:
        return None
    starts_ms = [mark.start_ms for mark in marks if mark.kind == "motor"]
    return 60_000 * sum(a <= at < b for at in starts_ms for a, b in checked) / checked_ms
