"""Parkinson's disease, from a sustained vowel."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from models.files import ModelFile, load_model
from models.results import Result
from models.starters import ModelFiles
from pipeline import archive
from pipeline.errors import InputError
from pipeline.media.limits import SOUND_SUFFIXES, VIDEO_SUFFIXES
from pipeline.media.playable import Playback
from pipeline.types import Progress
from reviewapp.assessments import glances, live_protocols
from reviewapp.assessments.base import Assessment, DemoRecording, Evaluation, Figure, Moment

if TYPE_CHECKING:
    from models.voice.learner import VoiceLearner
    from models.voice.model import VoiceModel
    from pipeline.media.live import Feed

# The measures that experts are shown, by name.
TITLES = {
    "pitch_median_hz": "Median pitch (Hz)",
    "pitch_sd_hz": "Pitch SD (Hz)",
    "jitter_local_pct": "Jitter, local (%)",
    "jitter_ppq5_pct": "Jitter, PPQ5 (%)",
    "shimmer_local_pct": "Shimmer, local (%)",
    "shimmer_apq11_pct": "Shimmer, APQ11 (%)",
    "hnr_db": "Harmonics to noise (dB)",
    "voice_breaks_pct": "Voice breaks (% of the time)",
    "cpps_db": "Cepstral peak prominence (dB)",
    "ppe": "Pitch period entropy (PPE)",
    "rpde": "Recurrence entropy (RPDE)",
    "dfa": "Detrended fluctuation (DFA)",
    "d2": "Correlation dimension (D2)",
}
HEADLINES = {
    "pitch_median_hz": ("Median pitch", "{:.0f} Hz"),
    "jitter_local_pct": ("Jitter", "{:.2f}%"),
    "shimmer_local_pct": ("Shimmer", "{:.1f}%"),
    "hnr_db": ("Harmonics to noise", "{:.1f} dB"),
}
DEMO_RECORDINGS = 6


class Voice(Assessment):
    kind = "voice"
    title = "Voice"
    labels = {"parkinson": "Parkinson's disease", "control": "Healthy control"}
    spellings = {
        "voice": "vowel, sustained vowel, phonation, audio, stimme, voix",
        "parkinson": "pd, parkinsons, parkinson disease, morbus parkinson, g20",
    }
    protocol = (
        "In a quiet room, record the participant holding “ah” for about 5 s, "
        "at a comfortable pitch and loudness. Turn noise suppression off."
    )
    suffixes = SOUND_SUFFIXES | VIDEO_SUFFIXES
    pipeline_version = "voice-1"
    evidence_template = "assessments/voice.html"
    score_titles = TITLES
    only_drawn = frozenset({"overview"})
    live = live_protocols.VOICE

    @cached_property
    def model(self) -> VoiceModel:
        return self.load()

    def load(self, model: ModelFile | None = None) -> VoiceModel:
        from models.voice.model import VoiceModel

        return load_model(model or self.starter.file, VoiceModel)

    def check(self, recording: Path) -> None:
        from pipeline.media.audio import check_audio

        check_audio(recording)

    def measure(self, recording: Path, target: Path, progress: Progress) -> None:
        from pipeline.media.audio import Audio
        from pipeline.voice.measurement import measure_voice

        with Audio(recording) as audio:
            sound = audio.read()
        progress(0.3)
        measured = measure_voice(sound)
        archive.save(target, replace(measured, findings=(*audio.findings(), *measured.findings)))

    def predict(self, measurement: archive.File, model: ModelFile | None = None) -> Result:
        from pipeline.voice.measurement import VoiceMeasurement

        return self.load(model).assess(archive.load(measurement, VoiceMeasurement))

    def learner(self) -> type[VoiceLearner]:
        from models.voice.learner import VoiceLearner

        return VoiceLearner

    def write_playback(self, recording: Path, folder: Path, progress: Progress) -> Playback:
        from pipeline.media.audio import read_sound, write_sound_playback

        return write_sound_playback(read_sound(recording), folder)

    def figures(self, evidence: dict[str, Any]) -> Sequence[Figure]:
        vowel, features = evidence["vowel"], evidence["features"]
        return [
            Figure("Vowel held", vowel and f"{vowel['end_s'] - vowel['start_s']:.1f} s"),
            *(
                Figure(name, None if features.get(key) is None else form.format(features[key]))
                for key, (name, form) in HEADLINES.items()
            ),
        ]

    def watch(self, feed: Feed, model: ModelFile | None = None) -> Iterator[dict[str, Any]]:
        from pipeline.voice.live import watch

        assess = self.load(model).assess
        return glances.worded(self, watch(feed), lambda so_far: assess(so_far) if so_far else None)

    def events(self, evidence: dict[str, Any]) -> Sequence[Moment]:
        """Each unbroken stretch of voice."""
        pitches = evidence["overview"]["pitch_hz"]
        step_s = evidence["overview"]["duration_s"] / len(pitches)
        runs = groupby(range(len(pitches)), key=lambda column: bool(pitches[column]))
        voiced = (list(columns) for has_pitch, columns in runs if has_pitch)
        return [Moment(run[0] * step_s, (run[-1] + 1) * step_s) for run in voiced]

    def highlights(self, evidence: dict[str, Any]) -> Sequence[Moment]:
        vowel = evidence["vowel"]
        return [Moment(vowel["start_s"], vowel["end_s"])] if vowel else []

    def table(self, evidence: dict[str, Any]) -> list[dict[str, Any]]:
        features, in_band = evidence["features"], evidence["telephone_band"]
        ranges = evidence["control_ranges"]
        return [
            {
                "measure": name,
                "title": TITLES.get(name),
                "as_recorded": features[name] if name in in_band else None,
                "telephone_band": in_band.get(name, features[name]),
                "controls_low": ranges.get(name, [None])[0],
                "controls_high": ranges.get(name, [None])[-1],
            }
            for name in TITLES | features
            if name in features
        ]

    def scores(self, evidence: dict[str, Any]) -> dict[str, float | None]:
        return dict(evidence["features"]) or dict.fromkeys(TITLES)

    def measures(self, evidence: dict[str, Any]) -> dict[str, float | None]:
        from pipeline.voice.praat import GROW_WITH_LENGTH

        rows = (row for row in self.table(evidence) if row["measure"] not in GROW_WITH_LENGTH)
        return {row["measure"]: row["telephone_band"] for row in rows}

    def plot(self, evidence: dict[str, Any]) -> dict[str, Any]:
        overview = evidence["overview"]

        def line(values: list[float | None], **style: str) -> dict[str, Any]:
            step_s = overview["duration_s"] / len(values)
            return {
                "y": values,
                "dx": step_s,
                "mode": "lines",
                "line": {"color": "#0b6b72"},
            } | style

        lowest, highest = overview["waveform"]
        return {
            "data": [
                line(lowest),
                line(highest, fill="tonexty"),
                line(overview["pitch_hz"], yaxis="y2"),
            ],
            "layout": {
                "showlegend": False,
                "xaxis": {"title": {"text": "Seconds"}, "anchor": "y2"},
                "yaxis": {"title": {"text": "Waveform (% of peak)"}, "domain": [0.55, 1]},
                "yaxis2": {"title": {"text": "Pitch (Hz)"}, "domain": [0, 0.45]},
            },
        }

    def train(self, target: ModelFiles, data: Path | None, seed: int, progress: Progress) -> None:
        from models.voice.starter import train_starter

        train_starter(target, _required(data), seed, progress)

    def evaluate(self, data: Path | None, seed: int, progress: Progress) -> Evaluation:
        from models.voice.starter import evaluate

        return Evaluation(*evaluate(_required(data), seed, progress))

    def demo_recordings(self) -> Sequence[DemoRecording]:
        labels = list(self.labels) * (DEMO_RECORDINGS // 2)
        return [
            DemoRecording(f"synthetic-vowel-{seed:02}.wav", label, partial(_render, label, seed))
            for seed, label in enumerate(labels, start=1)
        ]


def _render(label: str, seed: int, path: Path) -> None:
    from pipeline.synthetic.vowels import Vowel

    Vowel.draw(disordered=label == "parkinson", seed=seed).write(path)


def _required(data: Path | None) -> Path:
    if data is None:
        raise InputError("no_data", "Voice needs --data, a folder of vowels with a labels.csv.")
    return data
