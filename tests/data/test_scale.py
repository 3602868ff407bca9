import numpy as np
import pytest

from afield.data.scale import Scale


@pytest.mark.parametrize(
    ("ratings", "ends"),
    [
        ([3, 4], (1, 5)),
        ([4] * 99, (1, 5)),
        ([0.5, 5], (0.5, 5)),
        ([0, 1], (0, 1)),
        ([2, 9], (1, 10)),
        ([1, 2, 3] * 30, (1, 3)),
        ([-2, 2], (-2, 2)),
        ([500], (500, 1000)),
    ],
)
def test_few_ratings_take_a_usual_scale_and_many_speak_for_themselves(ratings, ends):
    scale = Scale.of(np.array(ratings, np.float32))
    assert (scale.low, scale.high) == ends


def test_four_stars_of_five_is_liking_and_under_three_is_a_let_down():
    scale = Scale.of(np.arange(1.0, 6))
    assert (scale.liked, scale.middle) == (4, 3)
    assert scale.level_of(np.array([0, 1, 4.5, 5])).tolist() == [0, 0, 3, 4]


def test_a_fine_scale_is_cut_into_eighths_that_keep_the_mean():
    ratings = np.arange(101.0)
    scale = Scale.of(ratings)
    assert len(scale.levels) == 8
    assert scale.levels[scale.level_of(ratings)].mean() == pytest.approx(50)
