"""A fleet's trips as one array of a chart's nodes: each trip is a start and then its stops.

Every truck has one trip, perhaps empty. Later trips begin with the chart's spare start, if it has one.
A `length` beside the array says how much of it is in use.
"""

from typing import Any

import numpy as np

from fleetsim.engine.records import NONE
from fleetsim.jit import compiled, uncounted, uncounted_inline

from .charging_stops import ANY, plan_charging
from .chart import ALPHA, BETA, DURATION, SPARE, Chart, leg_kwh

ROUNDING_KG = 1e-10


@compiled
def room_for_trips(chart: Chart) -> Any:
    return np.empty(chart.depot + len(chart.nodes), np.int64)


@uncounted_inline
def copy_trips(source: Any, length: int, target: Any) -> int:
    for place in range(length):
        target[place] = source[place]
    return length


@uncounted_inline
def trip_end(chart: Chart, trips: Any, length: int, start: int) -> int:
    end = start + 1
    while end < length and trips[end] < chart.first_start:
        end += 1
    return end


@uncounted
def driving_kwh(chart: Chart, trips: Any, length: int) -> float:
    """With no regard to batteries."""
    total, payload, truck = 0.0, 0.0, chart.nodes[trips[0]]
    for place in range(length):
        here = trips[place]
        if here >= chart.first_start:
            truck, payload = chart.nodes[here], 0.0
        payload += chart.nodes[here].weight_kg
        onward = place + 1 < length and trips[place + 1] < chart.first_start
        total += leg_kwh(chart, truck, here, trips[place + 1] if onward else chart.depot, payload)
    return total


@compiled
def charged_kwh(chart: Chart, trips: Any, length: int) -> float:
    """With the best charging stops, and penalties where none are safe."""
    total, start = 0.0, 0
    while start < length:
        end = trip_end(chart, trips, length, start)
        if chart.nodes[trips[start]].battery_kwh < np.inf:
            total += plan_charging(chart, trips[start:end], ANY, True)[0]
        else:
            total += driving_kwh(chart, trips[start:end], end - start)
        start = end
    return total


@uncounted
def insert(
    chart: Chart, trips: Any, length: int, stop: int, released: float, skipped: int, favoured: int
) -> tuple[int, float]:
    """Put a stop where it adds least, on a leg that begins once it is released. Gives the length and kWh.

    A stop that fits nowhere is left out. To vary a search, the place `skipped` is passed over unless it
    ends a trip, and the first trip with room that begins at the node `favoured` wins.
    """
    arcs, nodes, weight = chart.arcs, chart.nodes, chart.nodes[stop].weight_kg
    best, best_place, place = np.inf, NONE, 0
    while place < length:
        here = trips[place]
        truck, is_favoured = nodes[here], here == favoured
        mass, time = truck.curb_weight_kg + truck.weight_kg, truck.ready
        # The goods ride on all later legs: the whole trip's alpha less that of the legs so far.
        alpha_so_far, least, least_place = 0.0, np.inf, NONE
        while True:
            place += 1
            last = place == length or trips[place] >= chart.first_start
            there = chart.depot if last else trips[place]
            alpha_so_far += arcs[here, there, ALPHA]
            if (time >= released or (last and chart.trucks_wait)) and (last or place != skipped):
                alpha = arcs[here, stop, ALPHA] + arcs[stop, there, ALPHA] - arcs[here, there, ALPHA]
                beta = arcs[here, stop, BETA] + arcs[stop, there, BETA] - arcs[here, there, BETA]
                added = alpha * mass + beta * truck.drag + weight * (arcs[stop, there, ALPHA] - alpha_so_far)
                least, least_place = min(least, added), place if added < least else least_place
            if last:
                break
            mass, time, here = mass + nodes[there].weight_kg, time + arcs[here, there, DURATION], there
        fits = mass - truck.curb_weight_kg + weight <= truck.capacity_kg + ROUNDING_KG
        if fits and (is_favoured or least + weight * alpha_so_far < best):
            best, best_place = least + weight * alpha_so_far, least_place
            if is_favoured:
                break

    spare = len(nodes) - 1
    if nodes[spare].number == SPARE and weight <= nodes[spare].capacity_kg:
        alone = leg_kwh(chart, nodes[spare], spare, stop, 0.0)
        alone += leg_kwh(chart, nodes[spare], stop, chart.depot, weight)
        if best_place == NONE or (favoured == NONE and alone < best - 1e-9):
            trips[length], trips[length + 1] = spare, stop
            return length + 2, alone
    if best_place == NONE:
        return length, 0.0
    for place in range(length, best_place, -1):
        trips[place] = trips[place - 1]
    trips[best_place] = stop
    return length + 1, best


@uncounted
def close_gaps(chart: Chart, trips: Any, length: int) -> int:
    """Drop the places set to NONE, and the spare trips that are then empty."""
    kept, spare = 0, len(chart.nodes) - 1 if chart.nodes[-1].number == SPARE else NONE
    for place in range(length):
        node = trips[place]
        if node != NONE:
            if kept and trips[kept - 1] == spare and node >= chart.first_start:
                kept -= 1
            trips[kept], kept = node, kept + 1
    return kept - (trips[kept - 1] == spare)
