"""An order log's run as sums by calendar day, which the bootstrap resamples."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetsim.engine.records import LOADED
from fleetsim.scenario.model import Scenario

FEWEST_DAYS = 5
_MINUTES_A_DAY = 1440
_MEANS = ("service_minutes", "wait_minutes")
_TOTALS = ("energy_kwh", "distance")
DAY = np.dtype([(name, "f8") for name in ("requests", "objective", "empty", *_MEANS, *_TOTALS)])


def day_sums(scenario: Scenario, simulation: Any, warmup: float) -> NDArray[np.void]:
    """A DAY for each day with orders. A leg counts towards the latest such day that has begun."""
    requests = simulation.requests[simulation.requests["released"] >= warmup]
    legs = simulation.legs[simulation.legs["departed"] >= warmup]
    dates, request_day = np.unique(_date(scenario, requests["released"]), return_inverse=True)
    leg_day = np.maximum(np.searchsorted(dates, _date(scenario, legs["departed"]), "right") - 1, 0)
    days = np.zeros(len(dates), DAY)
    if not len(days):
        return days
    days["requests"] = np.bincount(request_day)
    days["service_minutes"] = np.bincount(request_day, requests["delivered"] - requests["released"])
    days["wait_minutes"] = np.bincount(request_day, requests["picked_up"] - requests["released"])
    for name in _TOTALS:
        days[name] = np.bincount(leg_day, legs[name], len(days))
    empty = (legs["purpose"] != LOADED) & (legs["payload_kg"] == 0)
    days["empty"] = np.bincount(leg_day, legs["distance"] * empty, len(days))
    if scenario.problem == "dispatch":
        days["objective"] = days["service_minutes"] + scenario.settings.energy_weight * days["energy_kwh"]
    else:
        penalties = np.where(legs["failed"], scenario.vehicles["battery_kwh"][legs["truck"]], 0)
        days["objective"] = days["energy_kwh"] + np.bincount(leg_day, penalties, len(days))
    return days


def resampled(days: NDArray[np.void], name: str, problem: str, counts: Any) -> Any:
    """The figure under each row of `counts` of the days `[models, days]`; None if it is no sum over days."""

    def total(field: str) -> Any:
        return counts @ days[field].mean(axis=0)

    if name in _TOTALS or (name == "objective" and problem == "routing"):
        return total(name)
    if name in _MEANS or name == "objective":
        return total(name) / total("requests")
    if name == "empty_share":
        return total("empty") / np.maximum(total("distance"), np.finfo(float).tiny)
    return None


def _date(scenario: Scenario, minutes: Any) -> Any:
    return (minutes + scenario.week_minute) // _MINUTES_A_DAY
