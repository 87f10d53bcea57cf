"""A folder of labelled vowels, measured for training."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipeline.errors import InputError
from pipeline.media.audio import read_sound, through_aac
from pipeline.quality import Finding
from pipeline.sound import Sound
from pipeline.tables.table import read_table
from pipeline.types import Progress, ignore_progress
from pipeline.voice.measurement import HeldVowel, measure_voice

INDEX, COLUMNS = "labels.csv", ("file", "label", "age", "sex")
IS_MALE = {"f": False, "female": False, "m": True, "male": True}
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
    """The same vowel coarsely compressed, and lightly clipped. They should score as it does."""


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
    if not (folder / INDEX).is_file():
        raise InputError("no_labels", f"The folder has no {INDEX} of {', '.join(COLUMNS)}.")
    table = read_table(folder / INDEX, COLUMNS)
    files, labels, _, sexes = (table.columns[table.name(name)] for name in COLUMNS)
    ages = table.numbers(table.name("age")) or [math.nan] * len(files)
    for line, file, label, age, sex in zip(table.lines, files, labels, ages, sexes, strict=True):
        faults = {
            "a file that no other line has": not file or files.count(file) > 1,
            f"a label out of {', '.join(LABELS)}": label.lower() not in LABELS,
            "an age in years": not 0 < age < 130,
            "a sex, F or M": sex.lower() not in IS_MALE,
        }
        if needs := [need for need, unmet in faults.items() if unmet]:
            raise InputError("bad_labels", f"Line {line} of {INDEX} needs {' and '.join(needs)}.")
        yield file, LABELS[label.lower()], age, IS_MALE[sex.lower()]
