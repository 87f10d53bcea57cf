"""Reading a file that is still growing, and recording into one."""

import os
import time
from threading import Event, Thread

import numpy as np
import pytest

from pipeline.errors import InputError
from pipeline.media.audio import read_sound
from pipeline.media.capture import capturing
from pipeline.media.live import Feed, LiveAudio, LiveVideo, following
from pipeline.media.truncation import is_truncated, trim_broken_end
from pipeline.synthetic.vowels import Vowel
from tests import videos

AS_BROWSERS_WRITE = {
    "take.webm": {
        "codec": "libvpx",
        "container": {"live": "1", "cluster_time_limit": "250"},
        "sound": "libopus",
    },
    "take.mp4": {"container": {"movflags": "empty_moov", "frag_duration": "250000"}},
}


@pytest.mark.parametrize("name", AS_BROWSERS_WRITE)
def test_frames_come_before_the_file_is_whole_and_none_is_lost(name, tmp_path):
    whole = videos.write(tmp_path / name, videos.counting(4), beep_s=1, **AS_BROWSERS_WRITE[name])
    content, growing, ended = whole.read_bytes(), tmp_path / "growing", Event()
    half = len(content) // 2
    growing.write_bytes(content[:half])
    with following(Feed(growing, ended.is_set, max_lag_s=60), LiveVideo) as video:
        frames = video.frames_in_time()
        times_s = [next(frames).time_s for _ in range(10)]
        with growing.open("ab") as file:
            file.write(content[half:])
        ended.set()
        times_s += [frame.time_s for frame in frames]
    assert times_s == videos.read(whole)[1].tolist()
    assert video.frame_rate == pytest.approx(videos.FPS)


@pytest.mark.parametrize("name", AS_BROWSERS_WRITE)
def test_a_stream_that_was_cut_off_is_trimmed_to_what_is_whole(name, tmp_path):
    whole = videos.write(tmp_path / name, videos.counting(6), **AS_BROWSERS_WRITE[name])
    content, cut = whole.read_bytes(), tmp_path / "cut"
    for share in np.random.default_rng(0).uniform(0.8, 0.95, 10):
        cut.write_bytes(content[: int(share * len(content))])
        trim_broken_end(cut)
        assert content.startswith(cut.read_bytes())
        assert not is_truncated(cut)
        assert videos.read(cut)[1][-1] > 4

    cut.write_bytes(
        most := videos.write(tmp_path / "b.mkv", videos.counting(1)).read_bytes()[:-999]
    )
    trim_broken_end(cut)
    assert cut.read_bytes() == most  # Its one outer element states a length.


def test_a_reader_that_is_behind_passes_over_frames(tmp_path):
    path = videos.write(tmp_path / "take.mkv", videos.counting(6))
    with following(Feed(path, lambda: True), LiveVideo) as video:
        frames = video.frames_in_time()
        next(frames)
        time.sleep(0.5)  # Meanwhile all of it arrives.
        times_s = np.array([frame.time_s for frame in frames])
    assert times_s[0] > 4.8
    assert times_s[-1] == pytest.approx(5.96)
    assert np.diff(times_s).max() < 0.2
    assert np.diff(times_s)[-5:] == pytest.approx(1 / videos.FPS)


def test_a_reader_can_leave_a_file_that_never_ends(tmp_path):
    path = videos.write(tmp_path / "take.mkv", videos.counting(1))
    with following(Feed(path, lambda: False), LiveVideo) as video:
        assert next(video.frames_in_time()).time_s == 0


@pytest.mark.parametrize("content", [b"", b"words" * 999, b"ffconcat version 1.0\nfile take.mkv\n"])
def test_what_is_no_recording_is_refused(content, tmp_path):
    videos.write(tmp_path / "take.mkv", videos.counting(1))
    (path := tmp_path / "other").write_bytes(content)
    with (
        pytest.raises(InputError, match="not video"),
        following(Feed(path, lambda: True), LiveVideo),
    ):
        pass


def test_a_file_is_captured_at_its_own_pace(tmp_path):
    source, began = videos.write(tmp_path / "take.mp4", videos.counting(1)), time.monotonic()
    with (
        capturing(str(source), tmp_path / "kept.mkv", picture=True) as feed,
        following(feed, LiveVideo) as video,
    ):
        seen_s = [frame.time_s for frame in video.frames()]
    assert time.monotonic() - began > 0.95
    kept, times_s, pictures = videos.read(tmp_path / "kept.mkv")
    assert seen_s == times_s.tolist() == pytest.approx(videos.read(source)[1])
    assert np.abs(pictures - videos.read(source)[2]).mean() < 3
    assert kept.findings() == []


def test_sound_from_a_pipe_is_captured_sample_for_sample(tmp_path):
    Vowel(duration_s=0.3).write(source := tmp_path / "ah.wav")
    os.mkfifo(pipe := tmp_path / "pipe")
    Thread(target=pipe.write_bytes, args=[source.read_bytes()], daemon=True).start()
    with (
        capturing(str(pipe), tmp_path / "kept.mkv", picture=False) as feed,
        following(feed, LiveAudio) as audio,
    ):
        heard = np.concatenate([block.samples for block in audio.blocks()])
    assert np.array_equal(heard, read_sound(source).samples)
    assert np.array_equal(heard, read_sound(tmp_path / "kept.mkv").samples)


def test_a_source_without_what_is_wanted_is_named(tmp_path):
    silent = videos.write(tmp_path / "take.mp4", videos.counting(1))
    for source, picture, cause in [
        (silent, False, "has no sound"),
        (tmp_path / "video9", True, "camera cannot be opened"),
    ]:
        with (
            pytest.raises(InputError, match=cause),
            capturing(str(source), tmp_path / "kept.mkv", picture=picture),
        ):
            pass
