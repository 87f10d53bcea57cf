"""Where the shipped starter models and their cards are kept."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from models.files import ModelFile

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
    def file(self) -> ModelFile:
        return ModelFile.at(self.kind, self.model)

    @property
    def sha256(self) -> str:
        return self.file.sha256

    @property
    def version(self) -> str:
        return self.file.version
