"""Where loads are expected: a few sites that stand for all, weighted by the model or by the log so far."""

import math
from typing import Any

import numpy as np

from fleetsim.engine.chance import mix
from fleetsim.engine.legs import arc
from fleetsim.jit import uncounted, uncounted_inline, vectorised
from fleetsim.scenario.records import ANY_OTHER_CITY, HOURS_A_WEEK
from fleetsim.simulation.sampling import DAY

BLOCK = 16  # zones are padded to whole blocks, so that loops over them become vector instructions
MOST_ZONES = 14 * BLOCK
REMEMBERED = 4096  # loads of a log, or flows of a model, from which zones are chosen
_HOUR_WEIGHTS = np.array([1.0, 1.0, 0.5] + [0.05] * 20 + [0.5])  # of this hour of the day, the next, ...

ZONES = np.dtype(
    [
        ("count", "i8"),
        ("version", "i8"),  # changes with the zones
        ("observed", "i8"),  # loads of the log counted so far
        ("chosen_at", "i8"),  # and when the zones were last chosen
        ("hour", "i8"),  # for which `share` holds
        ("steady", "i8"),  # every hour is the same
        ("total", "f8"),  # of `by_hour`
        ("trips", "f8"),  # the same, each load weighted by the minutes of its trip
        ("trip", "f8"),  # the mean minutes of a trip
        ("days", "f8"),  # when counting began
        ("busy", "f8"),  # trucks that loaded driving alone keeps busy in this hour
        ("site", "i8", MOST_ZONES),
        ("share", "f4", MOST_ZONES),  # of this hour's loads
        ("crowd", "f4", MOST_ZONES),  # demand within half a trip of the zone, 1 for the average load
        ("by_hour", "f4", (24, MOST_ZONES)),
        ("between", "f4", (MOST_ZONES, MOST_ZONES)),  # minutes
    ],
    align=True,
)


@uncounted_inline
def update(view: Any, zones: Any) -> bool:
    """Bring the zones, which start as zeros, up to this moment. True if their weights have changed."""
    version, hour = zones.version, int((view.rules.week_minute + view.clock.now) / 60)
    if not len(view.hours):
        if view.clock.observed > zones.observed:
            _count_log(view, zones)
    elif not version:
        _choose(view, zones, 0, len(view.flows))
        _count_model(view, zones)
    if zones.version == version and (zones.steady or hour == zones.hour) or not zones.trips:
        return False
    zones.hour = hour
    _weigh(view, zones, hour)
    return True


