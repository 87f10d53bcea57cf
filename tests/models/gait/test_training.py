import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import is_classifier

from models.estimators.network import Network
from models.gait import candidates, evaluation, licic, training
from models.gait.candidates import CLASSIFIERS, REGRESSORS, Candidate
from models.gait.cohort import DESCRIPTION, PREFIXES, read_cohort
from models.gait.model import GaitModel
from models.gait.report import in_full
from models.gait.selection import choose_severity, rank_classifiers
from models.gait.starter import train_starter
from models.gait.windows import NO_NOISE, Noise, cut_windows
from models.starters import ModelFiles
from pipeline import archive
from pipeline.errors import InputError
from pipeline.types import ignore_progress
from tests.needs import shared
from tests.pipeline.gait.tables import stride_rows, write_table

GROUPS = [(1.05, 0.37, 0.015), (1.1, 0.3, 0.03), (1.15, 0.35, 0.09), (1.5, 0.31, 0.04)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Four groups that are easy to tell apart. Only in the last does the gait show the severity."""
    folder = tmp_path_factory.mktemp("cohort")
    lines = ["\tGROUP\tAGE\tHEIGHT\tWEIGHT\tSEX\tSPEED\tSEVERITY"]
    for prefix, (stride_s, swing, jitter_s) in zip(PREFIXES, GROUPS, strict=True):
        for n in range(8):
            slowing = 0.04 * n * (prefix == "als")
            rows = stride_rows(40, stride_s + slowing, swing, jitter_s, seed=len(lines))
            write_table(folder / f"{prefix}{n}.ts", rows)
            severity = 5 * n if prefix == "als" else 1 + n % 2
            lines.append(f"{prefix}{n}\t{prefix}\t60\t1.7\tMISSING\tf\t1.2\t{severity}")
    (folder / DESCRIPTION).write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="module")
def cohort(folder):
    return read_cohort(folder)


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(candidates, "MOST_ROWS", 200)
    monkeypatch.setattr(training, "STRIDES_PER_FOOT", (10,))
    for name, value in (("OUTER_FOLDS", 2), ("REPEATS", 1), ("SHUFFLES", 1), ("SHUFFLED_FOLDS", 2)):
        monkeypatch.setattr(evaluation, name, value)
    for disease, (_, ridge) in REGRESSORS.items():
        monkeypatch.setitem(REGRESSORS, disease, (ridge,))


def test_gaitndd_is_read_whole():
    cohort = read_cohort(shared("gaitndd"))
    assert np.bincount(cohort.labels).tolist() == [16, 15, 20, 13]
    assert cohort.severities[cohort.labels == 2][-1] == 9  # Its line is broken in two.
    assert round(cohort.ages[cohort.labels == 1].mean()) == 67


def test_a_folder_that_is_no_cohort_is_refused(tmp_path, folder):
    with pytest.raises(InputError, match=DESCRIPTION):
        read_cohort(tmp_path)
    (tmp_path / DESCRIPTION).write_text((folder / DESCRIPTION).read_text())
    with pytest.raises(InputError, match=r"lists control0\.ts"):
        read_cohort(tmp_path)


def test_noise_on_events_adds_to_stride_variability_as_it_would_in_a_video(cohort):
    clean, noisy = (
        cut_windows(cohort.walks[:8], 30, noise, seed=0).measures["stride_cv_percent"].mean()
        for noise in (NO_NOISE, Noise((0.015, 0.015), 0))
    )
    assert noisy == pytest.approx(np.hypot(clean, 100 * 0.015 * np.sqrt(2) / 1.05), rel=0.05)


def test_licic_keeps_leading_components_and_borrows_trailing_ones():
    random = np.random.default_rng(0)
    rows, labels = random.normal(size=(60, 5)) * [50, 20, 3, 2, 1], np.repeat([0, 1], [45, 15])
    balanced, classes = licic.balance(rows, labels, random)
    assert np.bincount(classes).tolist() == [45, 45]
    axes = np.linalg.svd(rows - rows.mean(axis=0))[2].T
    same = np.isclose((balanced[60:] @ axes)[:, None], (rows[45:] @ axes)[None])
    parents = same[..., :2].all(axis=2).argmax(axis=1)
    assert same[np.arange(30), parents].tolist() == [[True, True, False, False, False]] * 30
    assert same.any(axis=1).all()


@pytest.mark.parametrize(
    "candidate",
    [*CLASSIFIERS, *REGRESSORS["parkinson"], REGRESSORS["als"][0]],
    ids=lambda c: c.name,
)
def test_an_exported_estimator_predicts_as_scikit_learn_does(candidate, cohort, monkeypatch):
    originals = []
    clone = candidates.clone
    monkeypatch.setattr(candidates, "clone", lambda e: originals.append(clone(e)) or originals[0])
    windows = cut_windows(cohort.walks, 4, NO_NOISE, seed=0)
    classifies = is_classifier(candidate.estimator)
    fitted = candidate.fit(windows, cohort.labels if classifies else cohort.severities)
    rows = windows.rows[candidate.features][-1]
    scores = np.nan_to_num((rows[np.isfinite(rows[:, 0])] - fitted.means) / fitted.scales)
    expected = originals[0].predict_proba(scores) if classifies else originals[0].predict(scores)
    assert fitted.predict(windows)[-1] == pytest.approx(
        fitted.unit * expected.mean(axis=0), abs=1e-5
    )


def test_a_network_whose_layers_do_not_fit_is_refused():
    with pytest.raises(ValueError, match="does not fit"):
        Network((np.ones((2, 3)), np.ones((4, 1))), (np.ones(3), np.ones(1)))


def test_no_prediction_reaches_the_default_threshold(cohort, small):
    windows = cut_windows(cohort.walks, 10, NO_NOISE, seed=0)
    probabilities = rank_classifiers(windows, cohort.labels)[0].probabilities(windows)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert probabilities.max() == pytest.approx(0.89)


def test_severity_is_modelled_only_where_that_beats_the_mean(cohort):
    windows = cut_windows(cohort.walks, 10, NO_NOISE, seed=0)
    chosen = {
        disease: choose_severity(
            REGRESSORS[disease],
            windows.only(training.rated_patients(cohort, disease)),
            cohort.severities,
        )
        for disease in ("huntington", "als")
    }
    assert chosen["als"].estimator
    assert chosen["huntington"].estimator is None
    assert (chosen["huntington"].group_low, chosen["huntington"].group_high) == (1, 2)


def test_nobody_is_predicted_by_an_estimator_that_was_fitted_on_them(cohort, small, monkeypatch):
    fit, checked = Candidate.fit, []

    def watched(candidate, windows, targets):
        estimator, seen = fit(candidate, windows, targets), set(windows.people)
        predict = estimator.predict

        def guarded(tested):
            checked.append(seen.isdisjoint(tested.people))
            return predict(tested)

        object.__setattr__(estimator, "predict", guarded)
        return estimator

    monkeypatch.setattr(Candidate, "fit", watched)
    report = json.loads(json.dumps(evaluation.evaluate(cohort, seed=0), allow_nan=False))
    assert len(checked) > 100
    assert all(checked)
    for condition in ("whole_walk", "ten_strides"):
        figures = report[condition]
        low, high = figures["intervals"]["balanced_accuracy"]
        assert 0.6 < low < 0.9 < high <= 1
        assert figures["top2"] >= figures["balanced_accuracy"] > 0.85
        assert figures["versus_control"].keys() == {"parkinson", "huntington", "als"}
        assert max(figures["shuffled_labels"]) < 0.5
    assert all(candidate.name in in_full(report) for candidate in CLASSIFIERS)


def test_training_writes_a_model_that_loads_and_a_card(cohort, small, tmp_path):
    files = ModelFiles("gait", tmp_path)
    train_starter(files, cohort, 0, ignore_progress)
    model = archive.load(files.model, GaitModel)
    assert model.head_for(3, from_video=True).per_foot == 10
    assert "foot switches of 32 people" in files.card.read_text()
    assert "Age is confounded" in files.card.read_text()
    with pytest.raises(ValueError, match="no estimators"):
        replace(model, heads=model.heads[:1])
