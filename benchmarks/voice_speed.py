"""A 5 s vowel beside Praat's voice report alone, and the whole comparison on Little's table."""

import sys
import timeit
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import parselmouth
from parselmouth.praat import call

from benchmarks.processes import ROOT, cost_of, cost_of_analysis
from benchmarks.targets import Target
from models.results import Result
from models.voice.papers import LITTLE
from pipeline.media.audio import write_sound
from pipeline.synthetic.vowels import Vowel
from pipeline.types import ignore_progress
from reviewapp.assessments import ASSESSMENTS

DATA = ROOT.parent / "shared" / "data"


def run() -> Iterator[Target]:
    with TemporaryDirectory() as scratch:
        vowel = Path(scratch, "vowel.wav")
        write_sound(Vowel(duration_s=5).render(48_000), vowel, "pcm_s16le")
        ours_s = min(timeit.repeat(lambda: analyse(vowel, Path(scratch)), number=1, repeat=5))
        praat_s = min(timeit.repeat(lambda: _praat_report(vowel), number=1, repeat=3))
        print(f"  the vowel, whole process {cost_of_analysis(vowel, 'voice')}")
    yield Target("a 5 s vowel at 48 kHz, warm, seconds", ours_s, at_most=0.5)
    yield Target("times faster than Praat's report alone", praat_s / ours_s, at_least=1)

    options = "--label", "status", "--group", "name", "--json"
    comparison = cost_of(sys.executable, "manage.py", "compare", DATA / LITTLE, *options)
    yield Target("the comparison, whole process, seconds", comparison.wall_s, at_most=30)


def analyse(recording: Path, scratch: Path) -> Result:
    """What a worker does."""
    voice, measurement = ASSESSMENTS["voice"], scratch / "measurement.zip"
    voice.measure(recording, measurement, ignore_progress)
    return voice.predict(measurement)


def _praat_report(recording: Path) -> None:
    sound = parselmouth.Sound(str(recording))
    pitch = sound.to_pitch_cc()
    pulses = call([sound, pitch], "To PointProcess (cc)")
    call([sound, pitch, pulses], "Voice report", 0, 0, 75, 600, 1.3, 1.6, 0.03, 0.45)
