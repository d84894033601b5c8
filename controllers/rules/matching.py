"""The assignment of waiting loads to trucks, busy or idle, with the least total time to fetch them."""

from typing import Any

import numpy as np
from pydantic import Field

from fleetsim.engine.kernel import Kernel
from fleetsim.jit import uncounted
from fleetsim.scenario.model import Scenario
from fleetsim.scenario.settings import Settings

from .assignment import assign, assignment_size, assignment_space, price_pairs, serve_assigned
from .limits import charge_or_wait


class Matching(Settings):
    """Optimal assignment of waiting loads to trucks, busy or idle."""

    trip_weight: float = Field(0.2, ge=0)
    age_weight: float = Field(0.01, ge=0)

    def kernel(self, scenario: Scenario) -> Kernel:
        weights = np.array([self.trip_weight, self.age_weight])
        return Kernel(_matching, weights, assignment_size(len(scenario.vehicles)))


@uncounted
def _matching(view: Any, weights: Any, memory: Any, commands: Any) -> int:
    count = 0
    if view.clock.waiting:
        candidates, slots = assignment_space(memory, len(view.trucks))
        assign(candidates, slots, price_pairs(view, candidates, slots, weights[0], weights[1]))
        count = serve_assigned(view, candidates, slots, commands)
    return count or charge_or_wait(view, commands)
