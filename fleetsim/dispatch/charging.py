"""When and where to charge in dispatch: a rule that any controller may follow."""

import math
from typing import Any

import numpy as np

from fleetsim.dispatch.battery import can_carry, easiest_charger, left_after
from fleetsim.engine.legs import leg_kwh, leg_minutes
from fleetsim.engine.plugs import filling_minutes, queue_minutes
from fleetsim.engine.records import CHARGING, EMPTY, IDLE, LOADING, NONE, QUEUED, RETURN
from fleetsim.jit import compiled, uncounted

LOW = 0.35  # of the battery: below this a truck goes to charge
TOP_UP = 0.8  # below this it plugs in where it stands, if a plug is free and no load waits
LOADS_CONSIDERED = 8


@compiled
def advice(view: Any) -> tuple[int, int]:
    """An idle truck and the charger to send it to, or NONE twice.

    Follow it whenever no load is served, and every load that some truck can carry is delivered.
    """
    if not view.rules.electric:
        return NONE, NONE
    for place in range(view.clock.idle):
        number = view.idle[place]
        site = _routine_charger(view, number)
        if site != NONE:
            return number, site
    request = view.clock.oldest
    for _ in range(min(view.clock.waiting, LOADS_CONSIDERED)):
        number, site = _first_step_towards(view, view.requests[request])
        if number != NONE:
            return number, site
        request = view.requests[request].newer
    return NONE, NONE


@uncounted
def _routine_charger(view: Any, number: int) -> int:
    truck = view.trucks[number]
    if truck.charge_kwh < LOW * truck.battery_kwh:
        best, soonest = easiest_charger(view, number, truck.site), math.inf
        for site in view.chargers:
            minutes = _minutes_until_full(view, number, truck.charge_kwh, truck.site, site)
            if minutes < soonest:
                best, soonest = site, minutes
        return best
    plugs = view.sites[truck.site].plugs
    if plugs and truck.charge_kwh < TOP_UP * truck.battery_kwh and not view.clock.waiting:
        station = view.stations[truck.site]
        if station.plugged + station.heading < plugs:
            return truck.site
    return NONE


@uncounted
def _minutes_until_full(view: Any, number: int, charge_kwh: float, origin: int, charger: int) -> float:
    left = left_after(view, number, charge_kwh, origin, charger, 0.0)
    if left < 0:
        return math.inf
    queue = queue_minutes(view, charger, filling_minutes(view, number, LOW * view.trucks[number].battery_kwh))
    return leg_minutes(view, number, origin, charger) + queue + filling_minutes(view, number, left)


@uncounted
def charge_when_free(view: Any, number: int) -> float:
    """What the truck's battery is expected to hold when it is next idle."""
    truck = view.trucks[number]
    if truck.charge_kwh == math.inf or truck.to_charge or truck.phase == QUEUED or truck.phase == CHARGING:
        return truck.battery_kwh
    kwh = 0.0
    if IDLE < truck.phase <= RETURN:
        kwh += leg_kwh(view, number, truck.site, truck.target, truck.payload_kg)
    if truck.phase == EMPTY or truck.phase == LOADING:
        load = view.requests[truck.request]
        kwh += leg_kwh(view, number, load.origin, load.destination, load.weight_kg)
    return min(truck.charge_kwh - kwh, truck.battery_kwh)


@compiled
def _first_step_towards(view: Any, load: Any) -> tuple[int, int]:
    """The truck that can fetch the load soonest, and its first charger, if it is idle and needs one."""
    soonest, chosen, first_charger = math.inf, NONE, NONE
    for number in range(len(view.trucks)):  # those that need no charger
        truck = view.trucks[number]
        minutes = max(0.0, truck.free_at - view.clock.now) + leg_minutes(
            view, number, truck.free_site, load.origin
        )
        if minutes < soonest and not truck.withdrawn:
            if can_carry(view, number, charge_when_free(view, number), truck.free_site, load):
                soonest = minutes
    for number in range(len(view.trucks)):
        truck = view.trucks[number]
        busy = max(0.0, truck.free_at - view.clock.now)
        if truck.withdrawn or busy + leg_minutes(view, number, truck.free_site, load.origin) >= soonest:
            continue
        minutes, charger = by_way_of_chargers(
            view, number, charge_when_free(view, number), truck.free_site, load
        )
        if busy + minutes < soonest:
            soonest, chosen, first_charger = busy + minutes, number, charger
    if chosen == NONE or view.trucks[chosen].phase != IDLE:
        return NONE, NONE
    return chosen, first_charger


@compiled
def by_way_of_chargers(view: Any, number: int, charge_kwh: float, site: int, load: Any) -> tuple[float, int]:
    """The least minutes to the load's origin, fit to carry it, and the first charger on the way."""
    chargers, full = view.chargers, view.trucks[number].battery_kwh
    best, best_first = math.inf, NONE
    if full == math.inf or load.weight_kg > view.trucks[number].capacity_kg:
        return best, best_first
    minutes, first = np.empty(len(chargers)), np.empty(len(chargers), np.int64)
    for place in range(len(chargers)):
        first[place] = chargers[place]
        no_gain = chargers[place] == site and charge_kwh >= full
        minutes[place] = (
            math.inf if no_gain else _minutes_until_full(view, number, charge_kwh, site, chargers[place])
        )
    while True:
        here, reached = NONE, best
        for place in range(len(chargers)):
            if 0 <= minutes[place] < reached:
                here, reached = place, minutes[place]
        if here == NONE:
            return best, best_first
        minutes[here] = -1.0  # settled
        total = reached + leg_minutes(view, number, chargers[here], load.origin)
        if total < best and can_carry(view, number, full, chargers[here], load):
            best, best_first = total, first[here]
        for place in range(len(chargers)):
            if minutes[place] > reached:
                onward = reached + _minutes_until_full(view, number, full, chargers[here], chargers[place])
                if onward < minutes[place]:
                    minutes[place], first[place] = onward, first[here]
