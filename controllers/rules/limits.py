"""What every dispatch rule does about batteries and payload limits."""

import math
from typing import Any

from fleetsim.dispatch.battery import can_carry
from fleetsim.dispatch.charging import advice, charge_when_free
from fleetsim.engine.commands import CHARGE
from fleetsim.engine.legs import leg_kwh, leg_minutes
from fleetsim.engine.records import NONE
from fleetsim.jit import uncounted, uncounted_inline
from fleetsim.simulation.kernel import put

LOADS_PASSED_OVER = 64  # that no idle truck can carry, at most: a long queue must not slow each decision


@uncounted_inline
def is_limited(truck: Any) -> bool:
    return min(truck.capacity_kg, truck.battery_kwh) < math.inf


@uncounted
def charge_or_wait(view: Any, commands: Any) -> int:
    if not view.rules.electric:
        return 0
    truck, site = advice(view)
    return 0 if truck == NONE else put(commands, 0, CHARGE, truck, site)


@uncounted_inline
def minutes_to_fetch(view: Any, number: int, load: Any) -> float:
    """Until the truck, busy or idle, could be at the load's origin; inf if it could not then carry it."""
    truck = view.trucks[number]
    if truck.withdrawn or (is_limited(truck) and not _fit(view, number, load)):
        return math.inf
    return max(0.0, truck.free_at - view.clock.now) + leg_minutes(view, number, truck.free_site, load.origin)


@uncounted
def _fit(view: Any, number: int, load: Any) -> bool:
    return can_carry(view, number, charge_when_free(view, number), view.trucks[number].free_site, load)


@uncounted_inline
def fetching_cost(view: Any, number: int, load: Any) -> float:
    """Minutes to fetch the load, and the minutes that the scenario deems the empty leg's energy worth."""
    cost = minutes_to_fetch(view, number, load)
    if view.rules.energy_weight:
        cost += view.rules.energy_weight * leg_kwh(
            view, number, view.trucks[number].free_site, load.origin, 0.0
        )
    return cost
