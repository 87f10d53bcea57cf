"""The tables that MotorLens takes."""

from pipeline.errors import InputError

MAX_BYTES = 20 * 10**6
MAX_ROWS, MAX_COLUMNS = 10_000, 1000
TITLE_ROWS = 50
KEPT_ROWS = TITLE_ROWS + MAX_ROWS + 1  # Enough to tell that there are too many.


def over(limit: str) -> InputError:
    return InputError("too_large", f"The table is over the limit of {limit}.")


def check_size(size_bytes: int) -> None:
    if size_bytes > MAX_BYTES:
        raise over(f"{MAX_BYTES // 10**6} MB")


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise over(f"{MAX_ROWS:,} rows")


def check_columns(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise over(f"{MAX_COLUMNS:,} columns")
