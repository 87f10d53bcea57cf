"""On made-up measures, where it is known what the model should and should not learn."""

from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from models.regression import logistic_regression
from models.voice import inputs, validation
from models.voice.model import LABELS, VoiceModel
from models.voice.training import Candidate, Cohort, fit, train
from pipeline import archive
from pipeline.errors import InputError
from pipeline.voice.corpus import Speaker
from pipeline.voice.measurement import HeldVowel

EVERYTHING = Candidate("all", 0.1)


def speakers(count, shift=lambda ill, age, held_s: {}, twin_shift=None):
    """Patients are older and hold the vowel for less time."""
    rng = np.random.default_rng(0)
    people = []
    for number in range(count):
        ill = number % 2
        age, held_s = rng.normal(50 + 12 * ill, 10), rng.lognormal(1.3 - 0.3 * ill, 0.3)
        measures = dict(zip(inputs.ALL, rng.normal(20, 1, len(inputs.ALL)), strict=True))
        vowel = shifted(HeldVowel(0, held_s, 0, {}, measures), shift(ill, age, held_s))
        twins = (shifted(vowel, twin_shift),) if twin_shift else ()
        people.append(Speaker(LABELS[ill], age, rng.random() < 0.5, vowel, twins))
    return people


def shifted(vowel, changes):
    return replace(vowel, in_band={k: v + changes.get(k, 0) for k, v in vowel.in_band.items()})


def slopes(cohort, weights):
    return dict(zip(inputs.ALL, fit(cohort, weights, EVERYTHING).weights[1], strict=True))


def test_neither_age_nor_length_stands_in_for_the_disease():
    def shift(ill, age, held_s):
        return {"hnr_db": age / 5, "ppe": -6 * np.log(held_s), "dfa": ill}

    cohort = Cohort.of(speakers(1000, shift))
    naive, guarded = slopes(cohort, np.ones(1000)), slopes(cohort, cohort.weights())

    assert min(naive["hnr_db"], naive["ppe"]) > 0.35
    assert max(abs(guarded["hnr_db"]), abs(guarded["ppe"])) < 0.1
    assert guarded["dfa"] > 0.6


def test_what_a_codec_or_clipping_changes_is_not_relied_on():
    people = speakers(200, lambda ill, *_: {"hnr_db": ill, "dfa": ill}, twin_shift={"hnr_db": 2})
    found = slopes(Cohort.of(people), np.ones(200))
    assert found["hnr_db"] < 0.1 < 0.5 < found["dfa"]


def test_without_twins_the_fit_is_scikit_learns():
    cohort = Cohort.of(speakers(80, lambda ill, *_: {"dfa": ill}))
    plain = make_pipeline(StandardScaler(), logistic_regression(c=0.1, tol=1e-8))

    ours = fit(cohort, np.ones(80), EVERYTHING).probabilities(cohort.rows)

    expected = plain.fit(cohort.rows, cohort.truth).predict_proba(cohort.rows)
    assert ours == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("effect", "low", "high"), [(0, 0.25, 0.65), (3, 0.9, 1)])
def test_validation_finds_a_signal_only_where_there_is_one(monkeypatch, effect, low, high):
    monkeypatch.setattr(validation, "FOLDS", 3)
    monkeypatch.setattr(validation, "REPEATS", 1)
    cohort = Cohort.of(speakers(60, lambda ill, *_: {"dfa": effect * ill}))

    figures = validation.validate(cohort)

    assert low < figures.auc <= high
    assert figures.auc_interval[0] < figures.auc <= figures.auc_interval[1]
    assert figures.auc_age_only > 0.7
    assert sum(candidate.times_chosen for candidate in figures.candidates) == 3


def test_the_file_holds_no_row_and_the_model_knows_its_limits():
    people, file = speakers(30, lambda ill, *_: {"dfa": 3 * ill}), BytesIO()
    archive.save(file, train(people)[0])
    model, vowel = archive.load(file, VoiceModel), people[1].vowel

    with ZipFile(file) as members:
        arrays = [np.load(members.open(name)) for name in members.namelist() if ".npy" in name]
    assert all(30 not in array.shape and array.size <= 2 * len(inputs.ALL) for array in arrays)
    assert model.predict(vowel)[0].label == "parkinson"
    assert model.predict(vowel)[1] == ()
    assert model.predict(shifted(vowel, {"hnr_db": 10}))[1][0].code == "out_of_range"
    undefined = replace(vowel, in_band=vowel.in_band | {"jitter_ppq5_pct": None})
    assert model.predict(undefined)[0] is None


def test_too_few_people_are_refused():
    with pytest.raises(InputError, match="10 people of each label"):
        train(speakers(19))
