"""Awkward filming, through the real decoder, networks and starter model."""

import re

import cv2
import numpy as np
import pytest

from benchmarks.tic_accuracy import analyse, landmark_error, tic_seconds
from benchmarks.variants import pictures_at
from pipeline.synthetic.portrait import Portrait
from pipeline.synthetic.repertoire import peak
from pipeline.tics.overlay import overlay_of
from pipeline.tics.video import measure_person, turns_to_upright
from pipeline.tracking.track import read_landmarks
from pipeline.types import ignore_progress
from tests import videos
from tests.needs import peer_python, shared

FACE = Portrait((360, 360)).draw(peak({}))
BLANK = np.full_like(FACE, 120)


@pytest.fixture
def film(tmp_path):
    """Analyse (picture, seconds) shots. Gives the result, its findings and the face's path."""

    def film(*shots):
        pictures = [
            picture for picture, seconds in shots for _ in range(round(seconds * videos.FPS))
        ]
        result = analyse(videos.write(tmp_path / "clip.mp4", pictures), tmp_path)
        pieces = read_landmarks(tmp_path / "measurement.zip")
        path = np.concatenate([piece.points[..., :2].mean(axis=1) for piece in pieces])
        return result, {finding.code for finding in result.quality} - {"too_short"}, path

    return film


@pytest.fixture(scope="module")
def strangers():
    clips = (shared(f"video/face-moving/liveportrait_{name}.mp4") for name in ("d19", "d6"))
    return [cv2.resize(next(pictures_at(clip, 25)), (360, 360)) for clip in clips]


def untracked(result):
    return [second for second, p in enumerate(result.evidence["tic_probability"]) if p is None]


def shrunk(picture, side, size=(360, 360), corner=(0, 0)):
    canvas = np.full((size[1], size[0], 3), 120, np.uint8)
    x, y = corner
    canvas[y : y + side, x : x + side] = cv2.resize(
        picture, (side, side), interpolation=cv2.INTER_AREA
    )
    return canvas


@pytest.mark.parametrize(
    "name",
    [
        "face-moving/liveportrait_d3.mp4",
        "face-still/opendbm_subj01.mp4",
        "face-awkward/pyfeat_face_noface.mov",
    ],
)
def test_landmarks_are_within_one_percent_of_mediapipes(tmp_path, name):
    peer_python()
    assert landmark_error(shared(f"video/{name}"), tmp_path) < 0.01


@pytest.mark.parametrize("turns", range(4))
def test_a_face_is_tracked_whichever_way_up_it_lies(film, tmp_path, turns):
    result, findings, _ = film((np.rot90(FACE, -turns), 2))
    assert (untracked(result), findings) == ([], set())
    assert turns_to_upright(tmp_path / "clip.mp4") == turns


def test_a_far_face_is_tracked_and_reported_as_small(film):
    result, findings, _ = film((shrunk(FACE, 140, (1920, 1080), (1500, 200)), 2))
    assert (untracked(result), findings) == ([], {"small_face"})


def test_a_face_that_fills_the_picture_is_tracked_and_reported_as_cut_off(film):
    result, findings, _ = film((cv2.resize(FACE[70:175, 128:233], (360, 360)), 2))
    assert (untracked(result), findings) == ([], {"face_cut_off", "face_covered"})


def test_no_face_gives_nothing_rather_than_no_tics(film):
    result, findings, _ = film((BLANK, 3))
    assert (untracked(result), findings) == ([0, 1, 2], {"no_face"})
    assert (result.prediction, result.evidence["scores"]) == (None, None)


def test_a_lost_face_is_found_again_and_that_is_no_tic(film):
    result, findings, _ = film((BLANK, 1), (FACE, 2), (BLANK, 2), (np.roll(FACE, 70, axis=1), 3))
    assert untracked(result) == [0, 3, 4]
    assert "tracking_lost" in findings
    assert not tic_seconds(result).any()


@pytest.mark.parametrize(("jump_px", "reported"), [(1, False), (4, True), (15, True), (120, True)])
def test_a_cut_is_no_tic(film, jump_px, reported):
    result, findings, _ = film((FACE, 2.4), (np.roll(FACE, jump_px, axis=1), 2.6))
    assert (untracked(result), "cuts" in findings) == ([], reported)
    assert not tic_seconds(result).any()


