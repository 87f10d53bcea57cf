import struct
import wave

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipeline.errors import InputError
from pipeline.media import limits
from pipeline.media.video import Video, check_video
from tests import videos
from tests.needs import shared

# Seconds and upright size, from each file's packets and headers.
CONTAINERS = {
    "androidx_bt601.mov": (1.02, (640, 428)),
    "androidx_h265_with_metadata_track.mp4": (0.1, (1080, 1920)),
    "androidx_hdr10-video-with-sdr-container.mp4": (1.02, (1920, 1080)),
    "androidx_hlg10-color-test.mp4": (0.3, (1920, 1080)),
    "androidx_internal_emulator_transformer_output_180_rotated.mp4": (4.97, (1280, 720)),
    "androidx_portrait_4k60.mp4": (0.3, (2160, 3840)),
    "androidx_sample_edit_list.mp4": (2.55, (1080, 1920)),
    "androidx_sample_with_color_info.mp4": (0.3, (1080, 1920)),
    "jefapato_2sec.mts": (1.0, (1920, 1080)),
    "moviepy_no_duration.webm": (4.94, (1280, 720)),
    "opf_dv-pal-interlaced.mov": (1.0, (787, 576)),
    "opf_hdv-1080i60.mov": (1.0, (1920, 1080)),
    "tsebml_chrome52.webm": (50.78, (640, 480)),
    "tsebml_chrome57.webm": (7.6, (640, 480)),
}
FORMATS = [
    ("clip.mp4", "libx264"),
    ("clip.mkv", "libx264"),
    ("clip.ts", "libx264"),
    ("clip.avi", "libx264"),
    ("clip.avi", "mpeg4"),
    ("clip.wmv", "wmv2"),
    ("clip.webm", "libvpx"),
]


def refusal(path):
    with pytest.raises(InputError) as caught:
        check_video(path)
    return caught.value.code


@pytest.mark.parametrize("name", CONTAINERS)
def test_real_containers_read_as_a_player_shows_them(name):
    video, times_s, _ = videos.read(shared(f"video/containers/{name}"))
    assert (video.duration_s, video.size) == (
        pytest.approx(CONTAINERS[name][0], abs=0.04),
        CONTAINERS[name][1],
    )
    assert times_s[0] == 0
    assert np.all(np.diff(times_s) > 0)
    assert video.findings() == []


@pytest.mark.parametrize(("name", "codec"), FORMATS)
def test_second_n_holds_the_pictures_of_second_n(tmp_path, name, codec):
    video, times_s, pictures = videos.read(videos.write(tmp_path / name, videos.counting(4), codec))
    assert video.duration_s == pytest.approx(4, abs=0.005)
    assert np.array_equal(
        np.floor(times_s + 1e-6), np.round((pictures.mean(axis=(1, 2, 3)) - 4) / 40)
    )
    assert video.findings() == []


def test_files_joined_end_to_end_keep_one_clock(tmp_path):
    path = videos.write(tmp_path / "clip.ts", videos.counting(3))
    path.write_bytes(path.read_bytes() * 2)
    assert videos.read(path)[1] == pytest.approx(np.arange(150) / 25)


@pytest.mark.parametrize(
    ("codec", "pix_fmt"),
    [("ffv1", "yuv420p10le"), ("ffv1", "yuv422p"), ("mjpeg", "yuvj420p"), ("ffv1", "bgr0")],
)
def test_colours_survive_every_pixel_format(tmp_path, codec, pix_fmt):
    picture = np.full((48, 64, 3), (200, 120, 30), np.uint8)
    path = videos.write(tmp_path / "clip.mkv", [picture], codec, pix_fmt=pix_fmt)
    assert videos.read(path)[2].mean(axis=(0, 1, 2)) == pytest.approx([200, 120, 30], abs=3)


def test_frames_decoded_ahead_are_the_same_frames(tmp_path):
    path = videos.write(tmp_path / "clip.mp4", videos.counting(6))
    shares = []
    with Video(path) as video:
        assert [frame.time_s for frame in video.frames_ahead(shares.append)] == [
            *videos.read(path)[1]
        ]
    assert shares == sorted(shares)
    assert 0.9 < shares[-1] <= 1


