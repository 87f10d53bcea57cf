import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.mocap import Errors, fit_delays, held_out_errors, read_captures
from pipeline import archive
from pipeline.errors import InputError
from pipeline.gait.events import DELAYS, Event
from pipeline.gait.evidence import evidence_of
from pipeline.gait.findings import cautions, obstacle
from pipeline.gait.measurement import GaitMeasurement
from pipeline.synthetic.walker import HEIGHT_M, Gait
from pipeline.synthetic.walks import GAITS, to_and_fro, turned
from pipeline.tracking.skeleton import HIPS
from tests.needs import shared
from tests.pipeline.gait.tracks import CAMERA, measured, track_of

SHUFFLE = Gait(1.3, 0.12, 0.26, lift_m=0.01, arm_degrees=3)
STEP_TO = Gait(1.6, 0.25, 0.2, limp=0.9)
RUN = Gait(0.72, 0.8, 0.6, lift_m=0.3)


def walked(gait=GAITS["control"], steps=14, passes=2, fps=30, **faults):
    landmarks, truth = to_and_fro(gait, steps, passes, fps)
    return measured(track_of(landmarks, fps=fps, **faults)), truth


def codes(measurement):
    return [finding.code for finding in (obstacle(measurement), *cautions(measurement)) if finding]


def test_events_match_motion_capture_with_delays_fitted_on_other_walks():
    captures = read_captures(shared("mocap"))
    errors = Errors.pooled(list(held_out_errors(captures, range(1, 6))))
    assert errors.found >= 0.95
    assert errors.event_ms <= 25
    assert errors.stride_ms <= 20
    for kind, delay in fit_delays(captures).items():
        assert list(DELAYS[kind]) == pytest.approx(list(delay), abs=0.003)


@pytest.mark.parametrize("fps", [25, 30, 40])
@pytest.mark.parametrize("gait", [*GAITS.values(), SHUFFLE], ids=[*GAITS, "shuffle"])
def test_both_directions_are_measured_through_swapped_and_blurred_legs(gait, fps):
    measurement, truth = walked(gait, fps=fps, confusion=0.3)
    errors = Errors.of(measurement.events, truth)
    assert errors.found > 0.85  # The steps that close each pass are left out.
    assert errors.stride_ms < 25
    assert {cycle.walk.facing for cycle in measurement.walk.cycles} == {1, -1}
    assert np.median(measurement.strides.stride_s) == pytest.approx(gait.stride_s, rel=0.05)
    assert codes(measurement) == []


def test_a_foot_that_only_catches_up_with_the_other_still_makes_strides():
    strides = walked(STEP_TO, passes=1)[0].strides
    assert len(strides) >= 6
    assert strides.stride_s == pytest.approx(STEP_TO.stride_s, abs=0.1)


def test_starts_stops_and_turns_are_left_out():
    measurement, truth = walked(steps=10)
    strikes = [event.time_s for event in truth if event.type == "heel_strike"]
    strides = measurement.strides
    assert len(strides) == 2 * 6
    for first, last in (strikes[0], strikes[9]), (strikes[10], strikes[19]):
        assert np.sum((strides.start_s > first + 0.3) & (strides.end_s < last - 0.3)) == 6


def test_a_still_camera_that_the_walker_leaves_gives_the_same_strides():
    still, following = (walked(passes=3, follows=follows)[0].strides for follows in (0, 1))
    assert 9 <= len(still) < len(following)
    assert still.stride_s.mean() == pytest.approx(following.stride_s.mean(), abs=0.015)
    assert still.swing_s.mean() == pytest.approx(following.swing_s.mean(), abs=0.015)


def test_the_evidence_is_true_to_the_walker():
    gait = Gait(limp=0.1)
    evidence = evidence_of(walked(gait)[0])
    measures = evidence["measures"]
    assert measures["cadence_per_min"] == pytest.approx(120 / gait.stride_s, rel=0.01)
    assert measures["swing_percent"] == pytest.approx(100 * gait.swing_share, abs=2.5)
    assert 8 < measures["swing_asymmetry_percent"] < 22  # Of a true 20: the rule evens swings out.
    assert HEIGHT_M * measures["step_length_heights"] == pytest.approx(gait.step_m, rel=0.06)
    starts = [phase["start_percent"] for phase in evidence["phases"]]
    assert len(starts) == 8
    assert starts == sorted(starts)
    assert starts[4] == pytest.approx(50, abs=2)
    hip, knee = (np.array(evidence["angles"]["left"][joint]["mean"]) for joint in ("hip", "knee"))
    assert hip[0] > hip[25] + 15
    assert 60 < 2 * knee.argmax() < 85
    row = evidence["twelve_measures"][2]
    assert len(row) == 13
    assert row["left_swing_s"] > row["right_swing_s"]
    swings_s = row["left_swing_s"] + row["right_swing_s"]
    assert row["double_support_s"] == pytest.approx(row["left_stride_s"] - swings_s, abs=0.001)


