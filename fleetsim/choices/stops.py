"""The stops that a routing truck may make next without stalling or running its battery flat."""

from typing import Any

import numpy as np

from fleetsim.choices.offer import WAIT, put, shortlist
from fleetsim.engine.commands import CHARGE, MOVE, SERVE
from fleetsim.engine.legs import leg_kwh
from fleetsim.engine.records import IDLE, NONE, OFF
from fleetsim.jit import uncounted
from fleetsim.simulation.legality import refusal

MOST_CHARGERS = 2


@uncounted
def list_stops(view: Any, margin: float, keys: Any, commands: Any) -> int:
    """The options of one idle truck; trucks on the road are asked before those at the depot.

    A stop is offered if a charger or the route's end stays in reach, by `margin` deviations of the energy.
    """
    for at_depot in range(2):
        for truck in view.idle[: view.clock.idle]:
            if (view.trucks[truck].site == view.rules.depot) == at_depot:
                count = _list_for(view, truck, margin, keys, commands)
                if count:
                    return count
    put(commands, 0, WAIT, NONE, NONE)
    return 1


@uncounted
def _list_for(view: Any, truck: int, margin: float, keys: Any, commands: Any) -> int:
    own, depot, clock = view.trucks[truck], view.rules.depot, view.clock
    may_wait = False
    for other in view.trucks:
        may_wait |= other.phase != IDLE and other.phase != OFF
    may_charge = own.charge_kwh < own.battery_kwh
    may_unload = own.site != depot and own.capacity_kg < np.inf and own.payload_kg > 0
    # Room is kept for the other kinds of option.
    cap = max(len(commands) - may_wait - may_unload - may_charge * min(len(view.chargers), MOST_CHARGERS), 1)
    count, unsafe, request = 0, NONE, clock.oldest
    for _ in range(clock.waiting):
        load = view.requests[request]
        if not refusal(view, SERVE, truck, request):
            if _safe(view, truck, load.origin, load.weight_kg, margin):
                kwh = leg_kwh(view, truck, own.site, load.origin, own.payload_kg)
                count = shortlist(commands, keys, 0, count, cap, kwh, SERVE, truck, request)
            elif unsafe == NONE:
                unsafe = request
        request = load.newer
    if count == 0 and unsafe != NONE:
        return _reach(view, truck, SERVE, unsafe, view.requests[unsafe].origin, margin, keys, commands)
    if count == 0:
        # It stays where it is while more requests may come; else it has only to go home.
        if own.site == depot or (clock.waiting == 0 and not clock.closed):
            return 0
        if not _safe(view, truck, depot, 0.0, margin):
            return _reach(view, truck, MOVE, depot, depot, margin, keys, commands)
        put(commands, 0, MOVE, truck, depot)
        return 1
    if may_unload and count < len(commands) and _safe(view, truck, depot, 0.0, margin):
        put(commands, count, MOVE, truck, depot)
        count += 1
    if may_wait and count < len(commands):
        put(commands, count, WAIT, truck, NONE)
        count += 1
    return _list_chargers(view, truck, margin, keys, commands, count) if may_charge else count


@uncounted
def _safe(view: Any, truck: int, site: int, added_kg: float, margin: float) -> bool:
    own = view.trucks[truck]
    if own.battery_kwh == np.inf:
        return True
    there = leg_kwh(view, truck, own.site, site, own.payload_kg)
    spread = margin * view.rules.energy_noise
    if there + spread * abs(there) > own.charge_kwh:
        return False
    nothing_left = view.clock.waiting == 0 and view.clock.closed
    if view.sites[site].plugs or (site == view.rules.depot and nothing_left):
        return True
    payload = 0.0 if site == view.rules.depot else own.payload_kg + added_kg
    none_to_come = view.clock.closed and view.clock.epoch >= view.rules.request_epochs
    home_next = none_to_come and view.clock.waiting == 1 and site != view.rules.depot
    needs_charger = len(view.chargers) and not home_next
    onward = np.inf if needs_charger else leg_kwh(view, truck, site, view.rules.depot, payload)
    for charger in view.chargers:
        onward = min(onward, leg_kwh(view, truck, site, charger, payload))
    left = min(own.charge_kwh - there, own.battery_kwh)
    return onward + spread * np.hypot(there, onward) <= left


@uncounted
def _list_chargers(view: Any, truck: int, margin: float, keys: Any, commands: Any, first: int) -> int:
    own, stop = view.trucks[truck], first
    cap = min(first + MOST_CHARGERS, len(commands))
    for charger in view.chargers:
        if _safe(view, truck, charger, 0.0, margin):
            kwh = leg_kwh(view, truck, own.site, charger, own.payload_kg)
            stop = shortlist(commands, keys, first, stop, cap, kwh, CHARGE, truck, charger)
    return stop


@uncounted
def _reach(
    view: Any, truck: int, kind: int, target: int, site: int, margin: float, keys: Any, commands: Any
) -> int:
    """When `site` cannot be reached safely: charge, then try chargers nearer to it, then go anyway."""
    own = view.trucks[truck]
    if own.charge_kwh < own.battery_kwh and len(view.chargers):
        if view.sites[own.site].plugs:
            put(commands, 0, CHARGE, truck, own.site)
            return 1
        count = _list_chargers(view, truck, margin, keys, commands, 0)
        return (
            count or _list_chargers(view, truck, 0.0, keys, commands, 0) or _go(commands, kind, truck, target)
        )
    least = leg_kwh(view, truck, own.site, site, own.payload_kg)
    for charger in view.chargers:
        kwh = leg_kwh(view, truck, charger, site, own.payload_kg)
        if kwh < least and _safe(view, truck, charger, 0.0, margin):
            least, kind, target = kwh, CHARGE, charger
    return _go(commands, kind, truck, target)


@uncounted
def _go(commands: Any, kind: int, truck: int, target: int) -> int:
    put(commands, 0, kind, truck, target)
    return 1
