from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.synthetic.behaviour import Behaviour, Habits
from pipeline.synthetic.measurements import simulate_measurement
from pipeline.synthetic.repertoire import TICS, UNSEEN_TICS
from pipeline.tics.markers import MARKERS, REST, SKIN, indices
from pipeline.tics.measurement import TicMeasurement
from pipeline.tics.regions import moved_regions
from pipeline.tics.signals import pulses
from pipeline.tracking.track import PackedLandmarks, Track

seeded = settings(max_examples=10, derandomize=True, deadline=None)


def simulated(seed, duration_s=12):
    rng = np.random.default_rng(seed)
    return simulate_measurement(Behaviour.draw(Habits.draw("tourette", rng), duration_s, rng), rng)


def again(measurement, points, flow_px, **track):
    markers = replace(measurement.markers, points=points, **track)
    return TicMeasurement.of(markers, flow_px, measurement.duration_s, measurement.size_px)


def resting(duration_s, fps=30):
    time_s = np.arange(duration_s * fps) / fps
    points = np.tile(REST * 100 + 500, (len(time_s), 1, 1))
    return Track(time_s, points, time_s > 0, 0 * time_s, np.zeros(len(time_s), int))


def codes(track):
    flow = np.zeros((len(track.time_s), len(SKIN), 2))
    flow += 0.05 * np.sin(2 * track.time_s)[:, None, None]  # Breathing.
    measurement = TicMeasurement.of(track, flow, round(track.time_s[-1]), (1000, 1000))
    return {finding.code: finding.undermines for finding in measurement.quality}


@seeded
@given(st.integers(0, 1000), st.floats(0.3, 5), st.floats(-np.pi, np.pi))
def test_features_do_not_depend_on_the_size_or_the_lean_of_the_picture(seed, scale, angle):
    m = simulated(seed)
    turn = scale * np.array(
        [[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]]
    )
    moved = again(m, m.markers.points @ turn + 77, m.flow_px @ turn[:2, :2])
    assert moved.features == pytest.approx(m.features, rel=1e-3, abs=1e-5)


@seeded
@given(st.integers(0, 1000))
def test_features_do_not_depend_on_mirroring(seed):
    m = simulated(seed)
    other = [indices(name)[::-1][indices(name).index(n)] for n, (name, _, _) in enumerate(MARKERS)]
    points = m.markers.points[:, other] * (-1, 1, 1)
    flow_px = m.flow_px[:, [SKIN.index(other[marker]) for marker in SKIN]] * (-1, 1)
    assert again(m, points, flow_px).features == pytest.approx(m.features, rel=1e-3, abs=1e-5)


@seeded
@given(st.integers(0, 1000), st.floats(0, 11), st.floats(0.01, 4))
def test_only_seconds_that_were_mostly_seen_have_features(seed, start_s, length_s):
    m = simulated(seed)
    time_s = m.markers.time_s
    lost = (time_s >= start_s) & (time_s < start_s + length_s)
    points = np.where(lost[:, None, None], np.nan, m.markers.points)
    features = again(
        m, points, m.flow_px, continuous=~lost & ~np.roll(lost, 1) & (time_s > 0)
    ).features
    share_lost = lost.reshape(12, -1).mean(axis=1)
    assert np.isnan(features[share_lost > 0.3]).all()
    assert np.isfinite(features[share_lost == 0]).all()


def test_describing_a_block_at_a_time_changes_nothing(monkeypatch):
    whole = simulated(3, duration_s=90)
    monkeypatch.setattr("pipeline.tics.measurement.BLOCK_S", 20)
    blocks = again(whole, whole.markers.points, whole.flow_px)
    assert blocks.features == pytest.approx(whole.features, rel=1e-4, abs=1e-6)


def test_the_protocol_asks_for_thirty_tracked_seconds_at_a_usable_rate():
    assert codes(resting(30)) == {}
    assert codes(resting(29)) == {"too_short": True}
    assert codes(resting(30, fps=8)) == {"low_frame_rate": True}


@pytest.mark.parametrize(("lost_s", "undermines"), [(3, False), (20, True)])
def test_a_short_loss_is_reported_and_a_long_one_goes_to_an_expert(lost_s, undermines):
    track = resting(60)
    track.points[: lost_s * 30], track.continuous[: lost_s * 30 + 1] = np.nan, False
    assert codes(track) == {"tracking_lost": undermines}


@pytest.mark.parametrize(
    ("hertz", "found"), [(0.7, {}), (2.5, {"talking": True}), (5, {"talking": True})]
)
def test_lips_that_move_at_the_pace_of_speech_are_talking(hertz, found):
    track = resting(40)
    speaking = (track.time_s > 10) & (track.time_s < 14)
    opening_px = 4 * np.sin(np.pi * hertz * track.time_s) ** 2 * speaking
    track.points[:, indices("lower_lip"), 1] += opening_px[:, None]
    assert codes(track) == found


def test_pulses_are_peaks_that_stand_out():
    assert pulses(np.array([0, 3, 2.5, 4, 1, 1.5, 1, 3, 0, 5]), 1).tolist() == [3, 7]


def test_packed_landmarks_keep_their_place_and_their_gaps():
    track = simulated(0).markers
    track.points[5] = np.nan
    np.testing.assert_allclose(PackedLandmarks.pack(track).points, track.points, atol=0.01)


@pytest.mark.parametrize(
    ("tic", "region"),
    [
        ("blink_bout", "eyes"),
        ("one_brow", "brows"),
        ("nose_wrinkle", "nose"),
        ("pucker", "mouth"),
        ("head_toss", "head"),
    ],
)
def test_a_simulated_tic_is_put_in_its_region(tic, region):
    rng, named = np.random.default_rng(7), []
    for _ in range(4):
        habits = replace(Habits.draw("tourette", rng), repertoire=((TICS | UNSEEN_TICS)[tic],))
        behaviour = Behaviour.draw(habits, 40, rng)
        moved = moved_regions(simulate_measurement(behaviour, rng))
        named += [moved[second][0] for second in np.flatnonzero(behaviour.tic_seconds)]
    assert Counter(named).most_common(1)[0][0] == region
