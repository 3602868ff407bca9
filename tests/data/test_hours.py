import polars as pl
import pytest

from afield.data.hours import DAY, WEEK, Hours, minute_of_week
from afield.errors import AfieldError

SUNDAY_NIGHT = [6 * DAY + 22 * 60, WEEK + 2 * 60]
# Open late on Sundays; known only on Mondays; never known.
HOURS = Hours.of(pl.Series([SUNDAY_NIGHT, [540, 1020], None]), pl.Series([127, 1, None]))


@pytest.mark.parametrize(
    ("moment", "is_open", "unknown"),
    [
        ("Mon 1:59", [True, False, False], [False, False, True]),
        ("Mon 2:00", [False, False, False], [False, False, True]),
        ("Mon 9am", [False, True, False], [False, False, True]),
        ("Sun 11pm", [True, False, False], [False, True, True]),
    ],
)
def test_a_place_is_open_shut_or_unknown_even_past_the_end_of_the_week(moment, is_open, unknown):
    assert [marks.tolist() for marks in HOURS.at(minute_of_week(moment))] == [is_open, unknown]


def test_only_known_days_are_described():
    assert HOURS.of_place(0)["Sunday"] == "22:00-02:00"
    assert HOURS.of_place(0)["Monday"] == "closed"
    assert [HOURS.of_place(1), HOURS.of_place(2)] == [{"Monday": "09:00-17:00"}, {}]


def test_midnight_and_noon_on_a_twelve_hour_clock():
    assert [minute_of_week(x) for x in ("tuesday 12am", "Tu. at 12pm")] == [DAY, DAY + 720]


@pytest.mark.parametrize("moment", ["19:00", "T 19:00", "Fri 24:00", "Fri 13pm", "Fri 9:60", "x"])
def test_an_unclear_moment_is_refused(moment):
    with pytest.raises(AfieldError, match="Fri 19:00"):
        minute_of_week(moment)
