"""Columns of times: minutes, Unix times, times of day, and dates in the usual spellings."""

import re
from dataclasses import dataclass
from datetime import UTC, timedelta, timezone, tzinfo
from typing import Any, Literal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fleetsim.errors import InputError
from fleetsim.scenario.numerals import read_numerals
from fleetsim.scenario.spellings import unit_size
from fleetsim.scenario.table import Table

DAY = 86_400
SERIAL_1970, SERIAL_2000, SERIAL_2050 = 25_569, 36_526, 54_789
_YEARS_1900_TO_2200 = (-2_208_988_800, 7_258_118_400)
_DATE_AND_CLOCK = (
    r"(?i)^(?P<date>.*?)[T\s,]*(?:(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r"[\s\x{202f}]*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<zone>Z|UTC|GMT)?\s*"
    r"(?:(?P<sign>[+-])(?P<zone_hour>[01]\d):?(?P<zone_minute>[0-5]\d)?)?)?$"
)
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_PLAIN_DATES = ["%Y %m %d", *(f"{form} %Y" for form in ("%d %b", "%d %B", "%b %d", "%B %d")), "%d %b %y"]
_ORDERED_DATES = {
    "day-first": ["%d %m %Y", "%d %m %y"],
    "month-first": ["%m %d %Y", "%m %d %y"],
    "year-first": ["%y %m %d"],
}
_COMPACT = r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)T?(?:([0-2]\d)([0-5]\d)([0-5]\d)?Z?)?$"
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Times:
    """`values` are minutes, seconds from midnight, or seconds from 1970, by `kind`; NaN where unreadable."""

    values: Floats
    kind: Literal["minutes", "times of day", "dates"]
    zone: tzinfo | None = None  # where dates have none, `values` count local seconds
    order: str | None = None  # of day and month, where the column settled it


