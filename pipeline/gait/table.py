"""Stride tables in the format of PhysioNet's gaitndd."""

from pathlib import Path

import numpy as np

from pipeline.errors import InputError
from pipeline.gait.measurement import GaitMeasurement
from pipeline.gait.strides import TWELVE_MEASURES, Strides
from pipeline.quality import Finding
from pipeline.tables.table import read_table
from pipeline.types import Bools, Floats

COLUMNS = ("elapsed_s", *TWELVE_MEASURES)
MOST_LOST = 0.25
STRIDE_RANGE_S = (0.4, 4.0)
SWING_RANGE = (0.05, 0.65)
FROZEN_ROWS = 4  # A failed switch repeats its last stride to the digit.
ROUNDING_S = 0.02


def read_rows(path: Path) -> Floats:
    """The table's numbers. Columns go by name where they have `COLUMNS`' names, else by order."""
    table = read_table(path, COLUMNS, [COLUMNS])
    names = COLUMNS if table.columns.keys() >= set(COLUMNS) else tuple(table.columns)
    if len(names) != len(COLUMNS):
        message = f"A stride table has {len(COLUMNS)} columns, as in gaitndd, not {len(names)}."
        raise InputError("not_stride_table", message)
    columns = [table.numbers(name) for name in names]
    if None in columns:
        message = f"The column {names[columns.index(None)]!r} of the stride table holds no numbers."
        raise InputError("not_stride_table", message)
    rows = np.array(columns, float).T
    # Stance and swing make up the stride, unless the columns are others or in another order.
    if np.mean(np.abs(rows[:, 1] - rows[:, 3] - rows[:, 7]) < ROUNDING_S) < 0.5:
        message = "Swing and stance do not add up to the stride. Order the columns as in gaitndd."
        raise InputError("not_stride_table", message)
    if np.nanmedian(rows[:, 1]) > STRIDE_RANGE_S[1]:
        raise InputError("not_stride_table", "The strides are too long to be in seconds.")
    if (unordered := np.flatnonzero(~(np.diff(rows[:, 0], prepend=-np.inf) > 0))).size:
        message = (
            f"The elapsed time on line {table.lines[unordered[0]]} is missing or out of order."
        )
        raise InputError("not_stride_table", message)
    return rows


def measure_table(path: Path) -> GaitMeasurement:
    rows = read_rows(path)
    strides = table_strides(rows)
    quality = []
    if (lost := 1 - len(strides) / (2 * len(rows))) > MOST_LOST:
        message = f"{lost:.0%} of the table's strides are impossible, frozen or far from the rest."
        quality.append(Finding("unusable_strides", message))
    return GaitMeasurement(round(float(rows[-1, 0]), 2), tuple(quality), table=strides)


def table_strides(rows: Floats) -> Strides:
    """The steady strides in a table's rows, without those that a failed switch made up.

    A row holds a left stride, which ends at the elapsed time, and the right stride that ends within
    it. The table does not say when, so the two periods of double support are taken to be equal.
    """
    end_s, stride_s, swing_s = rows[:, 0], rows[:, [2, 1]], rows[:, [4, 3]]  # Right, then left.
    sound = _plausible(stride_s, swing_s) & ~_frozen(stride_s, swing_s)
    left_start_s = end_s - stride_s[:, 1]
    left_support_s = stride_s[:, 1] - swing_s.sum(axis=1)
    right_start_s = left_start_s + left_support_s / 2 + swing_s[:, 0] - stride_s[:, 0]
    sound[:, 0] &= (
        np.abs(left_support_s - rows[:, 11]) < ROUNDING_S
    )  # Else the feet fell out of step.

    other_swing_s = np.append(np.nan, np.where(sound, swing_s, np.nan).ravel()[:-1])
    support_s = (stride_s - swing_s).ravel() - other_swing_s
    strides = Strides(
        left=np.tile([False, True], len(rows)),
        start_s=np.column_stack([right_start_s, left_start_s]).ravel(),
        stride_s=stride_s.ravel(),
        swing_s=swing_s.ravel(),
        double_support_s=np.where(support_s > 0, support_s, np.nan),
    )
    return strides[sound.ravel()].without_outliers()


def _plausible(stride_s: Floats, swing_s: Floats) -> Bools:
    return (
        (stride_s > STRIDE_RANGE_S[0])
        & (stride_s < STRIDE_RANGE_S[1])
        & (swing_s > SWING_RANGE[0] * stride_s)
        & (swing_s < SWING_RANGE[1] * stride_s)
    )


def _frozen(stride_s: Floats, swing_s: Floats) -> Bools:
    changed = (np.diff(stride_s, axis=0, prepend=0) != 0) | (
        np.diff(swing_s, axis=0, prepend=0) != 0
    )
    runs = changed.cumsum(axis=0)
    return np.column_stack([np.bincount(run)[run] >= FROZEN_ROWS for run in runs.T])
