import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.evaluation.splits import participant_folds, repeated_folds


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    people=st.lists(st.tuples(st.integers(0, 3), st.integers(1, 4)), min_size=2, max_size=40),
    count=st.integers(2, 10),
)
def test_each_row_is_tested_once_without_its_participant_and_labels_are_spread(people, count):
    labels_of_people, rows = np.array(people).T
    participants = np.repeat(np.arange(len(people)), rows)
    labels = labels_of_people[participants]

    folds = participant_folds(labels, participants, count)

    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(labels)))
    for train, test in folds:
        assert len(test) > 0
        assert len(train) + len(test) == len(labels)
        assert not set(participants[train]) & set(participants[test])
    tested = [labels_of_people[np.unique(participants[fold.test])] for fold in folds]
    assert np.ptp([np.bincount(held, minlength=4) for held in tested], axis=0).max() <= 1


def test_folds_follow_the_seed_and_not_the_order_of_rows():
    participants = np.array([f"p{n}" for n in range(30)])
    labels = np.arange(30) % 2

    def held_out(order):
        repeats = repeated_folds(labels[order], participants[order], count=5, repeats=2)
        return [[set(participants[order][fold.test]) for fold in folds] for folds in repeats]

    first, second = held_out(np.arange(30))
    assert first != second
    assert held_out(np.arange(30)[::-1]) == [first, second]


def test_one_participant_cannot_be_split():
    with pytest.raises(ValueError, match="at least two"):
        participant_folds([0, 1], ["a", "a"])
