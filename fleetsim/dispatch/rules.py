"""Dispatch: a truck drives empty to a load's origin, loaded to its destination, and stays there."""

from typing import Any

from fleetsim.dispatch.battery import can_carry, charger_in_reach, easiest_charger, left_after
from fleetsim.engine import refusals
from fleetsim.engine.commands import MOVE, SERVE
from fleetsim.engine.legs import begin_leg, leg_minutes
from fleetsim.engine.plugs import reach_plug
from fleetsim.engine.records import EMPTY, LOADED, LOADING, REPOSITION, TO_CHARGER, UNLOADING
from fleetsim.engine.requests import deliver_all, pick_up
from fleetsim.engine.trucks import become_idle, begin_phase
from fleetsim.jit import uncounted, uncounted_inline


@uncounted
def refusal(view: Any, kind: int, number: int, target: int) -> int:
    truck = view.trucks[number]
    if not view.rules.electric:
        return refusals.LEGAL
    if kind == SERVE:
        safe = can_carry(view, number, truck.charge_kwh, truck.site, view.requests[target])
    else:
        left = left_after(view, number, truck.charge_kwh, truck.site, target, 0.0)
        if kind == MOVE:
            safe = charger_in_reach(view, number, left, target)
        else:  # after a freak draw, the truck may still try for the easiest charger
            safe = left >= 0 or target == easiest_charger(view, number, truck.site)
    return refusals.LEGAL if safe else refusals.OUT_OF_RANGE


@uncounted_inline
def has_work(view: Any) -> bool:
    return view.clock.waiting > 0 or not view.clock.closed


@uncounted_inline
def serve(state: Any, number: int) -> None:
    view = state.seen
    truck = view.trucks[number]
    load = view.requests[truck.request]
    begin_leg(state, number, EMPTY, load.origin)
    truck.free_site = load.destination
    truck.free_at += view.rules.loading_minutes
    truck.free_at += leg_minutes(view, number, load.origin, load.destination)
    truck.free_at += view.rules.unloading_minutes


@uncounted
def move(state: Any, number: int, site: int) -> None:
    begin_leg(state, number, REPOSITION, site)


@uncounted_inline
def next_phase(state: Any, number: int) -> None:
    view = state.seen
    truck, rules = view.trucks[number], view.rules
    ended = truck.phase
    if ended == EMPTY:
        pick_up(view, number)
    if ended == EMPTY and rules.loading_minutes:
        begin_phase(state, number, LOADING, rules.loading_minutes)
    elif ended in (EMPTY, LOADING):
        begin_leg(state, number, LOADED, truck.free_site)
        truck.free_at += rules.unloading_minutes
    elif ended == LOADED and rules.unloading_minutes:
        begin_phase(state, number, UNLOADING, rules.unloading_minutes)
    elif ended == TO_CHARGER:
        reach_plug(state, number)
    else:
        deliver_all(view, number)
        become_idle(view, number)