@pytest.mark.parametrize(("name", "codec"), FORMATS)
def test_a_truncated_file_is_reported(tmp_path, name, codec):
    front = {"movflags": "+faststart"} if name.endswith("mp4") else {}
    path = videos.write(tmp_path / name, videos.counting(6), codec, container=front)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3 + 1])
    video, _, _ = videos.read(path)
    assert [finding.code for finding in video.findings()] == ["truncated"]
    assert 0 < video.duration_s < 5.9


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("clip.flv", "libx264"),
        ("clip.ogv", "libvpx"),
        ("clip.mpg", "mpeg1video"),
        ("clip.vob", "mpeg2video"),
        ("clip.mxf", "mpeg2video"),
        ("clip.dv", "dvvideo"),
    ],
)
def test_truncation_is_seen_in_rarer_containers(tmp_path, name, codec):
    pictures = [each.repeat(12, 0).repeat(12, 1)[:, :720] for each in videos.counting(1)]
    path = videos.write(tmp_path / name, pictures, codec)
    assert videos.read(path)[0].findings() == []
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5 + 77])
    assert [finding.code for finding in videos.read(path)[0].findings()] == ["truncated"]


def test_a_file_that_lost_its_index_is_refused_as_truncated(tmp_path):
    path = videos.write(tmp_path / "clip.mp4", videos.counting(4))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert refusal(path) == "truncated"


def test_a_recording_that_the_camera_never_closed_is_refused_as_truncated(tmp_path):
    path = videos.write(tmp_path / "clip.mp4", videos.counting(4))
    content = path.read_bytes()
    path.write_bytes(content[: content.index(b"moov") - 4])
    assert refusal(path) == "truncated"


def test_a_trailer_after_the_last_box_is_no_truncation(tmp_path):
    path = videos.write(tmp_path / "clip.mp4", videos.counting(1))
    path.write_bytes(path.read_bytes() + b"\x7f\x00\x00\x00SEFH camera notes")
    assert videos.read(path)[0].findings() == []


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "empty"),
        (b"participant,file\n1,a.mp4\n", "not_media"),
        (np.random.default_rng(0).bytes(50_000), "not_media"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nnext.ts\n#EXT-X-ENDLIST\n", "playlist"),
        (b"ffconcat version 1.0\nfile next.ts\n", "playlist"),
    ],
    ids=["empty", "text", "noise", "hls", "concat"],
)
def test_what_is_no_video_is_refused_with_its_cause(tmp_path, content, code):
    videos.write(tmp_path / "next.ts", videos.counting(1))
    (tmp_path / "clip.mp4").write_bytes(content)
    assert refusal(tmp_path / "clip.mp4") == code


def test_sound_alone_and_missing_files_are_refused(tmp_path):
    with wave.open(str(tmp_path / "sound.wav"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16_000))
    assert refusal(tmp_path / "sound.wav") == "no_video"
    assert refusal(tmp_path / "nothing.mp4") == "missing"


def test_a_name_is_never_taken_for_an_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = videos.write(tmp_path / "clip.mp4", videos.counting(1)).rename("concat:visit 1|%d.mp4")
    assert len(videos.read(path)[1]) == 25


def test_each_limit_is_enforced_before_decoding(tmp_path):
    with (tmp_path / "huge.mp4").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    assert refusal(tmp_path / "huge.mp4") == "too_large"

    wide = videos.write(tmp_path / "wide.mp4", [np.zeros((16, 8200, 3), np.uint8)])
    assert refusal(wide) == "too_many_pixels"

    long = videos.write(tmp_path / "long.mkv", videos.counting(1))
    five_hours_ms = struct.pack(">d", 5 * 3600e3)
    long.write_bytes(long.read_bytes().replace(struct.pack(">d", 1000), five_hours_ms))
    assert refusal(long) == "too_long"


def test_a_file_that_hides_its_length_is_stopped_at_the_limit(tmp_path, monkeypatch):
    path = videos.write(
        tmp_path / "clip.webm", videos.counting(3), "libvpx", container={"live": "1"}
    )
    monkeypatch.setattr(limits, "MAX_DURATION_S", 2)
    check_video(path)
    with pytest.raises(InputError, match="over the limit"):
        videos.read(path)


@pytest.mark.parametrize(("name", "codec"), FORMATS)
def test_damage_anywhere_gives_ordered_frames_or_a_named_cause(tmp_path, name, codec):
    whole = videos.write(tmp_path / name, videos.counting(1), codec).read_bytes()

    @settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
    @given(st.integers(0, len(whole) - 1), st.binary(min_size=1, max_size=16))
    def check(start, damage):
        (tmp_path / name).write_bytes(whole[:start] + damage + whole[start + len(damage) :])
        try:
            times_s = videos.read(tmp_path / name)[1]
        except InputError:
            return
        assert np.all(np.diff(times_s) > 0)

    check()


def test_tags_in_another_encoding_do_not_matter(tmp_path):
    path = videos.write(tmp_path / "clip.avi", videos.counting(1), metadata={"title": "Muller"})
    path.write_bytes(path.read_bytes().replace(b"Muller", "Müller".encode("cp1252")))
    assert len(videos.read(path)[1]) == 25
