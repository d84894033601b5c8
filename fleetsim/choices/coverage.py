"""How well a fleet covers demand: the time in which each zone's soonest trucks could reach it.

The times are taken for a load that appears now and at two later moments. Arrays run over moments
and zones at once ("points"), so that their loops are long enough for vector instructions.
"""

from typing import Any

import numpy as np

from fleetsim.jit import uncounted, uncounted_inline

MOMENTS = (0.0, 0.35, 1.2)  # in typical loaded legs from now
RANKS = 4
COVER_WIDTH = len(MOMENTS) * RANKS
# For each zone the mapped encoding has the times of these moments and ranks, then the trucks that will
# be free there, each counting less the later it is, and nothing after these many legs.
MAPPED = ((0, 0), (1, 0), (1, 1), (2, 0), (2, 1))
FADES = (0.5, 2.0)
MAP_ROWS = len(MAPPED) + len(FADES)
OUT_OF_REACH = 3.0  # times are in typical loaded legs, and capped at this


@uncounted_inline
def _lower(a: Any, b: Any) -> Any:
    return a if a < b else b


@uncounted_inline
def _higher(a: Any, b: Any) -> Any:
    return a if a > b else b


@uncounted
def fill_times(times: Any, drive: Any, ready: float, trip_minutes: float) -> None:
    """One truck's time to every point, if it is free in `ready` minutes, `drive` minutes from the zones."""
    zones, factor = len(drive), np.float32(1 / trip_minutes)
    for moment in range(len(MOMENTS)):
        busy = np.float32(max(ready / trip_minutes - MOMENTS[moment], 0.0))
        part = times[moment * zones : (moment + 1) * zones]
        for zone in range(zones):
            part[zone] = _lower(busy + drive[zone] * factor, np.float32(OUT_OF_REACH))


@uncounted
def add_truck(soonest: Any, times: Any) -> None:
    """Sort a truck's times into `soonest` [ranks, points]."""
    for rank in range(len(soonest) - 1, 0, -1):
        row, above = soonest[rank], soonest[rank - 1]
        for point in range(len(times)):
            row[point] = _lower(row[point], _higher(above[point], times[point]))
    row = soonest[0]
    for point in range(len(times)):
        row[point] = _lower(row[point], times[point])


@uncounted
def without_truck(others: Any, soonest: Any, times: Any) -> None:
    """Fill `others` with the ranks that remain when a truck leaves `soonest`, which has one rank more."""
    for rank in range(RANKS):
        row, own, below = others[rank], soonest[rank], soonest[rank + 1]
        for point in range(len(times)):
            stays, follows = own[point], below[point]
            row[point] = stays if stays < times[point] else follows


@uncounted
def write_cover(out: Any, soonest: Any, demand: Any) -> None:
    """The demand-weighted time of each moment and rank."""
    zones = len(demand)
    for moment in range(len(MOMENTS)):
        first = second = third = fourth = np.float32(0.0)
        for zone in range(zones):
            point, weight = moment * zones + zone, demand[zone]
            first += weight * soonest[0, point]
            second += weight * soonest[1, point]
            third += weight * soonest[2, point]
            fourth += weight * soonest[3, point]
        at = moment * RANKS
        out[at], out[at + 1], out[at + 2], out[at + 3] = first, second, third, fourth


@uncounted
def write_map(out: Any, soonest: Any) -> None:
    """Each zone's own times at the MAPPED moments and ranks, if `out` has room for them."""
    zones = len(out) // MAP_ROWS
    for row, (moment, rank) in enumerate(MAPPED):
        part, times = out[row * zones : (row + 1) * zones], soonest[rank, moment * zones :]
        for zone in range(zones):
            part[zone] = times[zone]


@uncounted
def map_truck(out: Any, zone: int, ready_legs: float, count: float) -> None:
    zones = len(out) // MAP_ROWS
    for row in range(len(FADES) if zones else 0):
        out[(len(MAPPED) + row) * zones + zone] += count * max(1 - ready_legs / FADES[row], 0.0)


@uncounted
def cover_by_post(covers: Any, others: Any, inbound: Any, demand: Any) -> None:
    """One figure of cover, at the middle moment, for one more truck standing in each zone.

    `inbound[zone, post]` is the time from a post to a zone. Each rank counts half of the one before.
    """
    zones, half = len(demand), np.float32(0.5)
    covers[:] = 0.0
    for zone in range(zones):
        point, weight, times = zones + zone, demand[zone], inbound[zone]
        first, second, third = others[0, point], others[1, point], others[2, point]
        for post in range(len(covers)):
            time = times[post]
            later = _lower(_higher(time, first), second) + half * _lower(_higher(time, second), third)
            covers[post] += weight * (_lower(time, first) + half * later)
