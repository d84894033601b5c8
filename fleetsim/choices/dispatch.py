"""Dispatch options from the full action set: wait, give a load to an idle truck, or hop to a nearby zone.

An option's features describe the fleet just after it, in units that do not depend on the scenario's
size: times in typical loaded legs, and counts and sums per truck that such legs keep busy.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetsim.choices.costs import dispatch_surcharge
from fleetsim.choices.coverage import (
    COVER_WIDTH,
    MOMENTS,
    OUT_OF_REACH,
    RANKS,
    add_truck,
    cover_by_post,
    fill_times,
    map_truck,
    without_truck,
    write_cover,
    write_map,
)
from fleetsim.choices.offer import WAIT, copy_row, put, shortlist
from fleetsim.choices.zones import Zones, demand_now
from fleetsim.dispatch.charging import advice
from fleetsim.engine.commands import CHARGE, MOVE, SERVE
from fleetsim.engine.legs import leg_kwh, leg_minutes
from fleetsim.engine.records import IDLE, NONE, OFF
from fleetsim.jit import uncounted
from fleetsim.simulation.legality import refusal

# After the cover times. PLANNED: the minutes that this load and those left waiting would wait if
# each went to its soonest truck, plus the weighted energy of this option.
PLANNED, LEFT_WAITING, WORK, FREE, APPROACH, HOP, ONWARD, SERVES, MOVES, FEATURES = range(
    COVER_WIDTH, COVER_WIDTH + 10
)

MOST_PLANNED = 6
MOST_LOADS = 24  # waiting loads looked at, oldest first
MOST_MOVERS = 16  # idle trucks considered for a hop at one decision
# Once a load has waited this many typical loaded legs, no truck may move, nor wait if it can serve.
PATIENCE = 3.0


class DispatchMenu(NamedTuple):
    zones: Zones
    inbound: NDArray[np.float32]  # [zones, zones]: typical legs to the first from the second
    # The rest is room to work in.
    demand: NDArray[np.float32]  # [zones]
    site: NDArray[np.int64]  # [trucks]: where each is next free
    ready: NDArray[np.float64]  # [trucks]: in how many minutes
    times: NDArray[np.float32]  # [points]
    soonest: NDArray[np.float32]  # [RANKS + 1, points]
    others: NDArray[np.float32]  # [RANKS, points]
    covers: NDArray[np.float32]  # [zones]
    keys: NDArray[np.float64]  # [options]


def dispatch_menu(zones: Zones, trucks: int, options: int) -> DispatchMenu:
    count = len(zones.centres)
    points = count * len(MOMENTS)
    inbound = np.minimum(zones.minutes[zones.centres].T / zones.trip_minutes, OUT_OF_REACH)
    return DispatchMenu(
        zones, np.ascontiguousarray(inbound, np.float32), np.zeros(count, np.float32),
        np.zeros(trucks, np.int64), np.zeros(trucks), np.zeros(points, np.float32),
        np.zeros((RANKS + 1, points), np.float32), np.zeros((RANKS, points), np.float32),
        np.zeros(count, np.float32), np.zeros(options),
    )  # fmt: skip


@uncounted
def offer_dispatch(view: Any, menu: Any, state: Any, features: Any, commands: Any) -> int:
    """List the options, waiting first if it is allowed.

    The state is the features of waiting, but for those that tell of the first hop and assignment.
    """
    truck, site = advice(view)
    if truck != NONE:
        put(commands, 0, CHARGE, truck, site)
        return 1
    clock = view.clock
    put(commands, 0, WAIT, NONE, NONE)
    serves = _list_serves(view, menu.keys, commands, 1, 1 + max(len(commands) // 2, 1))
    demand_now(view, menu.zones, menu.demand)
    next_free = _next_free(view)
    patience = PATIENCE * menu.zones.trip_minutes
    overdue = clock.waiting > 0 and clock.now - view.requests[clock.oldest].released > patience
    # If it waits, the fleet is next asked when a truck comes free or a load appears.
    pause = min(next_free, menu.zones.trip_minutes / menu.zones.busy_trucks)
    _describe(view, menu, NONE, NONE, pause, features[0])
    copy_row(state, features[0, :FEATURES])
    count = serves
    if not (overdue or clock.closed):
        count = _list_moves(view, menu, commands, serves)
        for option in range(serves, count):
            copy_row(features[option], features[0])
            _describe_move(view, menu, commands[option], menu.keys[option], features[option])
    pause = view.rules.interval if view.rules.max_allocations == 1 else 0.0
    for option in range(1, serves):
        _describe(view, menu, commands[option, 1], commands[option, 2], pause, features[option])
    state[ONWARD] = menu.keys[serves] if count > serves else 0.0
    if serves > 1:
        state[APPROACH], state[SERVES] = features[1, APPROACH], features[1, SERVES]
    if serves > 1 and (overdue or next_free == np.inf):
        count -= 1
        put(commands, 0, commands[count, 0], commands[count, 1], commands[count, 2])
        copy_row(features[0], features[count])
    return count


@uncounted
def _next_free(view: Any) -> float:
    minutes = np.inf
    for truck in view.trucks:
        if truck.phase != IDLE and truck.phase != OFF:
            minutes = min(minutes, max(truck.free_at - view.clock.now, 0.0))
    return minutes


@uncounted
def _list_serves(view: Any, keys: Any, commands: Any, first: int, cap: int) -> int:
    """The pairs of idle truck and waiting load with the shortest approach, and the oldest load's nearest."""
    stop, request = first, view.clock.oldest
    for looked_at in range(view.clock.waiting):
        # Loads past the first few are looked at only while no truck can take any.
        if looked_at >= MOST_LOADS and stop > first:
            break
        origin = view.requests[request].origin
        for truck in view.idle[: view.clock.idle]:
            minutes = leg_minutes(view, truck, view.trucks[truck].site, origin)
            if (stop < cap or minutes < keys[cap - 1]) and not refusal(view, SERVE, truck, request):
                stop = shortlist(commands, keys, first, stop, cap, minutes, SERVE, truck, request)
        if looked_at == 0 and stop > first:
            keys[first] = -1.0
        request = view.requests[request].newer
    return stop


