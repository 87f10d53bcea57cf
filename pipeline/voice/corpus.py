"""A folder of labelled vowels, measured for training."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipeline.errors import InputError
from pipeline.media.audio import read_sound, through_aac
from pipeline.quality import Finding
from pipeline.sound import Sound
from pipeline.types import Progress, ignore_progress
from pipeline.voice.measurement import HeldVowel, measure_voice

LABELS = {"hc": "control", "control": "control", "pwpd": "parkinson", "parkinson": "parkinson"}
TWIN_BIT_RATE = 32_000
TWIN_CLIPPED_SHARE = 0.04


@dataclass(frozen=True)
class Speaker:
    label: str
    age: float
    male: bool
    vowel: HeldVowel
    twins: tuple[HeldVowel, ...]
    """The same vowel, coarsely compressed and lightly clipped: a model should not tell them apart."""


@dataclass(frozen=True)
class Corpus:
    speakers: tuple[Speaker, ...]
    left_out: tuple[Finding, ...]
    """For each recording that would get no prediction, why not."""


def measure_corpus(folder: Path, progress: Progress = ignore_progress) -> Corpus:
    """Measure the recordings in `labels.csv`, which has one for each person."""
    speakers, left_out = [], []
    rows = list(_read_labels(folder))
    for done, (file, label, age, male) in enumerate(rows):
        progress(done / len(rows))
        try:
            sound = read_sound(folder / file)
        except InputError as error:
            raise InputError(error.code, f"{file}: {error}") from error
        measured = measure_voice(sound)
        if measured.vowel is None or measured.findings:
            left_out.append(measured.findings[0])
            continue
        twins = (measure_voice(twin).vowel for twin in _twins(sound))
        speakers.append(Speaker(label, age, male, measured.vowel, tuple(filter(None, twins))))
    return Corpus(tuple(speakers), tuple(left_out))


def _twins(sound: Sound) -> tuple[Sound, Sound]:
    limit = np.quantile(np.abs(sound.samples), 1 - TWIN_CLIPPED_SHARE)
    return through_aac(sound, TWIN_BIT_RATE).resampled(sound.rate_hz), Sound(
        sound.samples.clip(-limit, limit), sound.rate_hz
    )


def _read_labels(folder: Path) -> Iterator[tuple[str, str, float, bool]]:
    with (folder / "labels.csv").open() as file:
        for row in csv.DictReader(file):
            yield row["file"], LABELS[row["label"].lower()], float(row["age"]), row["sex"] == "M"
