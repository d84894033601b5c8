"""From an order of stops to the command that begins it, by way of a charger where the plan says so."""

from typing import Any

import numpy as np

from fleetsim.engine.commands import CHARGE, MOVE, SERVE
from fleetsim.jit import compiled
from fleetsim.simulation.kernel import put
from fleetsim.simulation.legality import refusal

from .charging_stops import ANY, DIRECT, plan_charging
from .chart import MOST_REQUESTS, Chart, clock_may_bring_more, survey, waiting_requests


@compiled
def begin_trip(chart: Chart, trip: Any, opening: int, home: bool, commands: Any) -> int:
    """Give the first command of `trip`: a start node and its stops."""
    start = chart.nodes[trip[0]]
    if opening == ANY:
        opening = plan_charging(chart, trip, opening, home)[1] if start.battery_kwh < np.inf else DIRECT
    if opening != DIRECT:
        return put(commands, 0, CHARGE, start.number, chart.nodes[opening].site)
    if len(trip) > 1:
        return put(commands, 0, SERVE, start.number, chart.nodes[trip[1]].number)
    return put(commands, 0, MOVE, start.number, chart.nodes[chart.depot].site)


@compiled
def chart_trip(view: Any, truck: int, requests: Any, firm: bool) -> tuple[Chart, Any]:
    """The chart of one truck and some requests, and the trip that visits them as listed."""
    chart = survey(view, requests, requests[:0], np.full(1, truck), firm)
    trip = np.arange(-1, len(requests))
    trip[0] = chart.first_start
    return chart, trip


@compiled
def fetch(view: Any, truck: int, request: int, commands: Any) -> int:
    """Head for one request, with no plan for what follows it."""
    if view.trucks[truck].battery_kwh == np.inf:
        return put(commands, 0, SERVE, truck, request)
    chart, trip = chart_trip(view, truck, np.full(1, request), False)
    return set_out(view, chart, trip, view.clock.waiting == 1, commands)


@compiled
def set_out(view: Any, chart: Chart, trip: Any, home: bool, commands: Any) -> int:
    """`begin_trip`, for controllers that choose afresh at every stop.

    At each of two chargers they could want a request that is better reached from the other, for ever.
    So a full truck leaves one charger for another only toward the request that is cheapest to reach.
    """
    begin_trip(chart, trip, ANY, home, commands)
    start = chart.nodes[trip[0]]
    if commands[0, 0] != CHARGE or start.charge_kwh < start.battery_kwh or not view.sites[start.site].plugs:
        return 1
    if plan_charging(chart, trip, DIRECT, home)[2]:
        return begin_trip(chart, trip, DIRECT, home, commands)
    least, last = np.inf, view.clock.waiting == 1
    for request in waiting_requests(view, MOST_REQUESTS):
        if not refusal(view, SERVE, start.number, request):
            alone, way = chart_trip(view, start.number, np.full(1, request), False)
            kwh, opening, _ = plan_charging(alone, way, ANY, last)
            if kwh < least:
                least = kwh
                begin_trip(alone, way, opening, last, commands)
    return 1


@compiled
def go_home(view: Any, truck: int, commands: Any) -> int:
    if view.trucks[truck].site == view.rules.depot:
        return 0
    chart, trip = chart_trip(view, truck, np.empty(0, np.int64), True)
    return begin_trip(chart, trip, ANY, True, commands)


@compiled
def rest(view: Any, truck: int, commands: Any) -> int:
    """For a truck with nothing to fetch: stay out while more may come, since that costs no energy."""
    return 0 if clock_may_bring_more(view) else go_home(view, truck, commands)