@uncounted
def _describe(view: Any, menu: Any, server: int, served: int, pause: float, out: Any) -> None:
    """The features of one assignment, or of none; the trucks left idle can start after `pause`."""
    site, ready, zones = menu.site, menu.ready, menu.zones
    for number, truck in enumerate(view.trucks):
        site[number] = truck.site if truck.phase == IDLE else truck.free_site
        ready[number] = 0.0 if truck.phase == IDLE else _on_clock(view, truck.free_at - view.clock.now)
        if truck.phase == OFF:
            site[number], ready[number] = truck.site, 2 * OUT_OF_REACH * zones.trip_minutes
    approach = planned = 0.0
    if server != NONE:
        approach = leg_minutes(view, server, site[server], view.requests[served].origin)
        planned = _commit(view, site, ready, server, served, approach)
        planned += dispatch_surcharge(view, SERVE, server, served)
    request = view.clock.oldest
    for _ in range(min(view.clock.waiting, MOST_PLANNED)):
        if request != served:
            best, soonest = 0, np.inf
            for number in range(len(site)):
                minutes = ready[number] or pause
                minutes += leg_minutes(view, number, site[number], view.requests[request].origin)
                if minutes < soonest:
                    best, soonest = number, minutes
            kwh = leg_kwh(view, best, site[best], view.requests[request].origin, 0.0)
            planned += view.rules.energy_weight * kwh + _commit(view, site, ready, best, request, soonest)
        request = view.requests[request].newer
    menu.soonest[:] = OUT_OF_REACH
    out[FEATURES:] = 0.0
    work = free = 0.0
    for number in range(len(site)):
        fill_times(menu.times, zones.minutes[site[number]], ready[number], zones.trip_minutes)
        add_truck(menu.soonest, menu.times)
        map_truck(out[FEATURES:], zones.zone_of[site[number]], ready[number] / zones.trip_minutes, 1.0)
        work, free = work + ready[number], free + (ready[number] == 0)
    write_cover(out, menu.soonest, menu.demand)
    write_map(out[FEATURES:], menu.soonest)
    each, each_minute = 1 / zones.busy_trucks, 1 / (zones.busy_trucks * zones.trip_minutes)
    out[PLANNED], out[WORK], out[APPROACH] = planned * each_minute, work * each_minute, approach * each_minute
    out[LEFT_WAITING] = np.log1p((view.clock.waiting - (server != NONE)) * each)
    out[FREE], out[SERVES] = free * each, (server != NONE) * each
    out[HOP] = out[ONWARD] = out[MOVES] = 0.0


