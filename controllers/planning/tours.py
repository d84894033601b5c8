"""Orders in which one truck can visit a chart's stops: their energy, a quick one and the best one."""

from typing import Any

import numpy as np

from fleetsim.jit import compiled, uncounted

from .chart import ALPHA, BETA, Chart, leg_kwh


@compiled
def nominal_costs(chart: Chart, payload_kg: float) -> Any:
    """The kWh of every arc for the chart's first truck, at one payload throughout."""
    truck = chart.nodes[chart.first_start]
    costs = np.empty(chart.arcs.shape[:2])
    for origin in range(costs.shape[0]):
        for destination in range(costs.shape[1]):
            costs[origin, destination] = leg_kwh(chart, truck, origin, destination, payload_kg)
    return costs


@uncounted
def nominal_cost(costs: Any, start: int, order: Any) -> float:
    """From `start` through all the stops to the depot, which is the node after them."""
    total, here = 0.0, start
    for step in range(len(order)):
        total, here = total + costs[here, order[step]], order[step]
    return total + costs[here, len(order)]


@compiled
def nearest_neighbour(costs: Any, start: int, stops: int) -> Any:
    order, here = np.arange(stops), start
    for step in range(stops):
        nearest = step
        for other in range(step + 1, stops):
            if costs[here, order[other]] < costs[here, order[nearest]]:
                nearest = other
        here = order[nearest]
        order[nearest], order[step] = order[step], here
    return order


@compiled
def best_order(chart: Chart, order: Any) -> None:
    """Fill `order` with stops 0, 1, ... in the order of least energy at true payloads (Held and Karp)."""
    stops, truck, arcs = len(order), chart.nodes[chart.first_start], chart.arcs
    everything = (1 << stops) - 1
    to_go = np.empty((everything + 1, stops + 1))  # [visited, last]; the last column is the start
    onward, aheads = np.empty(stops), np.empty(stops, np.int64)
    choices = np.empty((everything + 1, stops + 1), np.int8)
    for visited in range(everything, -1, -1):
        mass, left = truck.curb_weight_kg + truck.weight_kg, 0
        for stop in range(stops):
            if visited >> stop & 1:
                mass += chart.nodes[stop].weight_kg
            else:
                aheads[left], onward[left], left = stop, to_go[visited | 1 << stop, stop], left + 1
        for last in range(stops + 1):
            if not (visited >> last & 1 or (last == stops and not visited)):
                continue
            here, best, choice = last if visited else chart.first_start, np.inf, 0
            for option in range(left):
                stop = aheads[option]
                cost = arcs[here, stop, ALPHA] * mass + arcs[here, stop, BETA] * truck.drag + onward[option]
                if cost < best:
                    best, choice = cost, stop
            if not left:
                best = leg_kwh(chart, truck, here, chart.depot, mass - truck.curb_weight_kg)
            to_go[visited, last], choices[visited, last] = best, choice
    visited, last = 0, stops
    for step in range(stops):
        order[step] = choices[visited, last]
        last = order[step]
        visited |= 1 << last


@uncounted
def reverse(order: Any, first: int, last: int) -> None:
    while first < last:
        order[first], order[last] = order[last], order[first]
        first, last = first + 1, last - 1
