"""Gait, from a video of a walk or from a stride table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from models.files import ModelFile, load_model
from models.gait.assessment import assess
from models.gait.labels import SCALES
from models.gait.model import GaitModel
from models.results import Result
from models.starters import ModelFiles
from pipeline import archive
from pipeline.errors import InputError
from pipeline.gait.measurement import GaitMeasurement
from pipeline.gait.overlay import overlay_of
from pipeline.media.limits import VIDEO_SUFFIXES
from pipeline.media.playable import Playback
from pipeline.types import Progress
from reviewapp.assessments import gait_evidence, glances, live_protocols
from reviewapp.assessments.base import Assessment, DemoRecording, Evaluation, Figure, Moment, Series

if TYPE_CHECKING:
    from models.gait.cohort import Cohort
    from models.gait.learner import GaitLearner
    from pipeline.media.live import Feed


class Gait(Assessment):
    kind = "gait"
    title = "Gait"
    labels = {
        "control": "Healthy control",
        "parkinson": "Parkinson's disease",
        "huntington": "Huntington's disease",
        "als": "ALS",
    }
    spellings = {
        "gait": "walk, walking, gait video, gait analysis, gang, marche",
        "huntington": "hd, huntingtons, huntington disease, huntingtons chorea, g10",
        "als": "amyotrophic lateral sclerosis, g12.21",
    }
    severity_scales = SCALES
    protocol = (
        "Film the whole body from the side, at 25 frames a second or more, while the participant "
        "walks to and fro at their usual pace for 20 strides or more. A stride table in gaitndd's "
        "format will do too."
    )
    suffixes = VIDEO_SUFFIXES | {".ts", ".tsv", ".csv", ".xlsx"}
    pipeline_version = "gait-1"
    evidence_template = "assessments/gait.html"
    live = live_protocols.GAIT
    score_titles = {
        key: f"{name} ({unit.strip()})" for key, (name, _, unit) in gait_evidence.MEASURES.items()
    } | {
        "stance_percent": "Stance (%)",
        "step_length_heights": "Step length (body heights)",
        "speed_heights_per_s": "Speed (body heights/s)",
    }
    series = Series(
        "strides",
        "Strides",
        {
            "side": "left or right",
            "start_s": "The heel strike that begins the stride, in seconds on the player's clock",
            "stride_s": "Until the same foot's next heel strike, in seconds",
            "stance_s": "With this foot on the ground, in seconds",
            "swing_s": "With this foot in the air, in seconds",
            "double_support_s": "With both feet on the ground, in seconds",
            "backwards": "1 if it was walked backwards, and so counts towards no score",
        },
        itemgetter("strides"),
    )

    @cached_property
    def model(self) -> GaitModel:
        return self.load()

    def load(self, model: ModelFile | None = None) -> GaitModel:
        return load_model(model or self.starter.file, GaitModel)

    def check(self, recording: Path) -> None:
        _is_table(recording)

    def measure(self, recording: Path, target: Path, progress: Progress) -> None:
        if _is_table(recording):
            from pipeline.gait.table import measure_table

            archive.save(target, measure_table(recording))
        else:
            from pipeline.gait.video import measure_video

            archive.save(target, measure_video(recording, progress))

    def predict(self, measurement: archive.File, model: ModelFile | None = None) -> Result:
        return assess(self.load(model), archive.load(measurement, GaitMeasurement))

    def learner(self) -> type[GaitLearner]:
        from models.gait.learner import GaitLearner

        return GaitLearner

    def write_playback(self, recording: Path, folder: Path, progress: Progress) -> Playback | None:
        from pipeline.gait.video import turns_to_upright
        from pipeline.media.playback import write_playback

        if _is_table(recording):
            return None
        return write_playback(recording, folder, progress, turns=turns_to_upright(recording))

    def figures(self, evidence: dict[str, Any]) -> Sequence[Figure]:
        return list(gait_evidence.figures(evidence))

    def explained(self, explanation: dict[str, Any]) -> Sequence[Figure]:
        return [
            gait_evidence.severity_figure(self.labels[disease["label"]], disease["severity"])
            for disease in explanation["top_diseases"]
        ]

    def with_height(self, evidence: dict[str, Any], height_m: float | None) -> dict[str, Any]:
        return gait_evidence.in_metres(evidence, height_m)

    def overlay(self, measurement: archive.File, at_s: float) -> dict[str, Any]:
        return overlay_of(archive.load(measurement, GaitMeasurement))

    def correct(self, measurement: archive.File, correction: Any, target: Path) -> None:
        archive.save(target, archive.load(measurement, GaitMeasurement).corrected(correction))

    def watch(self, feed: Feed, model: ModelFile | None = None) -> Iterator[dict[str, Any]]:
        from pipeline.gait.live import watch

        def assess_so_far(strides: GaitMeasurement) -> Result:
            """With the severities of only those classes that are shown."""
            result = assess(self.load(model), strides, filmed=True)
            shown = glances.likeliest(result)
            diseases = [d for d in result.explanation["top_diseases"] if d["label"] in shown]
            return replace(result, explanation={"top_diseases": diseases})

        return glances.worded(self, watch(feed), assess_so_far)

    def events(self, evidence: dict[str, Any]) -> Sequence[Moment]:
        return [Moment(event["time_s"], event["time_s"]) for event in evidence["events"]]

    def highlights(self, evidence: dict[str, Any]) -> Sequence[Moment]:
        strides = (stride for stride in evidence["strides"] if not stride["backwards"])
        spans_s = sorted((each["start_s"], each["start_s"] + each["stride_s"]) for each in strides)
        return [Moment(*span_s) for span_s in spans_s] if evidence["people"] else []

    def table(self, evidence: dict[str, Any]) -> list[dict[str, Any]]:
        return list(evidence["twelve_measures"])

    def scores(self, evidence: dict[str, Any]) -> dict[str, float | None]:
        return dict(evidence["measures"])

    def plot(self, evidence: dict[str, Any]) -> dict[str, Any]:
        return gait_evidence.plot(evidence)

    def train(self, target: ModelFiles, data: Path | None, seed: int, progress: Progress) -> None:
        from models.gait.starter import train_starter

        train_starter(target, _cohort(data), seed, progress)

    def evaluate(self, data: Path | None, seed: int, progress: Progress) -> Evaluation:
        from models.gait.evaluation import evaluate
        from models.gait.report import in_full

        report = evaluate(_cohort(data), seed, progress)
        return Evaluation(report, in_full(report))

    def demo_recordings(self) -> Sequence[DemoRecording]:
        return [
            DemoRecording(f"synthetic-walk-{seed:02}.mp4", label, partial(_render, label, seed))
            for seed, label in enumerate(self.labels, start=1)
        ]


def _is_table(recording: Path) -> bool:
    from pipeline.gait.recording import is_table

    return is_table(recording)


def _render(label: str, seed: int, path: Path) -> None:
    from pipeline.synthetic.walks import render_walk

    render_walk(path, label, seed)


def _cohort(data: Path | None) -> Cohort:
    from models.gait.cohort import read_cohort

    if data is None:
        raise InputError("no_data", "Give --data, a folder of stride tables laid out like gaitndd.")
    return read_cohort(data)
