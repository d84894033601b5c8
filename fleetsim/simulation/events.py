"""What both schedulers call: a phase ends, a decision opens, commands are applied, the run ends.

At one instant the order is total: phases end by truck number, then requests are released, and only
then is the controller asked.
"""

import math
from typing import Any

from fleetsim.dispatch import rules as dispatch
from fleetsim.engine.commands import MOVE, SERVE
from fleetsim.engine.legs import end_leg
from fleetsim.engine.plugs import head_for_plug, unplug
from fleetsim.engine.records import CHARGING, RETURN
from fleetsim.engine.refusals import IllegalCommand, Stalled
from fleetsim.engine.requests import claim
from fleetsim.engine.trucks import leave_idle, set_time
from fleetsim.jit import compiled, uncounted, uncounted_inline
from fleetsim.routing import rules as routing
from fleetsim.simulation.legality import refusal

PATIENCE = 2000  # decisions for each truck, with nothing served or released, before a run is given up


@uncounted
def end_phase(state: Any, number: int) -> None:
    truck = state.seen.trucks[number]
    set_time(state, truck.until)
    if truck.phase <= RETURN:
        end_leg(state, number)
    if truck.phase == CHARGING:
        unplug(state, number)
    elif state.seen.rules.routing:
        routing.next_phase(state, number)
    else:
        dispatch.next_phase(state, number)


@uncounted_inline
def open_decision(state: Any) -> bool:
    """Move to the decision that was called for. False, and it is dropped, if nothing could be decided."""
    view, progress = state.seen, state.progress
    clock = view.clock
    set_time(state, clock.decide_at)
    if clock.now != progress.decided:
        progress.decided = clock.now
        clock.allowance = view.rules.max_allocations
        if not (clock.waiting or clock.closed):  # time passes and nobody waits, so this is no stall
            progress.fruitless = 0
    if (
        clock.idle
        and clock.allowance
        and (routing.has_work(view) if view.rules.routing else dispatch.has_work(view))
    ):
        return True
    _close_decision(view)
    return False


@uncounted_inline
def _close_decision(view: Any) -> None:
    clock, interval = view.clock, view.rules.interval
    commanded = interval > 0 and clock.allowance < view.rules.max_allocations
    clock.decide_at = (math.floor(clock.now / interval + 0.5) + 1) * interval if commanded else math.inf


@uncounted
def submit(state: Any, commands: Any, count: int) -> None:
    """Answer the open decision with the first `count` commands; those past the allowance are dropped.

    After commands the decision stays called for, so the controller is asked again. None means wait.
    """
    view, progress = state.seen, state.progress
    progress.decisions += 1
    progress.fruitless += 1
    for row in range(min(count, view.clock.allowance)):
        _apply(state, commands[row, 0], commands[row, 1], commands[row, 2])
    if progress.fruitless > PATIENCE * len(view.trucks):
        _raise_stalled(view, count > 0)
    if count == 0:
        _close_decision(view)
        if view.rules.routing:
            routing.after_waiting(state)


@uncounted_inline
def _apply(state: Any, kind: int, number: int, target: int) -> None:
    view = state.seen
    reason = refusal(view, kind, number, target)
    if reason:
        _raise_illegal(reason, kind, number, target, view.clock.now)
    leave_idle(view, number)
    view.clock.allowance -= view.rules.interval > 0
    if kind == SERVE:
        state.progress.fruitless = 0
        claim(view, number, target)
        if view.rules.routing:
            routing.serve(state, number)
        else:
            dispatch.serve(state, number)
    elif kind != MOVE:
        head_for_plug(state, number, target)
    elif view.rules.routing:
        routing.move(state, number, target)
    else:
        dispatch.move(state, number, target)


@uncounted
def finish(state: Any) -> None:
    """Nothing more will happen, so every request must have been delivered."""
    if state.progress.logging and state.seen.clock.delivered < state.seen.clock.released:
        _raise_stalled(state.seen, False)


@compiled
def _raise_illegal(reason: int, kind: int, truck: int, target: int, now: float) -> None:
    raise IllegalCommand(reason, kind, truck, target, now)


@compiled
def _raise_stalled(view: Any, circling: Any) -> None:
    raise Stalled(view.clock.released - view.clock.delivered, view.clock.now, circling)
