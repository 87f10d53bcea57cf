"""Everything that is kept of a voice recording."""

from dataclasses import dataclass

from pipeline.quality import Finding
from pipeline.sound import Sound
from pipeline.voice.band import telephone_band
from pipeline.voice.cepstrum import STEP_S, cepstral_measures
from pipeline.voice.faults import clipped_share, faults
from pipeline.voice.nonlinear import nonlinear_measures
from pipeline.voice.overview import Overview
from pipeline.voice.praat import voice_report
from pipeline.voice.vowel import LONGEST_BREAK_S, Frames, find_vowel


@dataclass(frozen=True)
class HeldVowel:
    start_s: float
    end_s: float
    clipped_share: float
    as_recorded: dict[str, float | None]
    """Praat's voice report at the recording's own bandwidth."""
    in_band: dict[str, float | None]
    """The report again, and every other measure, in the telephone band that models work in."""


@dataclass(frozen=True)
class VoiceMeasurement:
    """With any finding, the vowel (if there is one) is not fit to be classified."""

    duration_s: float
    overview: Overview
    vowel: HeldVowel | None = None
    findings: tuple[Finding, ...] = ()


def measure_voice(sound: Sound) -> VoiceMeasurement:
    frames = Frames.of(sound)
    overview = Overview.of(sound, frames)
    found = find_vowel(sound, frames)
    if isinstance(found, Finding):
        return VoiceMeasurement(sound.duration_s, overview, findings=(found,))

    start_s = round(found.start * STEP_S, 2)
    end_s = min(round(found.stop * STEP_S, 2), sound.duration_s)
    recorded, pitch_hz = sound.between(start_s, end_s), frames.pitch_hz[found]
    narrow = telephone_band(recorded)
    vowel = HeldVowel(
        start_s,
        end_s,
        clipped_share(recorded),
        as_recorded=voice_report(_with_loose_ends(sound, start_s, end_s)),
        in_band={
            **voice_report(narrow),
            **nonlinear_measures(narrow, pitch_hz),
            **cepstral_measures(narrow),
        },
    )
    return VoiceMeasurement(sound.duration_s, overview, vowel, tuple(faults(recorded, pitch_hz)))


def _with_loose_ends(sound: Sound, start_s: float, end_s: float) -> Sound:
    """A file that was already cut to the vowel is left whole, as it would be in Praat."""
    return sound.between(
        0 if start_s < LONGEST_BREAK_S else start_s,
        sound.duration_s if end_s > sound.duration_s - LONGEST_BREAK_S else end_s,
    )
