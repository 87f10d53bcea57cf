"""Through the real networks."""

from itertools import groupby

import cv2
import numpy as np
import pytest

from benchmarks.mocap import Errors
from benchmarks.pose_parity import distance_from_peer
from pipeline.gait import video
from pipeline.gait.findings import obstacle
from pipeline.gait.video import measure_video, turns_to_upright
from pipeline.synthetic.mannequin import Outfit
from pipeline.synthetic.walker import Gait
from pipeline.synthetic.walks import Actor, Camera, film, pictures, render_walk, to_and_fro, turned
from pipeline.synthetic.writer import write_video
from pipeline.tracking.skeleton import HIPS
from tests.needs import peer_python, shared

# Strikes that a model checked in the frames: 0.1 s before each the foot is still swinging, and
# 0.1 s after it is down. The walker comes back backwards.
FORWARDS_S = [1.93, 2.47, 2.97, 3.50, 4.00, 4.53, 5.07]
BACKWARDS_S = [6.40, 7.03, 7.60, 8.13, 8.63, 9.17, 9.70, 10.20, 10.70]


@pytest.mark.parametrize("label", ["control", "parkinson"])
def test_a_rendered_walk_gives_its_true_strides(label, tmp_path):
    truth = render_walk(tmp_path / "walk.mp4", label, seed=7, steps=9)
    measurement = measure_video(tmp_path / "walk.mp4")
    errors = Errors.of(measurement.events, truth)
    assert errors.found > 0.8
    assert errors.stride_ms <= 25
    assert len(measurement.strides) >= 8


def test_the_walker_is_kept_past_a_bystander_whatever_the_number_of_threads(tmp_path, monkeypatch):
    walk, truth = to_and_fro(Gait(), 12, 1, 30)
    bystander = turned(walk[[0] * len(walk)] - walk[0, HIPS[0]] * (1, 0, 0), np.pi / 2)
    actors = [
        Actor(walk),
        Actor(bystander + np.array([0, 0, 1.2]), Outfit((60, 140, 80), (90, 80, 70))),
    ]
    film(tmp_path / "two.mp4", actors, Camera((960, 360), follows=0))
    measurement = measure_video(tmp_path / "two.mp4")
    assert len(measurement.people) == 2
    assert measurement.strides.start_s.min() < 2 < 4.5 < measurement.strides.start_s.max()
    assert Errors.of(measurement.events, truth).stride_ms <= 25

    monkeypatch.setattr(video, "LANES", 1)
    assert measure_video(tmp_path / "two.mp4").events == measurement.events


def test_a_picture_on_its_side_is_stood_up(tmp_path):
    walk, truth = to_and_fro(Gait(), 9, 1, 30)
    lying = (cv2.rotate(p, cv2.ROTATE_90_CLOCKWISE) for p in pictures([Actor(walk)], Camera()))
    write_video(tmp_path / "lying.mp4", lying, 30)
    measurement = measure_video(tmp_path / "lying.mp4")
    assert measurement.size_px == Camera().size
    assert Errors.of(measurement.events, truth).found > 0.8
    assert turns_to_upright(tmp_path / "lying.mp4") == 1


def test_repeated_frames_do_not_pass_for_a_fast_camera(tmp_path):
    walk, _ = to_and_fro(Gait(), 4, 1, 10)
    write_video(tmp_path / "slow.mp4", pictures([Actor(walk.repeat(3, axis=0))], Camera()), 30)
    (finding,) = measure_video(tmp_path / "slow.mp4").quality
    assert finding.message.startswith("At 10 frames a second")


def test_strikes_alternate_and_fall_on_the_right_frames_in_both_directions():
    walk = measure_video(shared("video/walk/sports2d_demo4.mp4")).walk
    assert [each.backwards for each, _ in walk.events_by_pass] == [False, True]
    for (_, events), seen_s in zip(walk.events_by_pass, (FORWARDS_S, BACKWARDS_S), strict=True):
        strikes = [event for event in events if event.type == "heel_strike"]
        assert [strike.time_s for strike in strikes[: len(seen_s)]] == pytest.approx(
            seen_s, abs=0.1
        )
        assert strikes[0].side == "left"
        assert len(list(groupby(strike.side for strike in strikes))) == len(strikes)
    assert obstacle(measure_video(shared("video/walk/sarwesh.mp4"))).code == "too_few_strides"


@pytest.mark.parametrize(
    ("name", "code"), [("sports2d_demo3.mp4", "running"), ("vaila_mlwalk.mp4", "front_view")]
)
def test_real_clips_that_cannot_be_classified_say_why(name, code):
    assert obstacle(measure_video(shared(f"video/walk-awkward/{name}"))).code == code


def test_the_one_who_walks_is_picked_from_several_real_people():
    measurement = measure_video(shared("video/walk-awkward/sports2d_demo.mp4"))
    assert len(measurement.people) > 1
    assert measurement.strides.stride_s == pytest.approx([1.22] * 3, abs=0.05)


def test_feet_and_hips_are_where_mediapipe_puts_them():
    peer_python()
    assert distance_from_peer(shared("video/walk/sarwesh.mp4")).mean() <= 0.02
