import parselmouth
import pytest
from parselmouth.praat import call

from pipeline.media.audio import read_sound
from pipeline.synthetic.vowels import Vowel
from pipeline.voice.measurement import measure_voice
from pipeline.voice.praat import REPORT_LINES
from tests.needs import shared


def measured(rate_hz=16_000, **settings):
    clean = {"duration_s": 1.5, "jitter_pct": 0, "shimmer_pct": 0, "hnr_db": 40}
    return measure_voice(Vowel(**clean | settings).render(rate_hz)).vowel


def asked_of_praat(sound):
    """One query at a time, where the product reads the report's text."""
    voice = parselmouth.Sound(sound.samples.astype(float), sound.rate_hz)
    pitch = voice.to_pitch_cc()
    pulses = call([voice, pitch], "To PointProcess (cc)")
    periods = 0, 0, 0.8 / 600, 1.25 / 75, 1.3
    report = call([voice, pitch, pulses], "Voice report", 0, 0, 75, 600, 1.3, 1.6, 0.03, 0.45)
    return {
        "pitch_mean_hz": call(pitch, "Get mean", 0, 0, "Hertz"),
        "jitter_local_pct": 100 * call(pulses, "Get jitter (local)", *periods),
        "jitter_ppq5_pct": 100 * call(pulses, "Get jitter (ppq5)", *periods),
        "shimmer_local_pct": 100 * call([voice, pulses], "Get shimmer (local)", *periods, 1.6),
        "pulses": call(pulses, "Get number of points"),
        "hnr_db": float(report.split("harmonics-to-noise ratio:")[1].split()[0]),
    }


@pytest.mark.parametrize(
    ("settings", "name", "value", "within"),
    [
        ({"pitch_hz": 85}, "pitch_median_hz", 85, 0.1),
        ({"pitch_hz": 310}, "pitch_median_hz", 310, 0.1),
        ({"jitter_pct": 0.5}, "jitter_local_pct", 0.5, 0.05),
        ({"jitter_pct": 1.5}, "jitter_local_pct", 1.5, 0.15),
        ({"shimmer_pct": 3}, "shimmer_local_pct", 3, 0.3),
        ({"shimmer_pct": 8}, "shimmer_local_pct", 8, 0.8),
        ({"hnr_db": 10}, "hnr_db", 10, 1),
        ({"hnr_db": 25}, "hnr_db", 25, 1),
    ],
)
@pytest.mark.parametrize("rate_hz", [16_000, 44_100])
def test_a_synthetic_vowel_gives_its_known_value(rate_hz, settings, name, value, within):
    assert measured(rate_hz, **settings).as_recorded[name] == pytest.approx(value, abs=within)


def test_the_report_agrees_with_praat_at_a_high_rate():
    sound = Vowel(duration_s=1.5, jitter_pct=0.8, shimmer_pct=5, hnr_db=15).render(48_000)

    ours, praat = measure_voice(sound).vowel.as_recorded, asked_of_praat(sound)

    assert len(ours) == len(REPORT_LINES) == 26
    assert ours["hnr_db"] == pytest.approx(praat.pop("hnr_db"), abs=0.7)
    assert {name: ours[name] for name in praat} == pytest.approx(praat, rel=0.02)


def test_the_report_is_praats_own_for_real_vowels():
    for path in sorted(shared("uams-voice/HC_AH").glob("*.wav"))[:4]:
        sound = read_sound(path)
        ours, praat = measure_voice(sound).vowel.as_recorded, asked_of_praat(sound)
        assert {name: ours[name] for name in praat} == pytest.approx(praat, abs=0.001)


def test_noise_lowers_the_cepstral_peak_and_raises_the_nonlinear_measures():
    clear, breathy = (measured(jitter_pct=0.3, hnr_db=db).in_band for db in (30, 8))

    assert clear["cpps_db"] > breathy["cpps_db"] + 3
    for name in ("rpde", "d2", "mfcc6_sd"):
        assert breathy[name] > 1.2 * clear[name]


def test_mfccs_follow_the_formants_and_not_the_rate():
    ah, again = (measured(rate_hz, jitter_pct=0.3).in_band for rate_hz in (8000, 22_050))
    ee = measured(jitter_pct=0.3, formants=((300, 100, 1), (2300, 150, 0.5))).in_band

    assert again["mfcc2_mean"] == pytest.approx(ah["mfcc2_mean"], abs=3)
    assert abs(ee["mfcc2_mean"] - ah["mfcc2_mean"]) > 15
