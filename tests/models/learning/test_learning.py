import json
from dataclasses import replace

import numpy as np
import pytest

from models.gait.assessment import assess
from models.learning import figures, report
from models.learning.driver import learn
from models.learning.examples import Example, balanced, deal
from models.tics import learner as tic_learner
from models.tics.marked import Marked
from models.tics.teaching import most_doubtful
from pipeline.annotations.marks import CHECKED, REJECTED, Mark
from pipeline.errors import InputError
from pipeline.quality import Finding
from reviewapp.assessments import ASSESSMENTS
from tests.models.learning.cohorts import face, stored, voice, walk

TICS = ASSESSMENTS["tics"]


@pytest.fixture(autouse=True)
def small_recipes(monkeypatch):
    monkeypatch.setattr("models.tics.training.TREES", 8)
    monkeypatch.setattr("models.learning.regression.PENALTIES", (0.1, 10))


def lesson(kind, pairs):
    assessment = ASSESSMENTS[kind]
    measured = [(example, stored(measurement)) for example, measurement in pairs]
    starter = assessment.load()
    found = learn(assessment.learner(), measured, assessment.labels, starter, starter)
    json.dumps(found.figures, allow_nan=False)
    assert report.card("A", found.method, found.figures, assessment.labels, demo=False)
    return found


def faces(count=20, labelled=20, marked=20):
    for n, (label, measurement, marks) in enumerate(map(face, range(count))):
        marks = (marks,) if n < marked else ()
        yield (
            Example(f"p{n}", label if n < labelled else None, f"{n // 2}", marks=marks),
            measurement,
        )


def accuracy(found):
    return found.figures["diagnosis"]["everyone"]["balanced_accuracy"]["value"]


@pytest.mark.parametrize("seed", range(20))
def test_folds_keep_people_with_their_pair_and_spread_the_marked(seed):
    rng = np.random.default_rng(seed)
    pairs = [f"{n}" if n < 12 else "" for n in rng.integers(0, 24, 40)]
    people = [Example(f"p{n}", rng.choice(["a", "b", None]), pair) for n, pair in enumerate(pairs)]
    examples = [people[n] for n in rng.integers(0, 40, 120)]
    marked = list(dict.fromkeys(e.group for e in examples))[:5]
    fold = deal(examples, [e.group in marked for e in examples], seed).tolist()
    for field in ("person", "pair"):
        placed = {(getattr(e, field), f) for e, f in zip(examples, fold, strict=True)}
        names = [name for name, _ in placed if name]
        assert len(names) == len(set(names))
    assert {f for e, f in zip(examples, fold, strict=True) if e.group in marked} == set(range(5))


def test_a_spot_check_stands_for_the_cases_that_nobody_checked():
    examples = [Example("a", "x"), Example("b", "x", weight=9), Example("c", "y")]
    given = np.array([[0.4, 0.6], [0.95, 0.05], [0.2, 0.8]])
    found = figures.diagnosis(examples, ("x", "y"), given)
    assert found["recall"] == {"x": 0.9, "y": 1}
    assert found["balanced_accuracy"]["value"] == pytest.approx(0.95)
    weights = balanced(np.array([0, 0, 1]), np.array([1.0, 9, 1]), np.arange(3))
    assert weights / weights[0] == pytest.approx([1, 9, 10])
    assert 2 < weights.sum() < 3


def test_only_seconds_that_the_experts_agree_on_and_the_camera_sees_are_known():
    def at(second, *what):
        return Mark(1000 * second, 1000 * second + 1000, *what)

    checked = Mark(0, 6000, CHECKED)
    both = [checked, at(0, "motor"), at(2, "vocal"), at(3, "motor", "legs"), at(5, "motor")]
    first = [*both, at(0, "vocal"), at(1, "motor"), at(6, "motor"), at(7, REJECTED)]
    marked = Marked.of([first, both], tracked=np.arange(9) != 5)
    assert np.flatnonzero(marked.tic).tolist() == [0, 6]
    assert np.flatnonzero(marked.free).tolist() == [4, 7]
    assert np.flatnonzero(marked.checked).tolist() == [0, 4]


def test_no_score_comes_from_a_detector_that_saw_its_fold_or_the_tested_one(monkeypatch):
    examples, measurements = zip(*faces(), strict=True)
    inputs = [
        TICS.learner().read(e, stored(m)) for e, m in zip(examples, measurements, strict=True)
    ]
    learner = TICS.learner()(examples, inputs, TICS.labels, TICS.load(), 0)
    fold_of = {
        second.tobytes(): fold
        for each, fold in zip(inputs, learner.fold, strict=True)
        for second in each.features
    }
    saw, scored = {}, []
    fit, detected = tic_learner.fit_detector, learner.detected

    def spy_on_fit(features, *arguments):
        detector = fit(features, *arguments)
        saw[id(detector.forest)] = {fold_of[second.tobytes()] for second in features}
        return detector

    def spy_on_scores(detector, row):
        scored.append((saw[id(detector.forest)], learner.fold[row]))
        return detected(detector, row)

    monkeypatch.setattr(tic_learner, "fit_detector", spy_on_fit)
    monkeypatch.setattr(learner, "detected", spy_on_scores)
    for tested in range(5):
        scored.clear()
        model = learner.fit(frozenset({tested}))
        assert saw[id(model.detector.forest)] == set(range(5)) - {tested}
        assert len(scored) == 16
        assert all(seen == set(range(5)) - {tested, own} for seen, own in scored)
    assert len(saw) == 5 + 10


