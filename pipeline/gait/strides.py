"""A series of strides: what a video and a foot switch have in common."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from pipeline.types import Bools, Floats, Ints

# A stride this far from the median is a turn or a stumble. The floor keeps a very regular or very
# short walk from losing ordinary strides.
OUTLIER_SDS = 4.0
OUTLIER_FLOOR = 0.15
SD_PER_MAD = 1.4826

TWELVE_MEASURES = (
    "left_stride_s",
    "right_stride_s",
    "left_swing_s",
    "right_swing_s",
    "left_swing_percent",
    "right_swing_percent",
    "left_stance_s",
    "right_stance_s",
    "left_stance_percent",
    "right_stance_percent",
    "double_support_s",
    "double_support_percent",
)
"""The columns of PhysioNet's gaitndd that follow the elapsed time."""


@dataclass(frozen=True)
class Strides:
    """The strides of both feet in order of time. Each runs from a heel strike to that foot's next.

    Double support is the sum of a stride's two periods on both feet, and NaN where it is unknown.
    """

    left: Bools
    start_s: Floats
    stride_s: Floats
    swing_s: Floats
    double_support_s: Floats

    def __post_init__(self) -> None:
        if {getattr(self, field.name).shape for field in fields(self)} != {(len(self),)}:
            raise ValueError("the strides' measures differ in length")

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, chosen: slice | Bools | Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def stance_s(self) -> Floats:
        return self.stride_s - self.swing_s

    @property
    def end_s(self) -> Floats:
        return self.start_s + self.stride_s

    @property
    def per_foot(self) -> int:
        return len(self) // 2

    def without_outliers(self) -> Self:
        """Filter by median and MAD, since one stride of a minute would hide the rest from an SD."""
        if not len(self):
            return self
        median = np.median(self.stride_s)
        departure = np.abs(self.stride_s - median)
        limit = max(OUTLIER_SDS * SD_PER_MAD * np.median(departure), OUTLIER_FLOOR * median)
        return self[departure <= limit]

    def twelve_measures(self) -> Floats:
        """A row of `TWELVE_MEASURES` for each left stride, with the right one that ends in it."""
        left, right = self[self.left], self[~self.left]
        partner = np.searchsorted(right.end_s, left.start_s)
        paired = np.append(right.end_s, np.inf)[partner] < left.end_s
        partner = np.where(paired, partner, len(right))
        stride_s = np.column_stack([left.stride_s, np.append(right.stride_s, np.nan)[partner]])
        swing_s = np.column_stack([left.swing_s, np.append(right.swing_s, np.nan)[partner]])
        swing_percent = 100 * swing_s / stride_s
        both_s = left.double_support_s
        stance = [stride_s - swing_s, 100 - swing_percent]
        return np.column_stack(
            [stride_s, swing_s, swing_percent, *stance, both_s, 100 * both_s / left.stride_s]
        )
