"""A measured figure beside what it should be. Each benchmark's `run()` yields these."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    name: str
    value: float
    at_least: float = -math.inf
    at_most: float = math.inf

    @property
    def met(self) -> bool:
        return self.at_least <= self.value <= self.at_most

    def __str__(self) -> str:
        bound = f">= {self.at_least:g}" if self.at_most == math.inf else f"<= {self.at_most:g}"
        return f"  {'ok  ' if self.met else 'MISS'} {self.name}: {self.value:.3g} ({bound})"
