"""The settings that `q-table` and `safe-q` share."""

from typing import Any

from pydantic import Field

from fleetsim.scenario.model import Scenario
from fleetsim.scenario.records import CUSTOMER
from fleetsim.training.learner import Learner

BATTERY_BINS = 8


class TableLearner(Learner):
    bins: int = Field(4, ge=1, le=1000)
    battery_bin_kwh: float | None = Field(None, ge=1e-6)  # without it, the charge is no part of the state
    learning_rate: float = Field(0.001, gt=0, le=1)  # the least that an entry's rate falls to
    rate_decay: float = Field(0.7, gt=0, le=1)  # an entry's nth update has the rate 1 / n ** rate_decay


def customers_of(scenario: Scenario) -> int:
    return int((scenario.sites["kind"] == CUSTOMER).sum())


def route_states(scenario: Scenario) -> dict[str, Any]:
    """For a table with a row for each state of a route."""
    battery = float(scenario.vehicles["battery_kwh"].min())
    return {"encoding": "full", "battery_bin_kwh": battery / BATTERY_BINS if scenario.electric else None}