@uncounted
def _count_log(view: Any, zones: Any) -> None:
    """The zones are chosen afresh ever less often, so that the work stays linear in the log."""
    observed = view.clock.observed
    if observed >= min(1.25 * zones.chosen_at, zones.chosen_at + 4 * REMEMBERED):
        zones.observed, zones.chosen_at = max(0, observed - 2 * REMEMBERED), observed
        zones.days = view.history[zones.observed].released / DAY
        _choose(view, zones, zones.observed, observed)
    for row in range(zones.observed, observed):
        load = view.history[row]
        hour = int((view.rules.week_minute + load.released) // 60) % 24
        _count(view, zones, hour, load.origin, arc(view, load.origin, load.destination)[1], 1.0)
    zones.observed = observed


@uncounted
def _choose(view: Any, zones: Any, first: int, stop: int) -> None:
    """Every city of a small model; else origins drawn from these rows, so busy areas get more zones."""
    modelled = len(view.hours) > 0
    zones.count, zones.total, zones.trips = 0, 0.0, 0.0
    if modelled and len(view.cities) <= 64:
        for site in view.cities:
            _add(zones, site)
    else:
        wanted = min(MOST_ZONES, BLOCK * (4 + len(view.trucks) // 8))
        for draw in range(REMEMBERED):
            row = first + int(mix(stop, draw) % np.uint64(stop - first))
            _add(zones, view.flows[row].origin if modelled else view.history[row].origin)
            if zones.count == wanted:
                break
    zones.version += 1
    for zone in range(MOST_ZONES):
        zones.share[zone] = 0.0
        for hour in range(24):
            zones.by_hour[hour, zone] = 0.0
    for zone in range(zones.count):
        fill_minutes(view, zones, zones.site[zone], zones.between[zone])


@uncounted
def _add(zones: Any, site: int) -> None:
    for zone in range(zones.count):
        if zones.site[zone] == site:
            return
    zones.site[zones.count] = site
    zones.count += 1


@uncounted
def fill_minutes(view: Any, zones: Any, site: int, minutes: Any) -> None:
    """From this site to each zone."""
    for zone in range(zones.count):
        minutes[zone] = arc(view, site, zones.site[zone])[1]


@uncounted
def _count(view: Any, zones: Any, hour: int, origin: int, trip_minutes: float, loads: float) -> None:
    closest, least = 0, math.inf
    for zone in range(zones.count):
        minutes = arc(view, zones.site[zone], origin)[1]
        if minutes < least:
            closest, least = zone, minutes
    zones.by_hour[hour, closest] += loads
    zones.total += loads
    zones.trips += loads * (trip_minutes + view.rules.loading_minutes + view.rules.unloading_minutes)


@uncounted
def _count_model(view: Any, zones: Any) -> None:
    """Count each hour of the day by the flows of its busiest weekday."""
    first, zones.steady = view.hours[0], True
    for hour in range(HOURS_A_WEEK):
        other = view.hours[hour]
        zones.steady &= other.loads_per_minute == first.loads_per_minute and other.first == first.first
    for hour in range(1 if zones.steady else 24):
        busiest = view.hours[hour]
        for later in range(hour, HOURS_A_WEEK, 24):
            if view.hours[later].loads_per_minute > busiest.loads_per_minute:
                busiest = view.hours[later]
        counted, step = 0.0, 1 + (busiest.stop - busiest.first) // REMEMBERED
        for row in range(busiest.first, busiest.stop, step):
            flow = view.flows[row]
            loads = (flow.cumulative_share - counted) * busiest.loads_per_minute
            counted = flow.cumulative_share
            _count(view, zones, hour, flow.origin, _trip_minutes(view, flow), loads)


@uncounted
def _trip_minutes(view: Any, flow: Any) -> float:
    if flow.destination != ANY_OTHER_CITY:
        return arc(view, flow.origin, flow.destination)[1]
    minutes, count = 0.0, 0
    for place in range(0, len(view.cities), 1 + len(view.cities) // 32):
        minutes += arc(view, flow.origin, view.cities[place])[1]
        count += view.cities[place] != flow.origin
    return minutes / max(count, 1)


@uncounted
def _weigh(view: Any, zones: Any, hour: int) -> None:
    """Loads of this hour of the day and the next count most, and all others a little."""
    total = 0.0
    for zone in range(zones.count):
        weight = 0.0
        for later in range(24):
            weight += zones.by_hour[(hour + later) % 24, zone] * _HOUR_WEIGHTS[later]
        zones.share[zone] = weight
        total += weight
    for zone in range(zones.count):
        zones.share[zone] /= total
    if len(view.hours):
        rate = view.hours[hour % HOURS_A_WEEK].loads_per_minute / 2
        rate += view.hours[(hour + 1) % HOURS_A_WEEK].loads_per_minute / 2
    elif view.clock.now / DAY - zones.days < 1:
        rate = zones.total / max(60.0, view.clock.now - zones.days * DAY)
    else:
        rate = total / _HOUR_WEIGHTS.sum() / 60 / (view.clock.now / DAY - zones.days)
    zones.trip = zones.trips / zones.total
    zones.busy = rate * zones.trip
    _measure_crowds(zones)


@vectorised
def _measure_crowds(zones: Any) -> None:
    mean, falloff = 0.0, np.float32(2 / zones.trip)
    for zone in range(zones.count):
        near = np.float32(0)
        for other in range(zones.count):
            near += zones.share[other] * max(
                np.float32(0), np.float32(1) - falloff * zones.between[zone, other]
            )
        zones.crowd[zone] = near
        mean += near * zones.share[zone]
    for zone in range(zones.count):
        zones.crowd[zone] /= mean