def read_times(table: Table, role: str, form: str | None, zone_name: str | None) -> Times:
    """`form` and `zone_name` are the settings `time_format` and `time_zone`."""
    column, zone = table.column(role), ZoneInfo(zone_name) if zone_name else None
    if column.dtype.kind == "M":
        return _from_stamps(column, zone)
    texts = table.text(role)
    if form and "%" in form:
        try:
            return _from_stamps(pd.to_datetime(texts, format=form, errors="coerce", utc="%z" in form), zone)
        except (ValueError, re.error) as error:
            raise InputError(f"{table.label}: demand.time_format is {form!r}. Mend it: {error}") from None
    filled = texts[~table.blank(role)]
    sample = filled.iloc[:: len(filled) // 1000 + 1]
    if form != "minutes" and sample.str.fullmatch(_COMPACT).mean() > 0.9:
        texts = texts.str.replace(_COMPACT, r"\1-\2-\3 \4:\5:\6", regex=True).str.rstrip(" :")
    elif not len(sample) or np.isnan(read_numerals(sample, ".", None)[0]).mean() <= 0.5:
        return _from_numbers(table, role, form, zone)
    try:
        return _from_stamps(pa.array(texts.mask(texts == "")).cast(pa.timestamp("us")).to_pandas(), zone)
    except pa.ArrowInvalid:
        return _from_text(table, role, texts, form, zone)


def localised(seconds: Floats, zone: tzinfo | None) -> Floats:
    """Local seconds as UTC. In the hour that occurs twice, a time is taken as the earlier."""
    seconds = _in_range(seconds)
    if zone is None:
        return seconds
    stamps = pd.to_datetime(np.round(seconds * 1e6), unit="us")
    earlier = np.ones(len(stamps), bool)
    return _seconds(pd.Series(stamps.tz_localize(zone, ambiguous=earlier, nonexistent="shift_forward")))


def midnights(seconds: Floats, zone: tzinfo | None) -> Floats:
    """The local midnight before each moment, in local seconds."""
    stamps = pd.to_datetime(np.floor(seconds), unit="s", utc=True).tz_convert(zone).tz_localize(None)
    return _seconds(pd.Series(stamps.normalize()))


def _in_range(seconds: Floats) -> Floats:
    return np.where((seconds > _YEARS_1900_TO_2200[0]) & (seconds < _YEARS_1900_TO_2200[1]), seconds, np.nan)


def _seconds(stamps: pd.Series) -> Floats:
    naive = stamps.dt.tz_convert(None) if stamps.dt.tz else stamps
    return (naive.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")


def _from_stamps(stamps: pd.Series, zone: tzinfo | None) -> Times:
    if stamps.dt.tz:
        return Times(_in_range(_seconds(stamps)), "dates", zone or stamps.dt.tz)
    return Times(localised(_seconds(stamps), zone), "dates", zone)


def _from_numbers(table: Table, role: str, form: str | None, zone: tzinfo | None) -> Times:
    values = table.numbers(role, converted=False)
    values[~np.isfinite(values)] = np.nan
    minutes = Times(values * (unit_size(role, table.heading(role)) or 1), "minutes")
    if form == "minutes" or np.isnan(values).all():
        return minutes
    if form == "serial":
        seconds = np.round((np.clip(values, 0, 1e6) - SERIAL_1970) * DAY)
        return Times(localised(np.where(values > 0, seconds, np.nan), zone), "dates", zone)
    low, middle, high = np.nanquantile(values, [0.1, 0.5, 0.9], method="nearest")
    if low >= SERIAL_2000 and high <= SERIAL_2050:
        remedy = (
            'It may be minutes or a spreadsheet\'s date. Set demand.time_format to "minutes" or "serial".'
        )
        table.refuse((values == middle) & (np.cumsum(values == middle) == 1), role, remedy)
    if middle < 1e7:
        return minutes
    if (rounded := table.text(role).str.fullmatch(r"\d[.,]\d{0,5}E\+\d+").to_numpy()).mean() > 0.5:
        table.refuse(
            rounded, role, "A spreadsheet has rounded this Unix time. Export it with all its digits."
        )
    # Since 1973 Unix time has had 9 to 11 digits, and three more for each finer unit.
    per_second = 1000 ** int(np.clip((np.log10(middle) - 8) // 3, 0, 3))
    return Times(_in_range(values / per_second), "dates", zone or UTC)


def _from_text(table: Table, role: str, texts: pd.Series, form: str | None, zone: tzinfo | None) -> Times:
    found = pc.extract_regex(pa.array(texts), _DATE_AND_CLOCK)
    parts = {field.name: pc.struct_field(found, field.name).fill_null("?") for field in found.type}

    def number(name: str) -> Floats:
        digits = pc.replace_substring(pc.replace_substring(parts[name], ",", "."), "?", "")
        return np.asarray(pc.utf8_lpad(digits, 1, "0").cast(pa.float64()))

    def has(name: str, *values: str) -> Any:
        return np.asarray(pc.is_in(parts[name], pa.array(values)))

    hour, twelve = number("hour"), ~has("half", "")
    wrong = twelve & (hour > 12)
    hour = np.where(twelve, hour % 12 + 12 * has("half", "p", "P"), hour)
    clock = np.where(wrong, np.nan, hour * 3600 + number("minute") * 60 + number("second"))
    timed, dated = ~has("hour", "", "?"), ~has("date", "")
    if (timed & ~dated).sum() > (timed & dated).sum():
        return Times(np.where(timed & ~dated, clock, np.nan), "times of day")
    codes, dates = pd.factorize(parts["date"].to_pandas())
    days, order = _read_dates(table, role, pd.Series(dates), codes, form)
    local = np.where(hour <= 24, days[codes] + clock, np.nan)
    seconds, zoned = localised(local, zone), ~(has("zone", "") & has("sign", "")) & ~np.isnan(local)
    if zoned.any():
        if zone is None:
            remedy = "Other rows give their time zone. Set demand.time_zone for the rows that do not."
            table.refuse(~zoned & ~np.isnan(local), role, remedy)
        offset = (number("zone_hour") * 3600 + number("zone_minute") * 60) * np.where(has("sign", "-"), -1, 1)
        seconds = np.where(zoned, _in_range(local - offset), seconds)
        zone = zone or timezone(timedelta(seconds=offset[np.nanargmin(local)]))
    return Times(seconds, "dates", zone, order)


def _read_dates(
    table: Table, role: str, dates: pd.Series, codes: NDArray[np.intp], form: str | None
) -> tuple[Floats, str | None]:
    """The midnight of each distinct date. The order of day and month is the one that fits them all."""
    dates = dates.str.lower().str.replace(_WEEKDAY, "", regex=True)
    dates = dates.str.replace(r"(\d)(st|nd|rd|th)\b", r"\1", regex=True).str.replace("sept ", "sep ")
    dates = dates.str.replace(r"[^a-z0-9]+", " ", regex=True).str.strip()

    def read(patterns: list[str]) -> Floats:
        readings = [_seconds(pd.to_datetime(dates, format=pattern, errors="coerce")) for pattern in patterns]
        return np.fmax.reduce([_in_range(reading) for reading in readings])

    plain = read(_PLAIN_DATES)
    readings = {order: read(patterns) for order, patterns in _ORDERED_DATES.items()}
    if form not in readings:
        fields = dates[~np.isnan(readings["year-first"])].str.split()
        if fields.str[0].nunique() > fields.str[-1].nunique() if len(fields) else True:
            del readings["year-first"]  # no log has more years than days of the month
        open_ = ~np.isnan(np.fmax.reduce(list(readings.values())))
        if not open_.any():
            return plain, None
        fitting = [order for order, days in readings.items() if not np.isnan(days[open_]).any()]
        if not fitting:
            likeliest = min(readings, key=lambda order: np.isnan(readings[order]).sum())
            remedy = f"Other rows are {likeliest}. Write all dates in one way, or set demand.time_format."
            table.refuse((open_ & np.isnan(readings[likeliest]))[codes], role, remedy)
        form = fitting[0]
        for rival in fitting[1:]:
            remedy = f'No row settles the order. Set demand.time_format to "{form}" or "{rival}".'
            table.refuse((open_ & (readings[rival] != readings[form]))[codes], role, remedy)
    return np.fmax(plain, readings[form]), form
