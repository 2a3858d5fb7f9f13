import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgerow.recommender.feedback import endorsed, positives, rating_threshold, seen
from tests.recommender.models.planted import events_of


@pytest.mark.parametrize(
    ("values", "endorsing"),
    [
        ([1, 2, 3, 4, 5], [3, 4, 5]),
        ([0.5, 2, 2.5, 4.5], [2.5, 4.5]),
        ([1, 4, 5, 10], [5, 10]),
        ([1, 1, 1, 5], [5]),
        ([1, 1, 1], [1, 1, 1]),
        ([1, 2, 2], [1, 2, 2]),
        ([0, 1, 0], [1]),
        ([-1, 1], [1]),
        ([1, 3, 250], [1, 3, 250]),
        ([1, 1, 1, 2, 4], [1, 1, 1, 2, 4]),
        ([0.2, 0.9], [0.2, 0.9]),
        ([0, 0], []),
    ],
)
def test_the_threshold_follows_the_scale(values, endorsing):
    threshold = rating_threshold(np.array([*values, np.nan], np.float32))
    assert [value for value in values if value >= threshold] == endorsing


def test_one_star_is_seen_but_not_endorsed():
    events = events_of((0, 0, 1, 1), (0, 1, 2, 5), (0, 2, 3, 4))
    assert positives(events).toarray().tolist() == [[0, 1, 1]]
    assert seen(events).toarray().tolist() == [[1, 1, 1]]


def test_the_latest_rating_wins_and_a_later_click_does_not_undo_it():
    events = events_of(
        *[(0, 0, 2, 1), (0, 0, 1, 5), (0, 0, 3, None)],
        *[(0, 1, 1, 1), (0, 1, 2, 5)],
        (0, 2, None, None),
    )
    assert endorsed(events.item, events.time, events.value, 2.5).tolist() == [1, 2]


small = st.integers(0, 3)


@given(
    st.lists(st.tuples(small, small, st.none() | small, st.none() | st.integers(1, 5)), min_size=1)
)
def test_the_matrix_agrees_with_each_history_in_any_order(rows):
    matrix, events = positives(events_of(*rows), 2.5), events_of(*reversed(rows))
    for user in range(events.user_count):
        own = events.select(events.user == user)
        assert (
            matrix[[user]].indices.tolist() == endorsed(own.item, own.time, own.value, 2.5).tolist()
        )


@pytest.mark.parametrize("stray", [6, 11, 1e9])
def test_a_stray_value_does_not_change_the_scale(stray):
    assert rating_threshold(np.array([1, 2, 3, 4, 5] * 100 + [stray], np.float32)) == 2.5


def test_counts_are_known_by_their_falling_frequencies():
    plays = np.repeat(np.arange(1, 9, dtype=np.float32), [45, 25, 12, 7, 4, 3, 2, 2])
    assert rating_threshold(plays) < 1
