"""The shipped starter, from video to prediction."""

import numpy as np
import pytest

from benchmarks.tic_accuracy import analyse, rendered_f1, tic_seconds
from benchmarks.variants import VARIANTS
from models.starters import ModelFiles
from models.tics.model import TicModel
from models.tics.scores import Scores
from models.tics.starter import train_starter
from pipeline import archive
from pipeline.synthetic.behaviour import Behaviour, Habits
from pipeline.synthetic.recordings import render_behaviour
from pipeline.synthetic.repertoire import TICS, UNSEEN_TICS
from reviewapp.assessments import ASSESSMENTS
from reviewapp.review.triage import needs_review
from tests.needs import shared


@pytest.fixture(scope="module")
def patient(tmp_path_factory):
    folder = tmp_path_factory.mktemp("patient")
    habits = Habits(8, 3, list(TICS.values()))
    render_behaviour(folder / "patient.mp4", Behaviour.draw(habits, 30, np.random.default_rng(0)))
    return folder / "patient.mp4", analyse(folder / "patient.mp4", folder)


def test_tics_of_kinds_that_training_never_saw_are_found(tmp_path):
    assert not set(UNSEEN_TICS) & set(TICS)
    assert rendered_f1(UNSEEN_TICS, 2, 40, tmp_path) >= 0.9


def test_someone_who_only_blinks_and_sways_is_an_accepted_control(tmp_path):
    behaviour = Behaviour.draw(Habits(1e-6, 1, []), 30, np.random.default_rng(0))
    render_behaviour(tmp_path / "still.mp4", behaviour)
    result = analyse(tmp_path / "still.mp4", tmp_path)
    assert not tic_seconds(result).any()
    assert (result.prediction.label, needs_review(result)) == ("control", False)


@pytest.mark.parametrize("name", VARIANTS)
def test_the_tic_proportion_survives_another_camera(patient, tmp_path, name):
    recording, original = patient
    result = analyse(VARIANTS[name].write(recording, tmp_path / "variant.mp4"), tmp_path)
    assert tic_seconds(original).mean() > 0.15
    assert np.mean(tic_seconds(result) != tic_seconds(original)) <= 0.1


def test_real_still_faces_and_ordinary_blinks_are_no_tics(tmp_path):
    clips = [*shared("video/face-still").iterdir(), shared("video/face-awkward/blinking_4.mp4")]
    assert np.concatenate([tic_seconds(analyse(clip, tmp_path)) for clip in clips]).mean() <= 0.05


def test_real_grimacing_is_seen_and_goes_to_an_expert_whatever_its_length(tmp_path):
    results = [analyse(clip, tmp_path) for clip in shared("video/face-moving").iterdir()]
    assert np.concatenate([tic_seconds(result) for result in results]).mean() >= 0.6
    for result in results:
        assert "outside_training_range" in [finding.code for finding in result.quality]
        assert result.prediction is not None


@pytest.mark.parametrize(
    ("pattern", "covered"),
    [("0", True), ("1111" + "0" * 11, True), ("1", False), ("10", False), ("11111110", False)],
)
def test_ceaseless_movement_never_passes_for_a_control_or_a_patient(pattern, covered):
    scores = Scores.of(np.resize([float(second) for second in pattern], 150))
    assert ASSESSMENTS["tics"].model.classifier.covers(scores) == covered


def test_training_is_reproducible_from_its_seed(tmp_path):
    files = [ModelFiles("tics", tmp_path / name) for name in ("once", "again")]
    for target in files:
        target.folder.mkdir()
        train_starter(target, seed=1, people=20)
    assert files[0].version == files[1].version
    assert "learned from simulation" in files[0].card.read_text()
    regression = archive.load(files[0].model, TicModel).classifier.regression
    assert regression.weights[1, 0] > 0
