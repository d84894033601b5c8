"""A truck's phases, the list of idle trucks, and the clock of decisions."""

import math
from typing import Any

from fleetsim.engine.records import IDLE, OFF
from fleetsim.jit import uncounted, uncounted_inline


@uncounted_inline
def set_time(state: Any, time: float) -> None:
    clock = state.seen.clock
    clock.open_minutes += (clock.released - clock.delivered) * (time - clock.now)
    clock.now = time
    clock.closed = time >= state.progress.end


@uncounted_inline
def call_decision(view: Any, time: float) -> None:
    """Have the controller asked at `time`, or at the first tick of the scenario's clock after it."""
    interval = view.rules.interval
    if interval:
        time = max(time, math.ceil(time / interval) * interval)
    view.clock.decide_at = min(view.clock.decide_at, time)


@uncounted_inline
def begin_phase(state: Any, number: int, phase: int, minutes: float) -> None:
    """Every timed phase ends by an event, also one of no length, so both schedulers keep one order."""
    truck, now = state.seen.trucks[number], state.seen.clock.now
    truck.phase, truck.since, truck.until = phase, now, now + minutes
    state.started[state.progress.started] = number
    state.progress.started += 1


@uncounted_inline
def become_idle(view: Any, number: int) -> None:
    truck, clock, idle = view.trucks[number], view.clock, view.idle
    truck.since = truck.free_at = clock.now
    truck.until, truck.free_site = math.inf, truck.site
    if truck.withdrawn:
        truck.phase = OFF
        return
    truck.phase = IDLE
    place = clock.idle
    while place > 0 and idle[place - 1] > number:
        idle[place] = idle[place - 1]
        place -= 1
    idle[place] = number
    clock.idle += 1
    call_decision(view, clock.now)


@uncounted_inline
def leave_idle(view: Any, number: int) -> None:
    idle = view.idle
    view.clock.idle -= 1
    place = view.clock.idle
    moved = idle[place]
    while moved != number:
        place -= 1
        moved, idle[place] = idle[place], moved


@uncounted
def set_withdrawn(state: Any, number: int, withdrawn: bool, time: float) -> None:
    """Take a truck out of service once its command is done, or bring it back."""
    set_time(state, time)
    view = state.seen
    truck = view.trucks[number]
    truck.withdrawn = withdrawn
    if truck.phase == IDLE:
        leave_idle(view, number)
    if truck.phase == IDLE or truck.phase == OFF:
        become_idle(view, number)
    call_decision(view, time)
