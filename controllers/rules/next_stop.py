"""`nearest` and `random` for routing: rules that look one stop ahead."""

import math
from typing import Any

import numpy as np

from fleetsim.engine.chance import below
from fleetsim.engine.commands import SERVE
from fleetsim.engine.legs import arc
from fleetsim.engine.records import NONE
from fleetsim.jit import compiled, uncounted
from fleetsim.scenario.model import Scenario
from fleetsim.scenario.settings import Settings
from fleetsim.simulation.kernel import Kernel
from fleetsim.simulation.legality import refusal

from ..planning.charging_stops import ANY, plan_charging
from ..planning.chart import MOST_REQUESTS
from ..planning.driving import chart_trip, fetch, go_home, rest


class Nearest(Settings):
    """The idle truck and the open request that are nearest to each other."""

    def kernel(self, scenario: Scenario) -> Kernel:
        return Kernel(nearest)


class Random(Settings):
    """An idle truck and an open request, drawn uniformly."""

    def kernel(self, scenario: Scenario) -> Kernel:
        return Kernel(at_random)


@uncounted
def nearest(view: Any, constants: Any, memory: Any, commands: Any) -> int:
    return _next_stop(view, False, commands)


@uncounted
def at_random(view: Any, constants: Any, memory: Any, commands: Any) -> int:
    return _next_stop(view, True, commands)


@uncounted
def _next_stop(view: Any, by_chance: bool, commands: Any) -> int:
    chosen_truck, chosen_request, least, pairs = NONE, NONE, math.inf, 0
    for place in range(view.clock.idle):
        truck, request = view.idle[place], view.clock.oldest
        for _ in range(min(view.clock.waiting, MOST_REQUESTS)):
            distance = arc(view, view.trucks[truck].site, view.requests[request].origin)[0]
            if (by_chance or distance < least) and _suits(view, truck, request):
                pairs += 1
                if not by_chance or below(view.rng, pairs) == 0:
                    chosen_truck, chosen_request, least = truck, request, distance
            request = view.requests[request].newer
    if pairs:
        return fetch(view, chosen_truck, chosen_request, commands)
    for place in range(view.clock.idle):
        truck = view.idle[place]
        too_full = view.clock.waiting and view.trucks[truck].payload_kg > 0
        if go_home(view, truck, commands) if too_full else rest(view, truck, commands):
            return 1
    return 0


@uncounted
def _suits(view: Any, truck: int, request: int) -> bool:
    """A request beyond a truck's range is left to one with a larger battery, if that could carry it."""
    if refusal(view, SERVE, truck, request):
        return False
    if view.rules.electric:
        for number in range(len(view.trucks)):
            other = view.trucks[number]
            roomy = other.capacity_kg >= view.requests[request].weight_kg and not other.withdrawn
            if roomy and other.battery_kwh > view.trucks[truck].battery_kwh:
                return _in_range(view, truck, request)
    return True


@compiled
def _in_range(view: Any, truck: int, request: int) -> bool:
    chart, trip = chart_trip(view, truck, np.full(1, request), False)
    return plan_charging(chart, trip, ANY, True)[2]
