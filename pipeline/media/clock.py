"""From a stream's timestamps to the player's seconds."""

from dataclasses import dataclass

RESET_S = 1.0


@dataclass
class Clock:
    """Counts from `origin_s`, or from the first timestamp if none is given."""

    tick_s: float
    origin_s: float | None = None
    _last_s: float = -float("inf")

    def place(self, stamp: int | None, expected_s: float) -> float:
        """The time of a frame. One with no usable stamp follows on, at `expected_s`."""
        if stamp is None:
            return expected_s
        stamp_s = stamp * self.tick_s
        # Camcorder files that were joined end to end each start their clock anew.
        if self.origin_s is None or stamp_s < self._last_s - RESET_S:
            self.origin_s = stamp_s - expected_s
        self._last_s = stamp_s
        return stamp_s - self.origin_s
