"""The life of a request: drawn, released, claimed by a truck, delivered."""

import math
from typing import Any

from fleetsim.engine.records import NONE
from fleetsim.engine.state import doubled
from fleetsim.engine.trucks import call_decision, set_time
from fleetsim.jit import compiled, uncounted_inline


@uncounted_inline
def plan_request(state: Any, released: float, origin: int, destination: int, weight_kg: float) -> None:
    """Add to the drawn future."""
    if state.progress.planned == len(state.future):
        _grow_future(state)
    order = state.future[state.progress.planned]
    order.released, order.origin, order.destination = released, origin, destination
    order.weight_kg, order.due = weight_kg, math.inf
    state.progress.planned += 1


@compiled
def _grow_future(state: Any) -> None:
    state.future = doubled(state.future)


@uncounted_inline
def next_release(state: Any) -> float:
    if state.progress.next == state.progress.planned:
        return math.inf
    released, view = state.future[state.progress.next].released, state.seen
    if view.rules.request_epochs:
        return view.clock.now if released <= view.clock.epoch else math.inf
    return released


@uncounted_inline
def release(state: Any) -> None:
    """The next request of the drawn future starts to wait."""
    set_time(state, next_release(state))
    view, order = state.seen, state.future[state.progress.next]
    clock, number = view.clock, view.clock.released
    request = view.requests[number]
    request.origin, request.destination, request.weight_kg = order.origin, order.destination, order.weight_kg
    request.released = clock.now
    request.due = order.due if order.due < math.inf else clock.now + view.rules.due_minutes
    request.picked_up = request.delivered = math.nan
    request.truck, request.older, request.newer = NONE, clock.newest, NONE
    if clock.newest == NONE:
        clock.oldest = number
    else:
        view.requests[clock.newest].newer = number
    clock.newest = number
    clock.released += 1
    clock.waiting += 1
    clock.observed += state.progress.real
    state.progress.next += 1
    state.progress.fruitless = 0
    if view.rules.routing:
        view.requested[order.origin] = True
    call_decision(view, clock.now)


@uncounted_inline
def claim(view: Any, truck: int, number: int) -> None:
    """Take a request out of the waiting chain, and chain it to those that the truck has already."""
    request, clock = view.requests[number], view.clock
    if request.older == NONE:
        clock.oldest = request.newer
    else:
        view.requests[request.older].newer = request.newer
    if request.newer == NONE:
        clock.newest = request.older
    else:
        view.requests[request.newer].older = request.older
    clock.waiting -= 1
    request.truck, request.older, request.newer = truck, view.trucks[truck].request, NONE
    view.trucks[truck].request = number


@uncounted_inline
def pick_up(view: Any, number: int) -> None:
    truck = view.trucks[number]
    request = view.requests[truck.request]
    request.picked_up = view.clock.now
    truck.payload_kg += request.weight_kg


@uncounted_inline
def deliver_all(view: Any, number: int) -> None:
    truck = view.trucks[number]
    while truck.request != NONE:
        request = view.requests[truck.request]
        request.delivered = view.clock.now
        view.clock.delivered += 1
        truck.request = request.older
    truck.payload_kg = 0.0
