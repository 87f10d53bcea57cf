import av
import numpy as np
import pytest

from pipeline.media.playback import write_playback
from tests import videos
from tests.needs import shared

SOURCES = [
    ("clip.mp4", "libx264", "aac"),
    ("clip.mov", "libx264", "pcm_s16le"),
    ("clip.webm", "libvpx", "libopus"),
    ("clip.ts", "libx264", "aac"),
    ("clip.mkv", "mpeg4", "ac3"),
]


def marked_corner():
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:24, :16] = 255
    return picture


@pytest.mark.parametrize("start_s", [0, 1.2])
@pytest.mark.parametrize(("name", "codec", "sound"), SOURCES)
def test_picture_and_sound_are_on_the_clock_of_the_analysis(tmp_path, name, codec, sound, start_s):
    pictures = videos.counting(4)
    pictures[30:60] = [None] * 30
    source = videos.write(tmp_path / name, pictures, codec, start_s=start_s, beep_s=3, sound=sound)
    copy = write_playback(source, tmp_path).path

    (_, times_s, pictures), (video, copy_times_s, copied) = videos.read(source), videos.read(copy)
    assert video.clock.origin_s == pytest.approx(0, abs=0.01)
    assert copy_times_s == pytest.approx(times_s, abs=0.002)
    assert np.abs(copied - pictures).mean() < 4
    assert videos.beep_s(copy) == pytest.approx(3, abs=0.04)


@pytest.mark.parametrize(("name", "codec"), [("clip.mp4", "libx264"), ("clip.webm", "libvpx")])
def test_what_browsers_play_is_not_encoded_again(tmp_path, name, codec):
    source = videos.write(tmp_path / name, videos.counting(2), codec)
    playback = write_playback(source, tmp_path)
    assert playback.content_type == f"video/{source.suffix[1:]}"
    assert np.array_equal(videos.read(playback.path)[2], videos.read(source)[2])


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
@pytest.mark.parametrize("extra_turns", [0, 1])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_every_rotation_tag_comes_out_upright(tmp_path, turns, mirrored, extra_turns, codec):
    source = videos.write(
        tmp_path / "clip.mp4", [marked_corner()] * 3, codec, tag=(90 * turns, mirrored)
    )
    shown = np.rot90(marked_corner(), turns)[:, :: -1 if mirrored else 1]

    for path, expected in (
        (source, shown),
        (write_playback(source, tmp_path, turns=extra_turns).path, np.rot90(shown, extra_turns)),
    ):
        upright = videos.read(videos.write(tmp_path / "upright.mp4", [expected]))
        video, _, pictures = videos.read(path)
        assert video.size == upright[0].size
        assert np.abs(pictures[0] - upright[2][0]).mean() < 8


@pytest.mark.parametrize(("name", "codec", "sound"), SOURCES[:3])
def test_metadata_is_left_behind(tmp_path, name, codec, sound):
    tags = {"title": "Participant Secret", "location": "+53.8655+010.6866/"}
    source = videos.write(tmp_path / name, videos.counting(1), codec, metadata=tags)
    assert b"Secret" in source.read_bytes()
    copy = write_playback(source, tmp_path).path
    with av.open(copy) as container:
        assert not {"title", "location"} & {key.lower() for key in container.metadata}
    # x264's banner stands in for what a camera writes into the stream itself.
    assert not any(mark in copy.read_bytes() for mark in (b"Secret", b"53.8655", b"x264 - core"))


def test_joined_files_get_a_copy_with_sound_throughout(tmp_path):
    source = videos.write(tmp_path / "clip.ts", videos.counting(3), beep_s=1)
    source.write_bytes(source.read_bytes() * 2)
    with av.open(write_playback(source, tmp_path).path) as copy:
        assert [s.duration * s.time_base for s in copy.streams] == pytest.approx([6, 6], abs=0.15)


@pytest.mark.parametrize(
    "name",
    [
        "androidx_h265_with_metadata_track.mp4",
        "androidx_portrait_4k60.mp4",
        "androidx_sample_with_color_info.mp4",
        "jefapato_2sec.mts",
        "opf_hdv-1080i60.mov",
        "tsebml_chrome52.webm",
    ],
)
def test_real_containers_get_a_copy_that_browsers_play(tmp_path, name):
    source = shared(f"video/containers/{name}")
    copy = write_playback(source, tmp_path).path
    (video, times_s, pictures), (copied, copy_times_s, shown) = (
        videos.read(source),
        videos.read(copy),
    )
    assert copied.size == video.size
    assert copy_times_s == pytest.approx(times_s, abs=0.002)
    assert np.abs(shown - pictures).mean() < 20
    with av.open(source) as original, av.open(copy) as container:
        stream = container.streams.video[0]
        assert stream.cctx.name in ("h264", "vp8")
        assert stream.cctx.pix_fmt in ("yuv420p", "yuvj420p")
        assert len(container.streams) == 1 + bool(original.streams.audio)
        assert not any("location" in key or "creation" in key for key in container.metadata)


def test_hdr10_with_wrong_mastering_notes_keeps_a_blue_sky(tmp_path):
    source = shared("video/containers/androidx_hdr10-video-with-sdr-container.mp4")
    red, green, blue = videos.read(write_playback(source, tmp_path).path)[2][0, 1, 16:22].mean(
        axis=0
    )
    assert red < green < blue
