import json

import numpy as np
import pytest

from models.evaluation.comparison.classifiers import CLASSIFIERS, fit_and_predict
from models.evaluation.comparison.dataset import Dataset
from models.evaluation.comparison.experiment import compare, cross_validate
from models.evaluation.comparison.preparation import PLAIN, PREPARATIONS
from models.evaluation.comparison.report import describe
from models.evaluation.comparison.rules import DecisionTable, Intervals
from models.voice import papers
from tests.needs import shared

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def dataset(rows, truth, people):
    columns = {f"x{n}": column for n, column in enumerate(rows.T)}
    return Dataset.of(columns, list(map(str, truth)), list(map(str, people)))


@pytest.mark.parametrize("name", list(CLASSIFIERS)[1:])
def test_each_classifier_learns_three_classes_when_a_fourth_is_absent(name):
    rng = np.random.default_rng(0)
    truth = np.tile([0, 1, 3], 60)
    rows = rng.normal(size=(180, 3)) / 10
    rows[:, 1:] += np.array([[0, 0], [0.5, 1], [0, 0], [1, 0.5]])[truth]

    found = fit_and_predict(CLASSIFIERS[name], rows[:120], truth[:120], rows[120:], 4)

    assert found.sum(axis=1) == pytest.approx(1)
    assert not found[:, 2].any()
    assert np.mean(found.argmax(axis=1) == truth[120:]) > 0.9


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_each_classifier_answers_when_the_features_say_nothing(name):
    rows, truth = np.array([[0.0], [1], [0], [1]]), np.array([0, 0, 1, 1])
    assert fit_and_predict(CLASSIFIERS[name], rows, truth, rows, 2).sum(axis=1) == pytest.approx(1)


def test_intervals_cut_a_signal_and_not_noise():
    rows = np.random.default_rng(0).random((400, 2))
    signal, noise = Intervals(rows, (np.abs(rows[:, 0] - 0.5) < 0.2) * 1).cuts
    assert (signal, noise) == (pytest.approx([0.3, 0.7], abs=0.01), [])


def test_a_decision_table_with_nothing_to_go_on_gives_the_shares():
    rows, truth = np.random.default_rng(0).random((40, 2)), (np.arange(40) % 4 == 0) * 1
    assert DecisionTable().fit(rows, truth).predict_proba(rows[:1]).tolist() == [[0.75, 0.25]]


@pytest.mark.parametrize(
    ("name", "width"),
    [("all", 20), ("correlation-15", 15), ("correlation-10", 10), ("pca-15", 15), ("pca-10", 10)],
)
def test_preparation_learns_from_the_training_rows_alone(name, width):
    rows, truth = np.random.default_rng(0).random((120, 20)), np.arange(100) % 2
    rows[0, 3], rows[1, 4], rows[100] = 50, np.nan, 1000

    train, kept, test = PREPARATIONS[name].apply(rows[:100], truth, rows[100:])
    alone = PREPARATIONS[name].apply(rows[:100], truth, rows[101:])

    assert (train.shape, test.shape) == ((99, width), (20, width))
    assert list(kept) == list(truth[1:])
    assert np.allclose(train, alone[0])
    assert np.allclose(test[1:], alone[2])


def test_correlation_keeps_the_feature_that_runs_against_the_label():
    rows, truth = np.random.default_rng(0).random((100, 20)), np.arange(100) % 2
    rows[:, 17] -= truth
    train, truth, _ = PREPARATIONS["correlation-10"].apply(rows, truth, rows)
    assert np.corrcoef(train[:, 0], truth)[0, 1] < -0.8


def test_recognising_people_scores_only_when_rows_are_held_out():
    rng = np.random.default_rng(0)
    people = np.repeat(np.arange(60), 4)
    rows = rng.normal(size=(60, 5))[people] + rng.normal(size=(240, 5)) / 100

    entries = {"IBk": (CLASSIFIERS["IBk"], PLAIN)}
    figures = cross_validate(dataset(rows, people % 2, people), entries)["IBk"]

    assert figures["rows_held_out"]["accuracy"] == 1
    assert figures["people_held_out"]["accuracy"] < 0.65


def test_the_smallest_table_with_gaps_gives_every_figure():
    rows = np.array([[1, 5], [3, np.nan], [2, 5], [4, np.nan], [0, 6], [3, np.nan]])

    comparison = compare(dataset(rows, [0, 0, 1, 1, 2, 2], range(6)))

    json.dumps(comparison, allow_nan=False)
    assert len(comparison["classifiers"]) == 16
    for entry in comparison["classifiers"] + comparison["knn_preparations"]:
        figures = entry["people_held_out"]
        assert np.sum(figures["confusion"], axis=1).tolist() == [2, 2, 2]
        assert [curve["sensitivity"][-1] for curve in figures["curves"].values()] == [1, 1, 1]
    assert comparison["classifiers"][0]["people_held_out"]["roc_area"] == 0.5
    assert "the two splits are the same" in describe(comparison)


def test_littles_table_gives_the_papers_figures_only_row_wise():
    accuracy = papers.on_little(shared(papers.LITTLE), seed=0)["accuracy"]

    for name, published in papers.ON_LITTLE.items():
        assert accuracy[name]["rows_held_out"] == pytest.approx(published, abs=0.02)
    assert accuracy["IBk"]["people_held_out"] < 0.85


def test_sakars_people_are_told_apart_better_than_their_rows():
    figures = papers.on_sakar(shared(papers.SAKAR), seed=0)

    assert figures["per_person_accuracy"] == 0.775
    assert figures["accuracy"]["all"]["people_held_out"] < 0.6
