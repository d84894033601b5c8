"""`replan`: the best plan for the open requests, made again whenever they change."""

from typing import Any

import numpy as np
from pydantic import Field

from fleetsim.jit import compiled
from fleetsim.scenario.model import Scenario
from fleetsim.scenario.settings import Settings
from fleetsim.simulation.kernel import Kernel

from .chart import Chart
from .fleet_plan import ENTRIES, LENGTH, follow, is_out_of_date, plan_size, recall, remember
from .ruin_recreate import improve
from .static_plan import static_plan
from .tours import best_order
from .trips import charged_kwh, copy_trips

EXACT, EFFORT, FIRST_PLAN = range(3)  # places in the constants
# The first plan is made from nothing and may be the only one, so it gets more steps for each of its trips.
FIRST_SEARCH_FACTOR = 10
MOST_TRIPS_COUNTED = 10
# Past this many requests a search takes no more steps, since each step takes longer.
FULL_EFFORT_REQUESTS = 100


class Replan(Settings):
    """The exact best order of the open requests while they are few, and a strong local search above that."""

    exact: int = Field(12, ge=0, le=20)  # the most open requests that are ordered exactly
    effort: int = Field(30, ge=0, le=1_000_000)  # steps of local search for each open request
    pyvrp_iterations: int | None = Field(None, ge=0)  # by default 30 a customer, and at least 3,000

    def kernel(self, scenario: Scenario) -> Kernel:
        return Kernel(decide, self.constants(scenario), plan_size(scenario))

    def constants(self, scenario: Scenario) -> Any:
        plan = static_plan(scenario, self.pyvrp_iterations)
        if len(plan) and np.isinf(scenario.vehicles["capacity_kg"]).all():
            plan = np.append(-2, plan[1:])  # the only trip is truck 0's own
        return np.concatenate([[self.exact, self.effort], plan], dtype=float)


@compiled
def decide(view: Any, constants: Any, memory: Any, commands: Any) -> int:
    if is_out_of_date(view, memory):
        first = not memory[LENGTH]
        if first and not view.clock.epoch:
            for place in range(len(constants) - FIRST_PLAN):
                memory[ENTRIES + place], memory[LENGTH] = constants[FIRST_PLAN + place], place + 1
        chart, trips, length = recall(view, memory, np.empty(0, np.int64))
        length = optimise(view, chart, trips, length, constants, first)
        remember(view, chart, trips, length, memory)
    return follow(view, memory, commands)


@compiled
def optimise(view: Any, chart: Chart, trips: Any, length: int, constants: Any, first: bool) -> int:
    """Improve the trips in place, as if no more requests will come. Returns their length."""
    electric, requests = view.rules.electric != 0, min(view.clock.waiting, chart.depot)
    other_starts = len(chart.nodes) - chart.first_start - 1
    steps = int(constants[EFFORT]) * min(requests + 2 * other_starts, FULL_EFFORT_REQUESTS)
    if not other_starts and length - 1 == requests <= constants[EXACT]:
        before = trips.copy()
        best_order(chart, trips[1:length])
        if not electric:
            return length
        if charged_kwh(chart, before, length) < charged_kwh(chart, trips, length):
            copy_trips(before, length, trips)
        steps = min(steps, requests**3)
    elif first:
        steps *= FIRST_SEARCH_FACTOR * min(max(1, length - requests), MOST_TRIPS_COUNTED)
    return improve(chart, trips, length, steps, electric, view.rng)
