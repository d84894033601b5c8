"""The nearest idle truck, for the oldest waiting load."""

import math
from typing import Any

from fleetsim.engine.commands import SERVE
from fleetsim.engine.legs import leg_minutes
from fleetsim.engine.records import NONE
from fleetsim.jit import uncounted
from fleetsim.scenario.model import Scenario
from fleetsim.scenario.settings import Settings
from fleetsim.simulation.kernel import Kernel, put
from fleetsim.simulation.legality import refusal

from .limits import LOADS_PASSED_OVER, charge_or_wait, is_limited


class Nearest(Settings):
    """The nearest idle truck takes the oldest waiting load."""

    def kernel(self, scenario: Scenario) -> Kernel:
        return Kernel(nearest)


@uncounted
def nearest(view: Any, constants: Any, memory: Any, commands: Any) -> int:
    request = view.clock.oldest
    for _ in range(min(view.clock.waiting, LOADS_PASSED_OVER)):
        load, chosen, least = view.requests[request], NONE, math.inf
        for place in range(view.clock.idle):
            number = view.idle[place]
            truck = view.trucks[number]
            minutes = leg_minutes(view, number, truck.site, load.origin)
            if is_limited(truck) and minutes < least and refusal(view, SERVE, number, request):
                minutes = math.inf
            chosen, least = (number if minutes < least else chosen), min(minutes, least)
        if chosen != NONE:
            return put(commands, 0, SERVE, chosen, request)
        request = load.newer
    return charge_or_wait(view, commands)
