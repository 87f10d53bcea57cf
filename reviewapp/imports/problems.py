"""What a preview has to say about a sheet and its folder."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    code: str
    message: str
    row: int | None = None
    column: str | None = None
    """The header, as the sheet spells it."""
    file: str | None = None
    holds_back: bool = True
    """Whether it keeps a recording from being imported, or is only worth a look."""

    def __str__(self) -> str:
        row = f"Row {self.row}" if self.row else None
        place = (row, self.column and f"column {self.column}", self.file)
        return ": ".join(filter(None, (", ".join(filter(None, place)), self.message)))
