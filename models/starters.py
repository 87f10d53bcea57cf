"""Where the shipped starter models and their cards are kept."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

SHIPPED = Path(__file__).parent / "shipped"


@dataclass(frozen=True)
class ModelFiles:
    """One assessment's model, and the Markdown card that says what it learned from."""

    kind: str
    folder: Path = SHIPPED

    @property
    def model(self) -> Path:
        return self.folder / f"{self.kind}.zip"

    @property
    def card(self) -> Path:
        return self.folder / f"{self.kind}.md"

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.model.read_bytes()).hexdigest()

    @property
    def version(self) -> str:
        return f"{self.kind}-{self.sha256[:12]}"
