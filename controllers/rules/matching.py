"""The assignment of waiting loads to trucks, busy or idle, with the least total time to fetch them."""

from typing import Any

import numpy as np
from pydantic import Field

from fleetsim.engine.legs import leg_minutes
from fleetsim.jit import uncounted
from fleetsim.scenario.model import Scenario
from fleetsim.scenario.settings import Settings
from fleetsim.simulation.kernel import Kernel

from .assignment import assign, assignment_size, assignment_space, price_pairs, serve_assigned
from .limits import charge_or_wait


class Matching(Settings):
    """Optimal assignment of waiting loads to trucks, busy or idle."""

    trip_weight: float = Field(0.4, ge=0)
    age_weight: float = Field(0.01, ge=0)
    idle_weight: float = Field(0.15, ge=0)
    idle_limit: float = Field(0.6, ge=0)

    def kernel(self, scenario: Scenario) -> Kernel:
        weights = np.array([self.trip_weight, self.age_weight, self.idle_weight, self.idle_limit])
        return Kernel(_matching, weights, assignment_size(len(scenario.vehicles)))


@uncounted
def _matching(view: Any, weights: Any, memory: Any, commands: Any) -> int:
    count = 0
    if view.clock.waiting:
        candidates, slots = assignment_space(memory, len(view.trucks))
        loads = price_pairs(view, candidates, slots, weights[0], weights[1])
        _favour_long_idle(view, candidates, slots, loads, weights[2], weights[3])
        assign(candidates, slots, loads)
        count = serve_assigned(view, candidates, slots, commands)
    return count or charge_or_wait(view, commands)


@uncounted
def _favour_long_idle(view: Any, candidates: Any, slots: Any, loads: int, weight: float, most: float) -> None:
    """A truck that has long been idle stands far from demand. Left there, it is lost to the fleet."""
    for place in range(loads):
        origin, typical = view.requests[slots[place].request].origin, 0.0
        for number in range(len(candidates)):
            typical += leg_minutes(view, number, view.trucks[number].free_site, origin) / len(candidates)
        for number in view.idle[: view.clock.idle]:
            idle = view.clock.now - view.trucks[number].since
            candidates[number].costs[place] -= min(weight * idle, most * typical)
