"""Costs that add up to the objective, less a part that no decision can change.

In dispatch a load's whole wait is charged by the time that it is assigned, and the driving that it
needs on truck 0 is left out: both cut the noise that a learner has to see through.
"""

from typing import Any

from fleetsim.engine.commands import SERVE
from fleetsim.engine.legs import leg_kwh, leg_minutes
from fleetsim.engine.records import NONE
from fleetsim.jit import uncounted


@uncounted
def running_cost(view: Any) -> float:
    """What has accrued since the start: kWh with penalties, or the minutes that loads lay unassigned."""
    clock = view.clock
    if view.rules.routing:
        return clock.energy_kwh + clock.penalty_kwh
    minutes = clock.open_minutes
    for truck in view.trucks:
        if truck.request != NONE:
            minutes += truck.free_at - clock.now
    return minutes


@uncounted
def command_cost(view: Any, kind: int, truck: int, target: int) -> float:
    """What a command, about to be given, adds to the change in the running cost."""
    if view.rules.routing:
        return 0.0
    cost = dispatch_surcharge(view, kind, truck, target)
    if kind == SERVE:
        load, rules = view.requests[target], view.rules
        carrying = leg_minutes(view, truck, load.origin, load.destination)
        cost -= rules.loading_minutes + carrying + rules.unloading_minutes
    return cost


@uncounted
def dispatch_surcharge(view: Any, kind: int, truck: int, target: int) -> float:
    """A command's cost besides waiting: weighted empty energy, and how this truck differs from truck 0."""
    weight, site = view.rules.energy_weight, view.trucks[truck].site
    if kind != SERVE:
        return weight * leg_kwh(view, truck, site, target, 0.0)
    load = view.requests[target]
    origin, destination = load.origin, load.destination
    kwh = leg_kwh(view, truck, site, origin, 0.0) + leg_kwh(view, truck, origin, destination, load.weight_kg)
    kwh -= leg_kwh(view, 0, origin, destination, load.weight_kg)
    slower = leg_minutes(view, truck, origin, destination) - leg_minutes(view, 0, origin, destination)
    return weight * kwh + slower
