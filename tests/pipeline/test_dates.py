from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.tables.dates import ORDERS, possible_orders, readings


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-04", "2024/3/4", "20240304", "2024-03-04 00:00:00", "2024-03-04T23:30:00+01:00"),
        *("4 March 2024", "4-Mar-24", "04MAR2024", "March 4th, 2024", "Monday, 4 March 2024"),
        *("4. März 2024", "4 de marzo de 2024", "45355", "45355,5"),
    ],
)
def test_a_plain_date_is_the_same_in_any_order(cell):
    assert readings(cell) == dict.fromkeys(ORDERS, date(2024, 3, 4))


@pytest.mark.parametrize("cell", ["04/03/2024", "4.3.24", "4/3/2024 1:05 PM"])
def test_other_dates_depend_on_the_order(cell):
    assert readings(cell) == {"dmy": date(2024, 3, 4), "mdy": date(2024, 4, 3)}


@pytest.mark.parametrize("cell", ["31/02/2024", "2024", "March 2024", "4 jui 2024", "1/2/202", "7"])
def test_what_is_no_date_has_no_reading(cell):
    assert readings(cell) == {}


def test_one_date_can_settle_its_column():
    assert possible_orders(["04/03/2024", "25/03/2024", "2024-01-01", "soon"]) == ["dmy"]
    assert possible_orders(["04/03/2024", "03/25/2024"]) == ["mdy"]
    assert possible_orders(["24-03-04", "25-03-04"]) == ["dmy", "ymd"]
    assert possible_orders(["25/03/2024", "03/25/2024"]) == list(ORDERS)


@settings(derandomize=True, deadline=None)
@given(st.dates(date(1900, 1, 1), date(2099, 12, 31)), st.sampled_from("/.-"))
def test_a_written_date_reads_back(day, mark):
    assert readings(f"{day.day}{mark}{day.month}{mark}{day.year}")["dmy"] == day
    assert readings(f"{day:%m}{mark}{day:%d}{mark}{day.year}")["mdy"] == day
