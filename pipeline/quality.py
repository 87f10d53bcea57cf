"""What is wrong with a recording that could still be read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """A quality finding. One that `undermines` the prediction sends the case to an expert."""

    code: str
    message: str
    undermines: bool = True
