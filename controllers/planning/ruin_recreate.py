"""Local search over a fleet's trips at true payloads: remove strings of nearby stops, insert them again.

After Christiaens and Vanden Berghe's string removals, with simulated annealing. Turning a stretch
round is added, since hills and a growing payload make the direction matter.
"""

from typing import Any

import numpy as np

from fleetsim.engine.chance import below, exponential, uniform
from fleetsim.engine.records import NONE
from fleetsim.jit import compiled, uncounted

from .chart import Chart, leg_kwh
from .tours import reverse
from .trips import charged_kwh, close_gaps, copy_trips, driving_kwh, insert, room_for_trips, trip_end

MOST_STRINGS = 3
LONGEST_STRING = 8
TURN_CHANCE = 0.3
FAVOUR_CHANCE = 0.2
# Temperatures, as shares of the mean leg's energy.
HOTTEST, COLDEST = 0.3, 0.01


@compiled
def improve(chart: Chart, trips: Any, length: int, iterations: int, electric: bool, rng: Any) -> int:
    """Replace `trips` by the best found, and return their length."""
    current, trial, removed = trips.copy(), room_for_trips(chart), room_for_trips(chart)
    plain = driving_kwh(chart, trips, length)
    cost = least = charged_kwh(chart, trips, length) if electric else plain
    used, temperature = length, HOTTEST * abs(plain) / (chart.depot + 1)
    cooling = (COLDEST / HOTTEST) ** (1 / max(iterations, 1))
    for _ in range(iterations):
        tried = rebuild(chart, trial, copy_trips(current, used, trial), removed, rng)
        temperature *= cooling
        bar = cost + temperature * exponential(rng)
        trial_cost = driving_kwh(chart, trial, tried)
        if electric and trial_cost < bar:
            trial_cost = charged_kwh(chart, trial, tried)
        if trial_cost < bar:
            current, trial, used, cost = trial, current, tried, trial_cost
            if cost < least - 1e-9:
                length, least = copy_trips(current, used, trips), cost
    return length


@uncounted
def rebuild(chart: Chart, trips: Any, length: int, removed: Any, rng: Any) -> int:
    """One step of ruin and recreation, in place. `removed` is room to work in."""
    seed = random_stop(chart, trips, length, rng)
    if seed == NONE:
        return length
    if uniform(rng) < TURN_CHANCE:
        turn(chart, trips, length, seed, rng)
    count = _ruin(chart, trips, length, trips[seed], removed, rng)
    length = close_gaps(chart, trips, length)
    # Insertion is blind to batteries, so now and then the stops are pressed on one truck.
    truck, favoured = chart.first_start + below(rng, len(chart.nodes) - chart.first_start), NONE
    if chart.nodes[truck].battery_kwh < np.inf and uniform(rng) < FAVOUR_CHANCE:
        favoured = truck
    while count:
        pick = below(rng, count)
        stop, count = removed[pick], count - 1
        removed[pick] = removed[count]
        length, _ = insert(chart, trips, length, stop, -np.inf, below(rng, 2 * length), favoured)
    return length


@uncounted
def random_stop(chart: Chart, trips: Any, length: int, rng: Any) -> int:
    """The place of one, or NONE if the trips are all empty."""
    first = below(rng, length)
    for offset in range(length):
        if trips[(first + offset) % length] < chart.first_start:
            return (first + offset) % length
    return NONE


@uncounted
def turn(chart: Chart, trips: Any, length: int, place: int, rng: Any) -> None:
    """Reverse the trip through `place`, or its part between there and another stop."""
    if place == NONE:
        return
    start = place
    while trips[start] < chart.first_start:
        start -= 1
    end = trip_end(chart, trips, length, start)
    if uniform(rng) < 0.2:
        reverse(trips, start + 1, end - 1)
    else:
        other = start + 1 + below(rng, end - start - 1)
        reverse(trips, min(place, other), max(place, other))


@uncounted
def _ruin(chart: Chart, trips: Any, length: int, seed: int, removed: Any, rng: Any) -> int:
    """Take out strings around the stops nearest to `seed`, leaving NONE in their places."""
    count, truck = 0, chart.nodes[chart.first_start]
    for string in range(1 + below(rng, MOST_STRINGS)):
        nearest, least = NONE, np.inf
        for place in range(length):
            if 0 <= trips[place] < chart.first_start:
                kwh = leg_kwh(chart, truck, seed, trips[place], 0.0)
                kwh = abs(kwh + leg_kwh(chart, truck, trips[place], seed, 0.0))
                if kwh < least and (not string or uniform(rng) < 0.7):
                    nearest, least = place, kwh
        if nearest == NONE:
            break
        size = 1 + below(rng, min(LONGEST_STRING, 1 + length // 3))
        for _ in range(below(rng, size)):
            nearest -= 0 <= trips[nearest - 1] < chart.first_start
        for place in range(nearest, min(nearest + size, length)):
            if not 0 <= trips[place] < chart.first_start:
                break
            removed[count], trips[place], count = trips[place], NONE, count + 1
    return count
