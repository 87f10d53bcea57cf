"""What each assessment says of a recording as it goes, through the real networks."""

import json
from itertools import islice

import numpy as np
import pytest

from pipeline.gait.live import _continued
from pipeline.gait.strides import Strides
from pipeline.media.audio import write_sound
from pipeline.media.live import Feed
from pipeline.sound import Sound
from pipeline.synthetic.behaviour import Behaviour, Habits
from pipeline.synthetic.mannequin import Outfit
from pipeline.synthetic.portrait import Portrait
from pipeline.synthetic.recordings import render_behaviour
from pipeline.synthetic.vowels import Vowel
from pipeline.synthetic.walker import Gait
from pipeline.synthetic.walks import Actor, Camera, pictures, to_and_fro
from pipeline.synthetic.writer import write_video
from pipeline.tics import live as tics_live
from reviewapp.assessments import ASSESSMENTS


def glances(kind, path):
    seen = list(ASSESSMENTS[kind].watch(Feed(path, lambda: True, max_lag_s=3600)))
    assert json.loads(json.dumps(seen, allow_nan=False)) == seen
    return seen


def advice(kind, path):
    return {each["code"] for each in glances(kind, path)[-1]["advice"]}


def behaviour(seconds):
    rng = np.random.default_rng(1)
    return Behaviour.draw(Habits.draw("tourette", rng), seconds, rng)


@pytest.fixture(scope="module")
def face():
    return Portrait((480, 360)).draw(behaviour(3).controls(np.zeros(1))[0])


@pytest.mark.parametrize(
    ("change", "codes"),
    [
        (lambda face: face, set()),
        (lambda face: face // 8, {"too_dark", "dark_face"}),
        (lambda face: np.full_like(face, 128), {"no_face"}),
        (lambda face: np.hstack([face, face[:, ::-1]]), {"second_face"}),
        (lambda face: np.pad(face[::3, ::3], [(60, 60), (80, 80), (0, 0)]), {"small_face"}),
    ],
)
def test_advice_on_filming_a_face(change, codes, face, tmp_path):
    write_video(tmp_path / "face.mp4", [change(face)] * 55, 25)
    assert advice("tics", tmp_path / "face.mp4") == codes


def test_a_trailing_window_gives_the_stored_features(tmp_path, monkeypatch):
    render_behaviour(path := tmp_path / "face.mp4", behaviour(29), (320, 240), fps=15)
    held = []
    measure = tics_live.TicMeasurement.of
    monkeypatch.setattr(
        tics_live.TicMeasurement, "of", lambda *args: held.append(args[2]) or measure(*args)
    )
    last = glances("tics", path)[-1]
    assert max(held) < tics_live.WINDOW_S + 1
    assert [each["code"] for each in last["advice"]] == ["low_frame_rate"]

    tics = ASSESSMENTS["tics"]
    tics.measure(path, tmp_path / "measurement.zip", lambda share: None)
    stored = tics.predict(tmp_path / "measurement.zip").evidence["tic_probability"]
    live = [bar["value"] for bar in last["results"]["bars"]]
    assert len(live) == last["usable"] == 28
    assert max(live) > 0.5
    assert np.abs(np.subtract(live, stored[:28])).mean() < 0.05
    assert last["results"]["likeliest"] == []  # It is too soon to say.


@pytest.mark.parametrize("code", ["feet_out_of_view", "several_people", "no_person"])
def test_advice_on_filming_a_walk(code, tmp_path):
    walk, _ = to_and_fro(Gait(), 6, 1, 5)
    actors = [Actor(walk)]
    if code == "several_people":
        actors.append(Actor(walk + np.array([1.3, 0, 0]), Outfit((60, 140, 80), (90, 80, 70))))
    part = {"feet_out_of_view": np.s_[:250], "no_person": np.s_[:, :100]}.get(code, np.s_[:])
    write_video(tmp_path / "walk.mp4", (p[part] for p in islice(pictures(actors, Camera()), 13)), 5)
    assert advice("gait", tmp_path / "walk.mp4") == {code}


@pytest.mark.parametrize("seed", range(20))
def test_windows_that_disagree_a_little_count_each_stride_once(seed):
    rng = np.random.default_rng(seed)
    true_s = np.cumsum(rng.uniform(0.3, 1, 60))

    def strides(start_s):
        return Strides(np.ones(len(start_s), bool), start_s, *np.ones((3, len(start_s))))

    so_far = strides(true_s[:0])
    for now_s in np.arange(0, true_s[-1] + 2, 0.5):
        seen_s = true_s[(true_s > now_s - 9) & (true_s < now_s - 1)]
        window = strides(seen_s + rng.uniform(-0.05, 0.05, len(seen_s)))
        so_far = _continued(so_far, window, now_s - 6)
    assert so_far.start_s == pytest.approx(true_s, abs=0.05)


@pytest.mark.parametrize(
    ("gain", "codes"), [(1, set()), (8, {"clipping"}), (0.02, {"too_quiet"}), (0, {"silence"})]
)
def test_advice_on_recording_a_voice(gain, codes, tmp_path):
    sound = Vowel(duration_s=1.5).render(16_000)
    louder = Sound(np.clip(gain * sound.samples, -1, 1), sound.rate_hz)
    write_sound(louder, tmp_path / "ah.wav", "pcm_s16le")
    assert advice("voice", tmp_path / "ah.wav") == codes
