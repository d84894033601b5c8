"""Routing: a truck collects goods from customers, and they are delivered when it reaches the depot."""

import math
from typing import Any

from fleetsim.engine import refusals
from fleetsim.engine.commands import MOVE
from fleetsim.engine.legs import begin_leg
from fleetsim.engine.plugs import reach_plug
from fleetsim.engine.records import COLLECT, LOADING, NONE, RETURN, UNLOADING
from fleetsim.engine.requests import deliver_all, pick_up
from fleetsim.engine.trucks import become_idle, begin_phase, call_decision, leave_idle
from fleetsim.jit import uncounted


@uncounted
def refusal(view: Any, kind: int, number: int, target: int) -> int:
    truck, rules = view.trucks[number], view.rules
    if _all_collected(view) and truck.site == rules.depot:
        return refusals.ROUTE_OVER
    if kind == MOVE and target != rules.depot:
        return refusals.NOT_THE_DEPOT
    # A lone truck with room for everything makes one tour, as in the thesis and in TSPLIB.
    one_tour = len(view.trucks) == 1 and truck.capacity_kg == math.inf and not rules.horizon
    if kind == MOVE and one_tour and view.clock.waiting:
        return refusals.REQUESTS_OPEN
    return refusals.LEGAL


@uncounted
def _all_collected(view: Any) -> bool:
    return view.clock.closed and not view.clock.waiting


@uncounted
def has_work(view: Any) -> bool:
    for place in range(view.clock.idle):
        if view.trucks[view.idle[place]].site != view.rules.depot:
            return True
    return not _all_collected(view)


@uncounted
def serve(state: Any, number: int) -> None:
    view = state.seen
    truck = view.trucks[number]
    begin_leg(state, number, COLLECT, view.requests[truck.request].origin)
    truck.free_at += view.rules.loading_minutes


@uncounted
def move(state: Any, number: int, depot: int) -> None:
    truck = state.seen.trucks[number]
    begin_leg(state, number, RETURN, depot)
    if truck.request != NONE:
        truck.free_at += state.seen.rules.unloading_minutes


@uncounted
def after_waiting(state: Any) -> None:
    """Trucks that get no command drive home once there is nothing to wait for."""
    view = state.seen
    if not view.clock.closed:
        call_decision(view, state.progress.end)
    elif not view.clock.waiting:
        for place in range(view.clock.idle - 1, -1, -1):
            number = view.idle[place]
            if view.trucks[number].site != view.rules.depot:
                leave_idle(view, number)
                move(state, number, view.rules.depot)


@uncounted
def next_phase(state: Any, number: int) -> None:
    view = state.seen
    truck, rules = view.trucks[number], view.rules
    if truck.phase == COLLECT:
        pick_up(view, number)
        view.clock.epoch += 1
        if rules.loading_minutes:
            begin_phase(state, number, LOADING, rules.loading_minutes)
            return
    if truck.site == rules.depot and truck.request != NONE:
        if rules.unloading_minutes and truck.phase != UNLOADING:
            begin_phase(state, number, UNLOADING, rules.unloading_minutes)
            return
        deliver_all(view, number)
    if truck.to_charge:
        reach_plug(state, number)
    else:
        become_idle(view, number)