def test_a_gap_in_the_timestamps_is_untracked(film):
    result, _, _ = film((FACE, 2), (None, 2), (np.roll(FACE, 5, axis=1), 2))
    assert untracked(result) == [2, 3]
    assert not tic_seconds(result).any()


def test_a_larger_newcomer_is_reported_but_not_followed(film):
    small = shrunk(FACE, 240, corner=(60, 60))
    result, findings, path = film((np.hstack([small, BLANK]), 1), (np.hstack([small, FACE]), 3))
    assert "second_face" in findings
    assert result.undermined
    assert np.all(path[:, 0] < 360)


def test_the_bystander_is_not_adopted_while_the_participant_is_away(film, strangers):
    participant, bystander = strangers[0], shrunk(strangers[1], 240)
    result, _, path = film(
        (np.hstack([participant, bystander]), 2),
        (np.hstack([BLANK, bystander]), 2),
        (np.hstack([bystander, participant]), 2),
    )
    assert untracked(result) == [2, 3]
    assert path[0, 0] < 360 < path[-1, 0]


def test_a_latecomer_is_listed_and_can_be_measured_instead(film, strangers, tmp_path):
    carer, patient = strangers[0], shrunk(strangers[1], 240)
    result, _, _ = film(
        (np.hstack([carer, BLANK]), 1),
        (np.hstack([carer, patient]), 2),
        (np.hstack([patient, carer]), 2),
    )
    assert [round(person["first_s"]) for person in result.evidence["people"]] == [0, 1]
    first, again = tmp_path / "measurement.zip", tmp_path / "again.zip"
    measured = measure_person(tmp_path / "clip.mp4", first, 1, again, ignore_progress)
    assert measured.tracked.tolist() == [False, True, True, True, True]
    assert measured.markers.points[40, 0, 0] > 360 > measured.markers.points[-1, 0, 0]
    boxes = [person["box"] for person in overlay_of(again, 0)["people"]]
    assert boxes[0][0] < 360 < boxes[1][0]


def test_someone_else_in_the_same_seat_is_not_scored(film, strangers):
    result, findings, _ = film((strangers[0], 2), (strangers[1], 2), (strangers[0], 2))
    assert untracked(result) == [2, 3]
    assert {"second_face", "cuts"} <= findings


def test_flickering_light_is_no_tic(film):
    shots = [((FACE * (0.85 + 0.1 * np.sin(1.3 * n))).astype(np.uint8), 0.04) for n in range(100)]
    result, findings, _ = film(*shots)
    assert findings == set()
    assert max(result.evidence["tic_probability"]) < 0.3


def test_a_jaw_that_moves_as_in_speech_goes_to_an_expert(film):
    portrait = Portrait((360, 360))
    drops = 0.06 * np.sin(np.pi * 3.5 * np.arange(100) / videos.FPS) ** 2
    result, findings, _ = film(*((portrait.draw(peak({"jaw_down": d})), 0.04) for d in drops))
    assert "talking" in findings
    assert result.prediction is not None


@pytest.mark.parametrize("rows", [np.s_[163:200], np.s_[118:146]], ids=["mouth", "eyes"])
def test_a_covered_face_goes_to_an_expert(film, rows):
    covered = FACE.copy()
    covered[rows, 145:215] = 150
    result, findings, _ = film((covered, 2))
    assert (untracked(result), findings) == ([], {"face_covered"})


def swaying(count):
    portrait = Portrait((360, 360))
    return [portrait.draw(peak({"jaw_down": 0.03 * np.sin(n / 3) ** 2})) for n in range(count)]


def test_a_picture_that_hangs_goes_to_an_expert(film):
    result, findings, _ = film(*((picture, 0.04) for picture in swaying(50)), (FACE, 12))
    assert "frozen_picture" in findings
    assert any(re.search("Nothing .* first at [23] s", each.message) for each in result.quality)


def test_repeated_frames_do_not_pass_for_a_fast_camera(film):
    _, findings, _ = film(*((picture, 0.2) for picture in swaying(20)))
    assert "low_frame_rate" in findings