def test_annotations_teach_the_detector_tics_that_the_starter_misses():
    found = lesson("tics", faces())
    assert found.figures["seconds"]["gain"]["value"] >= 0.2
    assert found.figures["diagnosis"]["gain"]["value"] > 0
    scores = found.figures["scores"]
    assert scores["tic_proportion"]["correlation"] > 0.7
    assert scores["together"]["auroc"] > 0.8
    assert (len(scores), len(found.fitted_on), found.figures["notes"]) == (6, 20, [])


def test_with_marks_alone_only_the_detector_is_retrained():
    found = lesson("tics", faces(labelled=0, marked=14))
    assert found.model.classifier is TICS.load().classifier
    assert found.model.detector is not TICS.load().detector
    assert "classifier was not retrained" in found.figures["notes"][0]
    assert found.fitted_on == sorted(f"p{n}" for n in range(14))


def test_with_diagnoses_alone_only_the_classifier_is_retrained():
    found = lesson("tics", faces(marked=0))
    assert found.model.detector is TICS.load().detector
    assert found.model.classifier is not TICS.load().classifier
    assert "detector was not retrained" in found.figures["notes"][0]


def test_too_little_is_refused_with_how_much_more_is_needed():
    with pytest.raises(InputError) as refusal:
        lesson("tics", faces(count=17, marked=0))
    for need in (
        "5 more people with a motor tic",
        "240 more seconds",
        "2 more people labelled Tou",
    ):
        assert need in refusal.value.message
    for kind in ASSESSMENTS:
        with pytest.raises(InputError, match="10 more people labelled"):
            lesson(kind, [])


def test_people_who_all_share_two_pairs_cannot_be_held_out():
    pairs = [(replace(e, pair=f"{n % 4 // 2}"), m) for n, (e, m) in enumerate(voices(20))]
    with pytest.raises(InputError, match="more separate matched pairs"):
        lesson("voice", pairs)


def voices(count, **details):
    for n in range(count):
        label = ("control", "parkinson")[n % 2]
        yield Example(f"p{n}", label, age=50 + 20 * (n % 2), **details), voice(n, 8 * (n % 2))


def test_a_voice_model_is_compared_only_on_people_new_to_the_current_one():
    pairs = [(replace(e, known_to_current=n < 14), m) for n, (e, m) in enumerate(voices(25))]
    pairs[-1] = pairs[-1][0], replace(pairs[-1][1], findings=(Finding("clipped", "Clipped."),))
    found = lesson("voice", pairs)
    diagnosis = found.figures["diagnosis"]
    assert [diagnosis[key]["people"] for key in ("everyone", "candidate", "current")] == [
        24,
        10,
        10,
    ]
    assert accuracy(found) >= 0.9
    assert found.model.assess(voice(99, 8)).prediction.label == "parkinson"
    assert [row["age"] for row in found.figures["cohort"]] == [50, 70]
    assert "20 years apart" in found.figures["notes"][0]
    assert "quality finding: 1" in found.figures["notes"][1]


def test_a_gait_study_may_have_two_of_the_four_labels():
    labels = ["control", "als"] * 10 + ["parkinson"] * 2
    paces_s = {"control": 1.0, "als": 1.3, "parkinson": 1.1}
    found = lesson(
        "gait", [(Example(f"p{n}", x), walk(n, paces_s[x])) for n, x in enumerate(labels)]
    )
    assert accuracy(found) >= 0.9
    assert len(found.fitted_on) == 20
    for stride_s in (0.5, 1.3, 3):
        given = assess(found.model, walk(99, stride_s)).prediction
        assert given.label == ("als" if stride_s > 1 else "control")
        assert given.probabilities["parkinson"] == pytest.approx(0.005, abs=1e-4)
    notes = " ".join(found.figures["notes"])
    assert "never gives Parkinson's disease: that takes 8 more people" in notes
    assert "learned from no videos" in notes


def test_with_shuffled_labels_the_reported_accuracy_is_chance():
    """Each person has three all but equal recordings, which a leak would know again."""
    reported = []
    for seed in range(3):
        labels = np.random.default_rng(seed).permutation(["control", "parkinson"] * 15)
        pairs = [(Example(f"p{n}", str(x)), voice(30 * seed + n)) for n, x in enumerate(labels)]
        reported.append(accuracy(lesson("voice", pairs * 3)))
    assert 0.35 < np.mean(reported) < 0.62


def test_the_most_doubtful_unchecked_stretch_is_suggested():
    probability = np.zeros(100)
    probability[10:30], probability[60:80], probability[90:] = 0.5, 0.7, np.nan
    assert most_doubtful(probability, []).start_s == 10
    assert most_doubtful(probability, [Mark(0, 40_000, CHECKED)]).start_s == 60
    assert most_doubtful(probability, [Mark(0, 90_000, CHECKED)]) is None
