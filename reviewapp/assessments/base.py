"""What jobs, triage, review and the commands need to know of an assessment."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from models.files import ModelFile
from models.results import Result, Scale, Stretch
from models.starters import ModelFiles
from pipeline.annotations.marks import Mark
from pipeline.annotations.scheme import Scheme
from pipeline.archive import File
from pipeline.errors import InputError
from pipeline.media.playable import Playback
from pipeline.types import Progress
from reviewapp.assessments.glances import LiveProtocol

if TYPE_CHECKING:
    from models.learning.learner import Learner
    from pipeline.media.live import Feed

AGE_RANGE = (0, 120)
HEIGHT_RANGE_CM = (50, 250)


@dataclass(frozen=True)
class Figure:
    """One number of the evidence, worded for people. Its value is None if it was not measured."""

    name: str
    value: str | None
    note: str = ""


@dataclass(frozen=True)
class Moment:
    """A stretch of a recording in which something was detected."""

    start_s: float
    end_s: float
    region: str = ""


@dataclass(frozen=True)
class Series:
    """A table that exports take from the evidence, with many rows for each recording."""

    name: str
    title: str
    columns: dict[str, str]
    """What each holds, for the data dictionary."""
    rows: Callable[[dict[str, Any]], Sequence[dict[str, Any]]]


@dataclass(frozen=True)
class DemoRecording:
    """A synthetic recording, and the label of the simulation that made it."""

    file_name: str
    reference: str
    render: Callable[[Path], object]


@dataclass(frozen=True)
class Evaluation:
    """The same figures as JSON values and as text for a terminal."""

    figures: dict[str, Any]
    text: str


class Assessment(ABC):
    """One kind of recording, from the file to the evidence.

    Importing an assessment is quick and needs no Django settings: each method imports the
    libraries that it needs.
    """

    kind: str
    title: str
    labels: dict[str, str]
    """The name that people read, for each label that the model can give."""
    spellings: dict[str, str] = {}
    """What else a cohort sheet may call the kind or a label, separated by commas."""
    severity_scales: dict[str, Scale] = {}
    """For the labels to which a verdict may add a severity."""
    protocol: str
    """How to make a good recording, in a sentence or two."""
    suffixes: frozenset[str]
    """Those of the files to take from a folder, in lower case."""
    pipeline_version: str
    evidence_template: str
    only_drawn: frozenset[str] = frozenset()
    """Keys of the evidence that serve pages and plots, and are too bulky to print as JSON."""
    score_titles: dict[str, str] = {}
    """The names that people read for the main `scores`."""
    series: Series | None = None
    scheme: Scheme | None = None
    """What experts can mark in a recording, if anything."""
    live: LiveProtocol | None = None
    """How to record it in the browser, if it can be watched."""

    @cached_property
    def starter(self) -> ModelFiles:
        return ModelFiles(self.kind)

    @abstractmethod
    def check(self, recording: Path) -> None:
        """Raise `InputError` at once if the file cannot be this kind of recording."""

    @abstractmethod
    def measure(self, recording: Path, target: Path, progress: Progress) -> None:
        """Decode the recording and write its measurement to `target`, or raise `InputError`."""

    @abstractmethod
    def load(self, model: ModelFile | None = None) -> Any:
        """The record in a model's file, by default the starter's, or raise `InputError`."""

    @abstractmethod
    def predict(self, measurement: File, model: ModelFile | None = None) -> Result:
        """Apply a model, by default the starter, to a stored measurement."""

    @abstractmethod
    def learner(self) -> type[Learner[Any, Any]]:
        """How a study retrains the model."""

    @abstractmethod
    def write_playback(self, recording: Path, folder: Path, progress: Progress) -> Playback | None:
        """Write a copy that browsers play into `folder`, if there is anything to play."""

    @abstractmethod
    def table(self, evidence: dict[str, Any]) -> list[dict[str, Any]]:
        """The evidence as the rows of a tidy table."""

    @abstractmethod
    def plot(self, evidence: dict[str, Any]) -> dict[str, Any]:
        """The evidence as a plotly figure's `data` and `layout`."""

    @abstractmethod
    def train(self, target: ModelFiles, data: Path | None, seed: int, progress: Progress) -> None:
        """Rebuild the starter model and its card."""

    @abstractmethod
    def evaluate(self, data: Path | None, seed: int, progress: Progress) -> Evaluation:
        """Measure the starter model's accuracy on people whom it was not fitted on."""

    @abstractmethod
    def figures(self, evidence: dict[str, Any]) -> Sequence[Figure]:
        """The headline numbers in a result's evidence."""

    def explained(self, explanation: dict[str, Any]) -> Sequence[Figure]:
        """The headline numbers in a result's explanation."""
        return ()

    def with_height(self, evidence: dict[str, Any], height_m: float | None) -> dict[str, Any]:
        """The evidence, with whatever the participant's height adds to it."""
        return evidence

    def overlay(self, measurement: File, at_s: float) -> dict[str, Any]:
        """What to draw over the player around a moment, as JSON. It is too bulky for evidence."""
        return {}

    def correct(self, measurement: File, correction: Any, target: Path) -> None:
        """Write the measurement as an expert's JSON object mends it, or raise `InputError`."""
        raise InputError("bad_correction", "This kind of measurement cannot be corrected.")

    def needs_decoding(self, evidence: dict[str, Any], correction: Any) -> bool:
        """Whether a correction is one for `measure_again`. Raise `InputError` if it is amiss."""
        return False

    def measure_again(
        self, recording: Path, earlier: File, correction: Any, target: Path, progress: Progress
    ) -> None:
        """Like `correct`, but in a worker, and with the recording at hand."""
        raise NotImplementedError

    def scores(self, evidence: dict[str, Any]) -> dict[str, float | None]:
        """The numbers that sum a recording up, by name."""
        return {}

    def measures(self, evidence: dict[str, Any]) -> dict[str, float | None]:
        """What classifiers are compared on."""
        return self.scores(evidence)

    def watch(self, feed: Feed, model: ModelFile | None = None) -> Iterator[dict[str, Any]]:
        """Glances at a growing recording, as JSON. The first is empty, and says it is ready."""
        raise InputError("not_live", "This kind of recording cannot be watched as it is made.")

    def events(self, evidence: dict[str, Any]) -> Sequence[Moment]:
        """What "next event" steps through, in order of time."""
        return []

    def instructive(self, evidence: dict[str, Any], marks: Sequence[Mark]) -> Stretch | None:
        """The stretch whose annotation would teach the model most, beyond these marks."""
        return None

    def highlights(self, evidence: dict[str, Any]) -> Sequence[Moment]:
        """What to play for an expert who cannot watch it all, in order of time."""
        return []

    @abstractmethod
    def demo_recordings(self) -> Sequence[DemoRecording]:
        """What the demo study holds of this kind."""
