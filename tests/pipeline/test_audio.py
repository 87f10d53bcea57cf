import av
import numpy as np
import pytest
from scipy.io import wavfile

from pipeline.errors import InputError
from pipeline.media import limits
from pipeline.media.audio import Audio, check_audio, read_sound, write_sound, write_sound_playback
from pipeline.sound import Sound
from tests.needs import shared


def tone(rate_hz, duration_s=1):
    return Sound(0.5 * np.sin(2 * np.pi * 440 * np.arange(duration_s * rate_hz) / rate_hz), rate_hz)


def pitch_of(sound):
    return np.abs(np.fft.rfft(sound.samples)).argmax() / sound.duration_s


def codes(path):
    with Audio(path) as audio:
        audio.read()
        return [finding.code for finding in audio.findings()]


@pytest.mark.parametrize(
    ("suffix", "codec", "rate_hz", "layout"),
    [
        ("wav", "pcm_u8", 8000, "mono"),
        ("wav", "pcm_mulaw", 8000, "mono"),
        ("wav", "pcm_s24le", 192_000, "stereo"),
        ("wav", "pcm_f32le", 11_025, "7.1"),
        ("flac", "flac", 96_000, "stereo"),
        ("mp3", "libmp3lame", 44_100, "stereo"),
        ("m4a", "aac", 22_050, "mono"),
        ("ogg", "libopus", 48_000, "mono"),
        ("webm", "libopus", 48_000, "stereo"),
    ],
)
def test_formats_rates_and_layouts_give_the_same_sound(tmp_path, suffix, codec, rate_hz, layout):
    path = tmp_path / f"tone.{suffix}"
    write_sound(tone(rate_hz), path, codec, layout=layout)

    check_audio(path)
    sound = read_sound(path)

    assert sound.rate_hz == min(rate_hz, 48_000)
    assert sound.duration_s == pytest.approx(1, abs=0.06)
    assert pitch_of(sound) == pytest.approx(440, abs=1)
    assert codes(path) == []


@pytest.mark.parametrize("gains", [(0, 1), (1, -1)], ids=["one dead", "opposite phase"])
def test_no_channel_spoils_another(tmp_path, gains):
    wavfile.write(tmp_path / "two.wav", 8000, np.outer(tone(8000).samples, gains))
    assert read_sound(tmp_path / "two.wav").samples.max() == pytest.approx(0.5, abs=0.01)


def test_files_of_different_rates_joined_end_to_end_play_on(tmp_path):
    for rate_hz in (44_100, 32_000):
        write_sound(tone(rate_hz), tmp_path / f"{rate_hz}.aac", "aac")
    joined = tmp_path / "joined"
    joined.write_bytes(b"".join(path.read_bytes() for path in sorted(tmp_path.glob("*.aac"))))

    assert read_sound(joined).duration_s == pytest.approx(2, abs=0.15)


def test_a_videos_sound_is_read_and_its_playback_copy_holds_nothing_else(tmp_path):
    sound = read_sound(shared("video/containers/jefapato_2sec.mts"))

    playback = write_sound_playback(sound, tmp_path)

    with av.open(playback.path) as copy:
        assert [stream.type for stream in copy.streams] == ["audio"]
        assert set(copy.metadata) <= {"encoder", "ENCODER"}
    heard = read_sound(playback.path).samples
    assert len(heard) == len(sound.samples) == pytest.approx(2 * sound.rate_hz, rel=0.02)
    assert np.corrcoef(heard, sound.samples)[0, 1] > 0.9999


def test_a_tag_that_is_not_utf_8_does_no_harm(tmp_path):
    path = tmp_path / "tone.wav"
    write_sound(tone(8000), path, "pcm_s16le")
    tag = b"LIST\x10\0\0\0INFOINAM\x04\0\0\0Zo\xeb\0"
    path.write_bytes(path.read_bytes().replace(b"data", tag + b"data", 1))
    assert read_sound(path).duration_s == 1


def test_truncation_and_a_low_rate_are_findings(tmp_path):
    path = tmp_path / "tone.wav"
    write_sound(tone(6000), path, "pcm_s16le")
    assert codes(path) == ["low_rate"]
    path.write_bytes(path.read_bytes()[:5000])
    assert codes(path) == ["truncated"]


@pytest.mark.parametrize(("suffix", "codec"), [("ogg", "libopus"), ("aiff", "pcm_s16be")])
def test_truncation_is_seen_in_other_sound_files(tmp_path, suffix, codec):
    path = tmp_path / f"tone.{suffix}"
    write_sound(tone(48_000, 5), path, codec)
    assert codes(path) == []
    path.write_bytes(path.read_bytes()[:-1001])
    assert codes(path) == ["truncated"]


def test_bad_files_are_refused_with_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SOUND_DURATION_S", 2)
    (tmp_path / "not_media.wav").write_text("These are my notes.")
    wavfile.write(tmp_path / "damaged.wav", 8000, np.full(800, np.nan, np.float32))
    write_sound(tone(8000, 3), tmp_path / "too_long.wav", "pcm_s16le")
    with av.open(tmp_path / "no_sound.mp4", "w") as video:
        stream = video.add_stream("libx264", width=16, height=16)
        video.mux([*stream.encode(av.VideoFrame(16, 16, "yuv420p")), *stream.encode()])

    for path in tmp_path.iterdir():
        with pytest.raises(InputError) as refusal:
            read_sound(path)
        assert refusal.value.code == path.stem
