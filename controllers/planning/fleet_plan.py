"""A fleet's plan in a kernel's memory: kept between decisions, brought up to date, and followed.

An entry is a request's number, or the start of a trip: `-2 - truck`, which is -1 for a spare trip.
"""

from typing import Any

import numpy as np

from fleetsim.engine.records import NONE
from fleetsim.jit import compiled, uncounted, uncounted_inline
from fleetsim.scenario.model import Scenario

from .charging_stops import ANY, plan_charging
from .chart import MOST_REQUESTS, SPARE, Chart, largest_truck, survey, waiting_requests
from .driving import begin_trip, chart_trip, fetch, go_home, rest
from .trips import ROUNDING_KG, close_gaps, insert, room_for_trips

# The places of the memory. The first two tell what the plan was made for.
RELEASED, WITHDRAWN, LENGTH, ENTRIES = range(4)


def plan_size(scenario: Scenario) -> int:
    requests = min(len(scenario.sites), MOST_REQUESTS) if scenario.orders is None else MOST_REQUESTS
    return ENTRIES + len(scenario.vehicles) + 2 * requests


@uncounted_inline
def _flip(number: float) -> int:
    """A truck's entry from its number, or its number from its entry."""
    return -2 - int(number)


@uncounted
def _withdrawn(view: Any) -> float:
    """A number that changes with the set of trucks out of service."""
    mark = 0.0
    for truck in range(len(view.trucks)):
        mark += view.trucks[truck].withdrawn * (truck + 2) ** 0.5
    return mark


@uncounted
def is_out_of_date(view: Any, memory: Any) -> bool:
    """Strike out the requests that have been taken, and tell whether the plan lacks anything."""
    kept = planned = 0
    for place in range(ENTRIES, ENTRIES + int(memory[LENGTH])):
        entry = int(memory[place])
        if entry < 0 or view.requests[entry].truck == NONE:
            memory[ENTRIES + kept], kept, planned = entry, kept + 1, planned + (entry >= 0)
    memory[LENGTH] = kept
    if planned < view.clock.waiting and 2 * planned < MOST_REQUESTS:
        return True
    return (
        not kept
        or memory[WITHDRAWN] != _withdrawn(view)
        or (memory[RELEASED] != view.clock.released and view.clock.waiting <= MOST_REQUESTS)
    )


@compiled
def recall(view: Any, memory: Any, silent: Any) -> tuple[Chart, Any, int]:
    """The chart of the whole fleet, and the remembered trips on it with new requests inserted."""
    requests, trucks = waiting_requests(view, MOST_REQUESTS), len(view.trucks)
    starts = np.arange(trucks + 1)
    starts[trucks] = SPARE
    limited = False
    for vehicle in view.trucks:
        limited |= vehicle.capacity_kg < np.inf
    chart = survey(view, requests, silent, starts[: trucks + limited], True)
    trips, placed = room_for_trips(chart), np.zeros(len(chart.nodes), np.bool_)
    length, room = 0, 0.0
    for entry in memory[ENTRIES : ENTRIES + int(memory[LENGTH])]:
        if entry < 0:
            node = chart.first_start + (trucks if _flip(entry) == SPARE else _flip(entry))
            room = chart.nodes[node].capacity_kg + ROUNDING_KG
        else:
            node = int(np.searchsorted(requests, int(entry)))
        if entry < 0 or chart.nodes[node].weight_kg <= room:
            room -= chart.nodes[node].weight_kg
            trips[length], placed[node], length = node, True, length + 1
    for node in range(chart.first_start, chart.first_start + trucks):
        if not placed[node]:
            trips[length], length = node, length + 1
    length = close_gaps(chart, trips, length)
    for stop in range(len(requests)):
        if not placed[stop]:
            length, _ = insert(chart, trips, length, stop, -np.inf, NONE, NONE)
    return chart, trips, length


@uncounted
def remember(view: Any, chart: Chart, trips: Any, length: int, memory: Any) -> None:
    memory[RELEASED], memory[WITHDRAWN], memory[LENGTH] = view.clock.released, _withdrawn(view), length
    for place in range(length):
        number = chart.nodes[trips[place]].number
        memory[ENTRIES + place] = number if trips[place] < chart.first_start else _flip(number)


@compiled
def follow(view: Any, memory: Any, commands: Any) -> int:
    """Give the next command of the first idle truck that has one."""
    plan = memory[ENTRIES : ENTRIES + int(memory[LENGTH])]
    for truck in view.idle[: view.clock.idle]:
        start = _find(plan, _flip(truck), 0)
        requests, spare = _requests_after(plan, start), _find(plan, _flip(SPARE), 0)
        if not len(requests) and view.trucks[truck].site == view.rules.depot:
            while spare != NONE and not _can_take(view, truck, _requests_after(plan, spare)):
                spare = _find(plan, _flip(SPARE), spare + 1)
            if spare != NONE:
                requests = _requests_after(plan, spare)
                plan[spare] = _flip(truck)
                for place in range(start, len(plan) - 1):
                    plan[place] = plan[place + 1]
                memory[LENGTH] -= 1
        if len(requests) and view.trucks[truck].battery_kwh == np.inf:
            return fetch(view, truck, requests[0], commands)
        if len(requests):
            chart, trip = chart_trip(view, truck, requests, True)
            return begin_trip(chart, trip, ANY, True, commands)
        if rest(view, truck, commands) if spare == NONE else go_home(view, truck, commands):
            return 1
    return 0


@uncounted
def _find(plan: Any, entry: int, first: int) -> int:
    for place in range(first, len(plan)):
        if plan[place] == entry:
            return place
    return NONE


@compiled
def _requests_after(plan: Any, start: int) -> Any:
    end = start + 1
    while end < len(plan) and plan[end] >= 0:
        end += 1
    requests = np.empty(end - start - 1, np.int64)
    for step in range(len(requests)):
        requests[step] = plan[start + 1 + step]
    return requests


@compiled
def _can_take(view: Any, number: int, requests: Any) -> bool:
    """Spare trips are planned for the largest truck; another may take one that is within its means."""
    truck, weight = view.trucks[number], 0.0
    for request in requests:
        weight += view.requests[request].weight_kg
    if weight > truck.capacity_kg + 2 * ROUNDING_KG:
        return False
    if truck.battery_kwh >= view.trucks[largest_truck(view)].battery_kwh:
        return True
    chart, trip = chart_trip(view, number, requests, True)
    return plan_charging(chart, trip, ANY, True)[2]
