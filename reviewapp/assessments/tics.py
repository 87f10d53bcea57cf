"""Tics, from a video of the face."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import mode
from typing import TYPE_CHECKING, Any

import numpy as np

from models.files import ModelFile, load_model
from models.results import Result, Stretch
from models.starters import ModelFiles
from models.tics.model import TicModel
from models.tics.scores import SCORE_TITLES, TIC_THRESHOLD, tic_runs
from models.tics.teaching import most_doubtful
from pipeline import archive
from pipeline.annotations.marks import Mark
from pipeline.errors import InputError
from pipeline.media.limits import VIDEO_SUFFIXES
from pipeline.media.playable import Playback
from pipeline.tics.findings import MIN_TRACKED_S
from pipeline.tics.measurement import TicMeasurement
from pipeline.tics.scheme import TIC_SCHEME
from pipeline.types import Progress
from reviewapp.assessments import glances, live_protocols
from reviewapp.assessments.base import Assessment, DemoRecording, Evaluation, Figure, Moment, Series

if TYPE_CHECKING:
    from models.tics.learner import TicLearner
    from pipeline.media.live import Feed

SCORE_FORMS = {
    "tic_proportion": "{:.0%}",
    "mean_probability": "{:.2f}",
    "longest_tic_s": "{} s",
    "longest_tic_free_s": "{} s",
    "clusters_per_min": "{:.1f}",
}
DEMO_RECORDINGS, DEMO_S = 12, 40


def _seconds(evidence: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {
            "second": second,
            "tic_probability": p,
            "tic": None if p is None else int(p >= TIC_THRESHOLD),
        }
        for second, p in enumerate(evidence["tic_probability"])
    ]


class Tics(Assessment):
    kind = "tics"
    title = "Tics"
    labels = {"tourette": "Tourette syndrome", "control": "Healthy control"}
    spellings = {
        "tics": "tic, tic video, face, facial, face video",
        "tourette": "ts, gts, tourettes, tourettes syndrome, tourettes disorder, tourette "
        "disorder, tourette syndrom, gilles de la tourette, gilles de la tourette syndrome, f95.2",
    }
    protocol = (
        "Film the participant alone for 150 s, from the front and in one take, "
        "while they sit still and do not talk."
    )
    suffixes = VIDEO_SUFFIXES
    pipeline_version = "tics-1"
    evidence_template = "assessments/tics.html"
    scheme = TIC_SCHEME
    live = live_protocols.TICS
    score_titles = SCORE_TITLES
    series = Series(
        "seconds",
        "Tic probabilities, second by second",
        {
            "second": "From 0, on the player's clock",
            "tic_probability": "From 0 to 1. Empty where the face was not tracked.",
            "tic": f"1 if the probability is {TIC_THRESHOLD} or more, else 0, or empty",
        },
        _seconds,
    )

    @cached_property
    def model(self) -> TicModel:
        return self.load()

    def load(self, model: ModelFile | None = None) -> TicModel:
        return load_model(model or self.starter.file, TicModel)

    def check(self, recording: Path) -> None:
        from pipeline.media.video import check_video

        check_video(recording)

    def measure(self, recording: Path, target: Path, progress: Progress) -> None:
        from pipeline.tics.video import measure

        measure(recording, target, progress)

    def predict(self, measurement: archive.File, model: ModelFile | None = None) -> Result:
        return self.load(model).assess(archive.load(measurement, TicMeasurement))

    def learner(self) -> type[TicLearner]:
        from models.tics.learner import TicLearner

        return TicLearner

    def write_playback(self, recording: Path, folder: Path, progress: Progress) -> Playback:
        from pipeline.media.playback import write_playback
        from pipeline.tics.video import turns_to_upright

        return write_playback(recording, folder, progress, turns=turns_to_upright(recording))

    def figures(self, evidence: dict[str, Any]) -> Sequence[Figure]:
        scores = evidence["scores"]
        tracked = f"{evidence['tracked_s']} of {len(evidence['tic_probability'])} s"
        return [
            *(
                Figure(name, SCORE_FORMS[key].format(scores[key]) if scores else None)
                for key, name in SCORE_TITLES.items()
            ),
            Figure("Face tracked", tracked),
        ]

    def watch(self, feed: Feed, model: ModelFile | None = None) -> Iterator[dict[str, Any]]:
        from pipeline.tics.live import watch

        def assess(so_far: TicMeasurement) -> Result:
            result = self.load(model).assess(so_far)
            too_soon = so_far.tracked.sum() < MIN_TRACKED_S
            return replace(result, prediction=None) if too_soon else result

        return glances.worded(self, watch(feed), assess)

    def events(self, evidence: dict[str, Any]) -> Sequence[Moment]:
        runs = tic_runs(np.array(evidence["tic_probability"], float))
        strongest = [regions[0] if regions else "" for regions in evidence["tic_regions"]]
        return [Moment(start, end, mode(strongest[start:end])) for start, end in runs.tolist()]

    def highlights(self, evidence: dict[str, Any]) -> Sequence[Moment]:
        return [Moment(**cluster) for cluster in evidence["clusters"]]

    def instructive(self, evidence: dict[str, Any], marks: Sequence[Mark]) -> Stretch | None:
        return most_doubtful(np.array(evidence["tic_probability"], float), marks)

    def overlay(self, measurement: archive.File, at_s: float) -> dict[str, Any]:
        from pipeline.tics.overlay import overlay_of

        return overlay_of(measurement, at_s)

    def needs_decoding(self, evidence: dict[str, Any], correction: Any) -> bool:
        others = set(range(len(evidence["people"]))) - {evidence["person"]}
        if correction not in [{"person": person} for person in others]:
            raise InputError("bad_correction", "Pick another of the people who were in view.")
        return True

    def measure_again(
        self,
        recording: Path,
        earlier: archive.File,
        correction: Any,
        target: Path,
        progress: Progress,
    ) -> None:
        from pipeline.tics.video import measure_person

        measure_person(recording, earlier, int(correction["person"]), target, progress)

    def table(self, evidence: dict[str, Any]) -> list[dict[str, Any]]:
        return _seconds(evidence)

    def scores(self, evidence: dict[str, Any]) -> dict[str, float | None]:
        return evidence["scores"] or dict.fromkeys(SCORE_TITLES)

    def plot(self, evidence: dict[str, Any]) -> dict[str, Any]:
        probability = evidence["tic_probability"]
        bars = {
            "type": "bar",
            "y": probability,
            "width": 1,
            "offset": 0,
            "marker": {
                "color": [
                    "#0b6b72" if (p or 0) >= TIC_THRESHOLD else "#a9b8bd" for p in probability
                ]
            },
            "hovertemplate": "Second %{x}: %{y}<extra></extra>",
        }
        untracked = {
            "type": "bar",
            "name": "Face not tracked",
            "y": [1 if p is None else None for p in probability],
            "width": 1,
            "offset": 0,
            "marker": {"color": "#f1f3f4", "pattern": {"shape": "/", "fgcolor": "#a9b8bd"}},
            "hoverinfo": "name",
        }
        threshold = {
            "type": "line",
            "xref": "paper",
            "x0": 0,
            "x1": 1,
            "line": {"dash": "dot", "width": 1},
        }
        return {
            "data": [bars | {"name": "Tic probability"}, untracked],
            "layout": {
                "barmode": "overlay",
                "xaxis": {"title": {"text": "Seconds"}},
                "yaxis": {"title": {"text": "Tic probability"}, "range": [0, 1]},
                "shapes": [threshold | {"y0": TIC_THRESHOLD, "y1": TIC_THRESHOLD}],
            },
        }

    def train(self, target: ModelFiles, data: Path | None, seed: int, progress: Progress) -> None:
        from models.tics.starter import train_starter

        _refuse_data(data)
        train_starter(target, seed, progress)

    def evaluate(self, data: Path | None, seed: int, progress: Progress) -> Evaluation:
        from models.tics.starter import validate

        _refuse_data(data)
        validation = validate(self.model, seed, progress)
        return Evaluation({"synthetic": asdict(validation)}, str(validation))

    def demo_recordings(self) -> Sequence[DemoRecording]:
        labels = list(self.labels) * (DEMO_RECORDINGS // 2)
        return [
            DemoRecording(f"synthetic-face-{seed:02}.mp4", label, partial(_render, label, seed))
            for seed, label in enumerate(labels, start=1)
        ]


def _render(label: str, seed: int, path: Path) -> None:
    from pipeline.synthetic.recordings import render_tics

    render_tics(path, label, seed, DEMO_S)


def _refuse_data(data: Path | None) -> None:
    if data:
        raise InputError("no_data_needed", "The tic starter uses simulation, and takes no --data.")
