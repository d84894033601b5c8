from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenario_files import load, log_of, refusal

MOMENTS = pd.to_datetime(["2024-03-14 18:15:30", "2024-03-01 00:05:00", "2024-03-02 12:00:00"])
MINUTES = [5, 1440 + 720, 13 * 1440 + 18 * 60 + 15.5]
PATTERNS = [
    "%Y-%m-%dT%H:%M:%S",
    "%Y/%m/%d %H:%M:%S",
    "%d/%m/%Y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%d.%m.%y, %H:%M:%S",
    "%a, %d %b %Y %H:%M:%S GMT",
    "%B %d, %Y %I:%M:%S%p",
    "%d-%b-%y %H:%M:%S.%f",
    "%Y%m%d%H%M%S",
    "%Y%m%dT%H%M%SZ",
    "%Y-%m-%d %H:%M:%S-05:00",
]


def released(folder, times, keys=None):
    return load(folder, keys, demand=log_of(times)).orders["released"].tolist()


@pytest.mark.parametrize("pattern", PATTERNS)
def test_dates_in_the_usual_spellings(tmp_path, pattern):
    scenario = load(tmp_path, demand=log_of(MOMENTS.strftime(pattern)))
    assert (scenario.orders["released"].tolist(), scenario.start) == (MINUTES, datetime(2024, 3, 1))


@given(
    st.lists(st.datetimes(datetime(2024, 1, 1), datetime(2024, 12, 1)), min_size=1, max_size=5),
    st.sampled_from([p for p in PATTERNS if "%y" not in p]),
)
def test_any_dates_are_read_rightly(tmp_path, moments, pattern):
    moments = pd.DatetimeIndex([*moments, datetime(2024, 1, 31, 1)]).floor("s")
    expected = (moments.sort_values() - moments.min().normalize()).total_seconds() / 60
    assert released(tmp_path, moments.strftime(pattern)) == pytest.approx(list(expected))


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_unix_times_in_any_unit(tmp_path, unit):
    assert released(tmp_path, MOMENTS.as_unit(unit).astype("int64")) == pytest.approx(MINUTES)


def test_unix_times_that_a_spreadsheet_has_rounded_are_refused(tmp_path):
    assert "has rounded" in refusal(tmp_path, demand=log_of(["1.71E+09", "1.71185E+12"]))


def test_day_or_month_first_is_never_guessed(tmp_path):
    times = ["01/02/2024 08:00", "02/02/2024 08:00"]
    assert 'demand.time_format to "day-first" or "month-first"' in refusal(tmp_path, demand=log_of(times))
    assert released(tmp_path, times, {"demand.time_format": "day-first"}) == [480, 1440 + 480]
    assert released(tmp_path, times, {"demand.time_format": "month-first"}) == [480, 31 * 1440 + 480]
    mixed = log_of(["13/02/2024", "14/02/2024", "02/15/2024"])
    assert "row 4: released is '02/15/2024'. Other rows are day-first" in refusal(tmp_path, demand=mixed)
    assert "year-first" in refusal(tmp_path, demand=log_of(["24-03-01 08:00", "24-03-14 08:00"]))


def test_spreadsheet_serial_numbers_are_asked_about(tmp_path):
    times = [45352.25, 45353.5]
    assert '"minutes" or "serial"' in refusal(tmp_path, demand=log_of(times))
    assert released(tmp_path, times, {"demand.time_format": "serial"}) == [360, 2160]
    assert released(tmp_path, times, {"demand.time_format": "minutes"}) == times


def test_minutes_keep_their_zero_and_follow_the_unit_in_the_heading(tmp_path):
    assert released(tmp_path, ["1 500,5", "20"]) == [20, 1500.5]
    assert load(tmp_path, demand=log_of([90], "released (s)")).orders["released"].tolist() == [1.5]


def test_a_pattern_reads_any_other_spelling(tmp_path):
    assert released(tmp_path, ["1/3/2024 8.15"], {"demand.time_format": "%d/%m/%Y %H.%M"}) == [495]


def test_times_of_day_alone_or_beside_a_date(tmp_path):
    assert released(tmp_path, ["8:15", "1:30 pm", "25:00:30"]) == [495, 810, 1500.5]
    log = "Order date,Time,From,To\n14.03.2024,08:00,A,B\n13.03.2024,23:00,B,A\n"
    scenario = load(tmp_path, demand=log)
    assert (scenario.orders["released"].tolist(), scenario.start) == ([1380, 1920], datetime(2024, 3, 13))


def test_time_zones_count_elapsed_minutes_across_a_change_of_clocks(tmp_path):
    berlin = {"demand.time_zone": "Europe/Berlin"}
    assert released(tmp_path, ["2024-03-31 01:30", "2024-03-31 03:30"], berlin) == [90, 150]
    assert released(tmp_path, ["2024-03-31T01:30+01:00", "2024-03-31T03:30+02:00"]) == [90, 150]
    assert released(tmp_path, ["2024-03-31T00:30Z", "2024-03-31 03:30"], berlin) == [90, 150]
    assert released(tmp_path, [1711845000], berlin) == [90]
    assert "demand.time_zone" in refusal(tmp_path, demand=log_of(["2024-03-31T00:30Z", "2024-03-31 03:30"]))


def test_start_and_horizon_pick_a_window(tmp_path):
    keys = {"start": "2024-03-02T06:00", "horizon": 1440}
    assert released(tmp_path, MOMENTS, keys) == [360]
    assert "the first order comes at minute 5" in refusal(tmp_path, {"horizon": 1}, demand=log_of(MOMENTS))


@pytest.mark.parametrize(
    ("due", "minute"), [("2024-03-01 23:30", 1410), ("02:00", 1560), ("2024-03-02", 2880), ("", 1350)]
)
def test_due_times(tmp_path, due, minute):
    log = f"released,origin,destination,due\n2024-03-01 22:00,A,B,{due}\n"
    assert load(tmp_path, {"demand.due_minutes": 30}, demand=log).orders["due"].tolist() == [minute]


def test_a_due_date_and_time_in_two_columns(tmp_path):
    log = "released,origin,destination,due date,due time\n2024-03-01 22:00,A,B,2024-03-04,01:00\n"
    assert load(tmp_path, demand=log).orders["due"].tolist() == [3 * 1440 + 60]
