import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.sound import Sound
from pipeline.synthetic.vowels import Vowel
from pipeline.voice.measurement import measure_voice

RATE_HZ = 8000
NOISE = np.random.default_rng(0).normal(size=3 * RATE_HZ)
FORMANTS = [(700, 1100), (300, 2300), (500, 1800), (320, 800)]


def vowel(duration_s=2, **settings):
    return Vowel(duration_s, **settings).render(RATE_HZ).samples


def silence(duration_s):
    return np.zeros(round(duration_s * RATE_HZ))


def note(hertz, duration_s=3, harmonics=6):
    phase = 2 * np.pi * hertz * np.arange(duration_s * RATE_HZ) / RATE_HZ
    return 0.1 * sum(np.sin(n * phase) / n for n in range(1, harmonics + 1))


def speech():
    return np.concatenate(
        [
            vowel(0.17, pitch_hz=130 - n, formants=((first, 90, 1), (second, 120, 0.5)))
            for n, (first, second) in enumerate(FORMANTS * 4)
        ]
    )


def measure(*parts):
    return measure_voice(Sound(np.concatenate(parts), RATE_HZ))


NOT_VOWELS = {
    "digital silence": ("silence", lambda: silence(2)),
    "an offset": ("silence", lambda: silence(2) + 0.2),
    "one sample": ("silence", lambda: np.ones(1)),
    "white noise": ("noise", lambda: NOISE / 10),
    "rumble": ("noise", lambda: np.cumsum(NOISE) / 500),
    "a noisy tone": ("music", lambda: note(220, harmonics=1) + NOISE / 100),
    "an organ note": ("music", lambda: note(262)),
    "a chord": ("music", lambda: note(220) + note(261.6) + note(329.6)),
    "a scale": ("music", lambda: np.concatenate([note(220 * 1.12**n, 0.5) for n in range(7)])),
    "speech": ("running_speech", speech),
    "a short file": ("too_short", lambda: vowel(0.7)),
    "a short vowel": ("too_short", lambda: np.r_[silence(1), vowel(0.8), silence(1)]),
    "clipping": ("clipping", lambda: (8 * vowel()).clip(-1, 1)),
    "clipping, turned down": ("clipping", lambda: (8 * vowel()).clip(-1, 1) / 10),
}


@pytest.mark.parametrize("case", NOT_VOWELS)
def test_what_is_not_a_usable_vowel_is_named(case):
    code, samples = NOT_VOWELS[case]
    assert [finding.code for finding in measure(samples()).findings] == [code]


@pytest.mark.parametrize(
    "settings",
    [
        {"pitch_hz": 80},
        {"pitch_hz": 330},
        {"jitter_pct": 3, "shimmer_pct": 15, "hnr_db": 7},
        {"tremor_semitones": 1.2},
    ],
    ids=str,
)
def test_low_high_hoarse_and_tremulous_voices_are_vowels(settings):
    assert measure(vowel(**settings)).findings == ()


def test_the_vowel_is_found_among_talk_a_bang_and_a_false_start():
    before = speech() / 20, silence(0.5), NOISE[:400] / 3, vowel(1.2) / 20, silence(0.6)
    start_s = sum(map(len, before)) / RATE_HZ

    found = measure(*before, vowel(2.5, pitch_hz=150) / 20, silence(1)).vowel

    assert (found.start_s, found.end_s) == pytest.approx((start_s, start_s + 2.5), abs=0.05)
    assert found.as_recorded["pitch_median_hz"] == pytest.approx(150, abs=1)


def test_a_voice_break_is_counted_and_does_not_end_the_vowel():
    found = measure(vowel(0.8), silence(0.15), vowel(0.8)).vowel
    assert found.as_recorded["voice_breaks"] == 1


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(1, 12_000)), min_size=1, max_size=4),
    st.sampled_from([1e-3, 1, 3e4]),
)
def test_any_sound_gives_finite_measures_or_a_finding(pieces, gain):
    sources = [vowel(), NOISE, silence(2), note(100)]

    result = measure(*(gain * sources[source][:size] for source, size in pieces))

    assert result.vowel or result.findings
    json.dumps([result.overview.as_json(), result.vowel and vars(result.vowel)], allow_nan=False)