def test_backward_strides_are_listed_but_do_not_count():
    forwards, _ = to_and_fro(Gait(), 12, 1, 30)
    backwards, _ = to_and_fro(Gait(1.4, 0.5), 12, 1, 30)
    measurement = measured(track_of(np.concatenate([forwards, backwards[::-1]])))
    listed = evidence_of(measurement)["strides"]
    assert codes(measurement) == ["walks_backwards"]
    assert measurement.strides.stride_s.max() < 1.2
    assert [s["stride_s"] for s in listed if s["backwards"]] == pytest.approx([1.4] * 8, abs=0.06)


@pytest.mark.parametrize("angle", [np.pi / 2, -np.pi / 2], ids=["towards", "away"])
def test_a_walk_along_the_line_of_sight_gives_cadence_alone(angle):
    landmarks = turned(to_and_fro(Gait(), 10, 1, 30)[0], angle) + np.array([0, 0, 1.0])
    landmarks[..., 1] -= 0.3  # A camera at head height.
    measurement = measured(track_of(landmarks))
    evidence = evidence_of(measurement)
    assert codes(measurement) == ["front_view"]
    assert evidence["measures"]["cadence_per_min"] == pytest.approx(111, abs=5)
    assert evidence["measures"]["swing_percent"] is None
    assert evidence["strides"] == []


def test_what_cannot_be_classified_is_named():
    landmarks, _ = to_and_fro(Gait(), 14, 1, 30)
    lowered = landmarks - np.array([0, 0.6, 0])
    assert codes(walked(RUN)[0]) == ["running"]
    assert codes(walked(steps=6, passes=1)[0]) == ["too_few_strides"]
    assert codes(walked(fps=12)[0]) == ["low_frame_rate"]
    assert codes(measured(track_of(landmarks[[0] * 200]))) == ["standing"]
    assert codes(measured(track_of(lowered))) == ["feet_out_of_view"]
    assert codes(GaitMeasurement.of([], CAMERA.size, 5)) == ["no_person"]


@pytest.mark.parametrize("seed", range(15))
def test_nonsense_landmarks_give_no_diagnosis_and_no_error(seed):
    random = np.random.default_rng(seed)
    track = track_of(to_and_fro(Gait(), 8, 1, 30)[0][: random.integers(1, 150)])
    track = replace(track, points=random.uniform(100, 600, track.points.shape))
    measurement = measured(track[random.random(len(track)) < 0.8] if len(track) > 9 else track)
    assert any(f.undermines for f in (obstacle(measurement), *cautions(measurement)) if f)
    assert evidence_of(measurement)["source"] == "video"


@pytest.mark.parametrize("seed", range(10))
def test_any_events_that_an_expert_could_set_give_a_result(seed):
    random = np.random.default_rng(seed)
    measurement = walked(steps=10)[0]
    events = [
        replace(event, time_s=float(np.clip(event.time_s + random.normal(0, 0.02 * seed), 0, 14)))
        for event in measurement.events * (1 + seed % 2)
        if random.random() > 0.1
    ]
    evidence = evidence_of(measurement.with_events(events))
    assert json.loads(json.dumps(evidence, allow_nan=False)) == evidence
    assert all(0 < stride["swing_s"] < stride["stride_s"] for stride in evidence["strides"])


def test_the_walker_is_preferred_to_a_bystander_and_another_can_be_picked():
    walker, _ = to_and_fro(Gait(), 14, 1, 30)
    slow, _ = to_and_fro(GAITS["als"], 9, 1, 30)
    bystander = walker[[0] * 400] - walker[0, HIPS[0]] * (1, 0, 0)
    assert codes(measured(track_of(bystander), track_of(walker))) == ["several_people"]

    both = measured(track_of(bystander), track_of(slow), track_of(walker))
    assert (both.walker, codes(both)) == (2, ["several_walkers"])
    picked = both.with_walker(1)
    assert codes(picked) == ["several_people"]
    assert picked.strides.stride_s.mean() == pytest.approx(1.5, abs=0.05)
    with pytest.raises(InputError, match="not in this recording"):
        both.with_walker(3)


def test_corrected_events_change_the_strides_and_survive_storage(tmp_path):
    measurement = walked(passes=1)[0]
    before = measurement.strides
    strike = next(e for e in measurement.events if e.time_s == before.start_s[4])
    others = [event for event in measurement.events if event != strike]

    moved = measurement.with_events([*others, replace(strike, time_s=strike.time_s + 0.1)])
    archive.save(tmp_path / "moved.zip", moved)
    change = (
        archive.load(tmp_path / "moved.zip", GaitMeasurement).strides.stride_s - before.stride_s
    )
    assert change[[2, 4]] == pytest.approx([0.1, -0.1])
    assert np.count_nonzero(change) == 2
    assert len(measurement.with_events(others).strides) == len(before) - 3
    assert codes(measurement.with_events([])) == ["standing"]
    with pytest.raises(InputError, match="outside the recording"):
        measurement.with_events([Event(99, "left", "toe_off")])