@uncounted
def _on_clock(view: Any, minutes: float) -> float:
    """How long until the first decision at or after `minutes` from now."""
    interval = view.rules.interval
    return max(np.ceil(minutes / interval) * interval if interval else minutes, 1e-6)


@uncounted
def _commit(view: Any, site: Any, ready: Any, truck: int, request: int, wait: float) -> float:
    load, rules = view.requests[request], view.rules
    carrying = leg_minutes(view, truck, load.origin, load.destination)
    ready[truck] = _on_clock(view, wait + rules.loading_minutes + carrying + rules.unloading_minutes)
    site[truck] = load.destination
    return wait


@uncounted
def _leave(menu: Any, truck: int) -> None:
    fill_times(menu.times, menu.zones.minutes[menu.site[truck]], 0.0, menu.zones.trip_minutes)
    without_truck(menu.others, menu.soonest, menu.times)


@uncounted
def _list_moves(view: Any, menu: Any, commands: Any, first: int) -> int:
    """The hops that lead, per minute of driving, to the most cover. The fleet is as waiting leaves it."""
    zones, covers, stop, idle = menu.zones, menu.covers, first, view.clock.idle
    last_site = NONE
    for turn in range(min(idle, MOST_MOVERS)):
        # In a large fleet the idle trucks take turns.
        truck = view.idle[(turn + (idle > MOST_MOVERS) * MOST_MOVERS * view.clock.released) % idle]
        site = menu.site[truck]
        if menu.ready[truck] or site == last_site:
            continue
        last_site, zone = site, zones.zone_of[site]
        _leave(menu, truck)
        cover_by_post(covers, menu.others, menu.inbound, menu.demand)
        here = covers[zone]
        for goal in range(len(covers)):
            covers[goal] = (covers[goal] - here) / (menu.inbound[goal, zone] + np.float32(0.5))
        for hop in range(zones.hops.shape[1]):
            if zones.hops[zone, hop] < 0:
                break
            best = np.inf
            for goal in range(len(covers)):
                best = min(best, covers[goal] if zones.beyond[zone, hop, goal] else np.inf)
            target = zones.centres[zones.hops[zone, hop]]
            if leg_minutes(view, truck, site, target) > 0 and not refusal(view, MOVE, truck, target):
                stop = shortlist(commands, menu.keys, first, stop, len(commands), best, MOVE, truck, target)
    return stop


@uncounted
def _describe_move(view: Any, menu: Any, command: Any, onward: float, out: Any) -> None:
    """Change the features of waiting, which `out` holds, into those of a hop."""
    truck, target, zones = command[1], command[2], menu.zones
    minutes = _on_clock(view, leg_minutes(view, truck, menu.site[truck], target))
    _leave(menu, truck)
    fill_times(menu.times, zones.minutes[target], minutes, zones.trip_minutes)
    add_truck(menu.others, menu.times)
    write_cover(out, menu.others, menu.demand)
    write_map(out[FEATURES:], menu.others)
    map_truck(out[FEATURES:], zones.zone_of[menu.site[truck]], 0.0, -1.0)
    map_truck(out[FEATURES:], zones.zone_of[target], minutes / zones.trip_minutes, 1.0)
    each, each_minute = 1 / zones.busy_trucks, 1 / (zones.busy_trucks * zones.trip_minutes)
    out[PLANNED] += dispatch_surcharge(view, MOVE, truck, target) * each_minute
    out[HOP], out[ONWARD], out[MOVES] = minutes * each_minute, onward, each
