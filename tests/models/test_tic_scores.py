import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.tics.scores import Scores, clusters

NAN = np.nan
series = st.lists(st.floats(0, 1) | st.just(NAN), max_size=40)


def test_the_five_scores():
    probability = np.array([0.1, 0.5, 0.9, 0.7, 0.2, 0.3, 0.8, 0.9, 0.1, 0.5])
    assert Scores.of(probability) == Scores(0.6, pytest.approx(0.5), 3, 2, 6)
    assert clusters(probability).tolist() == [[1, 4]]


def test_an_untracked_second_breaks_runs_and_counts_for_nothing():
    assert Scores.of(np.array([1, 1, NAN, 1, 1, 0, 0, NAN, 0, 0])) == Scores(0.5, 0.5, 2, 2, 0)
    assert Scores.of(np.array([NAN, NAN])) is None


@settings(derandomize=True)
@given(series, st.integers(2, 5))
def test_scores_do_not_depend_on_the_length_of_the_recording(values, times):
    once = Scores.of(np.array([*values, 0, NAN]))
    assert vars(Scores.of(np.array([*values, 0, NAN] * times))) == pytest.approx(vars(once))
