"""When the orders of a log are released and due, in minutes from the start."""

from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

import numpy as np

from fleetsim.errors import InputError
from fleetsim.scenario import limits
from fleetsim.scenario.rejects import Rejects
from fleetsim.scenario.settings import ScenarioSettings
from fleetsim.scenario.table import Mask, Table
from fleetsim.scenario.times import DAY, Floats, Times, localised, midnights, read_times

_EPOCH = datetime(1970, 1, 1)
_UNREADABLE = "Write times like 2026-03-02 08:15, or give their pattern as demand.time_format."


@dataclass(frozen=True, eq=False)
class OrderTimes:
    released: Times
    due: Floats  # on the same scale as `released.values`; inf where there is none

    def in_minutes(self, kept: Mask, start: datetime | None) -> tuple[Floats, Floats, datetime | None]:
        """Releases, dues and minute 0, which for dates is by default the midnight before the first order."""
        times, zero = self.released, 0.0
        if times.kind == "minutes":
            return times.values, self.due, start
        if times.kind == "dates":
            first = midnights(times.values[kept].min(keepdims=True), times.zone)[0]
            start = start or _EPOCH + timedelta(seconds=first)
            zero = localised(np.array([(start - _EPOCH).total_seconds()]), times.zone)[0]
        elif start:
            zero = (start - _EPOCH).total_seconds() % DAY
        return (times.values - zero) / 60, (self.due - zero) / 60, start


def read_order_times(table: Table, settings: ScenarioSettings, rejects: Rejects) -> OrderTimes:
    form, zone = settings.demand.time_format, settings.demand.time_zone
    if "released" not in table and "date" not in table:
        raise table.missing("the time of each order", "released")
    role = "released" if "released" in table else "date"
    times = read_times(table, role, form, zone)
    rejects.add("no time", role, table.blank(role))
    rejects.add("unreadable time", role, np.isnan(times.values), _UNREADABLE)
    if times.kind == "times of day" and role == "released" and "date" in table:
        times = _on_dates(table, "date", times, form, ZoneInfo(zone) if zone else None)
        rejects.add("no time", "date", table.blank("date"))
        rejects.add("unreadable time", "date", np.isnan(times.values), _UNREADABLE)
    values = times.values
    if times.kind == "minutes":
        rejects.add("negative time", role, values < 0, "Count minutes from 0.")
        rejects.add("time far from the rest", role, values > limits.MINUTES)
    elif times.kind == "times of day":
        table.notes.append("The times have no dates, so all orders fall on one day.")
    elif rejects.kept.any():
        # Placeholders such as 1970-01-01 would stretch the log over empty decades.
        early, late = np.quantile(values[rejects.kept], [0.1, 0.9], method="nearest")
        margin = max(365 * DAY, 3 * (late - early))
        rejects.add("time far from the rest", role, (values < early - margin) | (values > late + margin))
        if (values == localised(midnights(values, times.zone), times.zone))[rejects.kept].all():
            table.notes.append("The dates have no times of day, so each day's orders all come at midnight.")
        if zone is None and str(times.zone) == "UTC":
            table.notes.append("The times are in UTC. For local days and hours, set demand.time_zone.")
    return OrderTimes(times, _dues(table, times, settings, rejects))


def _on_dates(table: Table, role: str, clock: Times, form: str | None, zone: tzinfo | None) -> Times:
    """Times of day joined to the dates in the column `role`."""
    dates = read_times(table, role, form, None)
    days = midnights(dates.values, dates.zone) if dates.kind == "dates" else np.nan
    return Times(localised(days + clock.values, zone), "dates", zone, dates.order)


def _dues(table: Table, released: Times, settings: ScenarioSettings, rejects: Rejects) -> Floats:
    allowed = (settings.demand.due_minutes or np.inf) * (1 if released.kind == "minutes" else 60)
    usual = released.values + allowed
    role = "due" if "due" in table else "due_date"
    if role not in table:
        return usual
    blank = table.blank(role) | table.text(role).str.lower().isin(["inf", "nan", "nat"]).to_numpy()
    if blank.all():
        return usual
    form = "minutes" if released.kind == "minutes" else settings.demand.time_format or released.order
    due = read_times(table, role, form, settings.demand.time_zone)
    values = due.values
    if (due.kind, released.kind) == ("times of day", "dates") and "due_date" in table:
        values = _on_dates(table, "due_date", due, form, released.zone).values
    elif (due.kind, released.kind) == ("times of day", "dates"):
        day = midnights(released.values, released.zone) + values
        same_day, next_day = localised(day, released.zone), localised(day + DAY, released.zone)
        values = np.where(same_day < released.values, next_day, same_day)
    elif due.kind != released.kind or (due.zone is None) != (released.zone is None):
        raise InputError(
            f"{table.label}: {table.heading(role)!r} holds {due.kind} and the release times are"
            f" {released.kind}. Write both alike, with a time zone in both or in neither."
        )
    elif due.kind == "dates" and (values == localised(midnights(values, due.zone), due.zone))[~blank].all():
        values = values + DAY  # a bare date is met until that day ends
    rejects.add("unreadable due time", role, np.isnan(values) & ~blank, _UNREADABLE)
    rejects.add("due before release", role, values < released.values, "Give the moment, not a duration.")
    return np.where(blank, usual, values)
