"""The compiled scheduler: `advance` to the next decision, then `submit` commands."""

import math
from typing import Any

from fleetsim.engine.requests import next_release, release
from fleetsim.jit import uncounted, uncounted_inline
from fleetsim.simulation.events import end_phase, finish, open_decision, submit
from fleetsim.simulation.start import restart

__all__ = ["advance", "restart", "submit"]


@uncounted
def advance(state: Any) -> bool:
    """Play events until a decision is open (True) or the run is over (False)."""
    progress, clock = state.progress, state.seen.clock
    while True:
        for place in range(progress.started):
            _push(state, state.started[place])
        progress.started = 0
        phase_ends = state.timers[0].time if progress.timers else math.inf
        released = next_release(state)
        soonest = min(phase_ends, released, clock.decide_at)
        if soonest == math.inf:
            finish(state)
            return False
        if phase_ends == soonest:
            end_phase(state, _pop(state))
        elif released == soonest:
            release(state)
        elif open_decision(state):
            return True


@uncounted_inline
def _precedes(time: float, truck: int, timer: Any) -> bool:
    return (time < timer.time) | ((time == timer.time) & (truck < timer.truck))


@uncounted_inline
def _push(state: Any, truck: int) -> None:
    timers, time, place = state.timers, state.seen.trucks[truck].until, state.progress.timers
    state.progress.timers += 1
    while place > 0 and _precedes(time, truck, timers[(place - 1) >> 1]):
        timers[place] = timers[(place - 1) >> 1]
        place = (place - 1) >> 1
    timers[place].time, timers[place].truck = time, truck


@uncounted_inline
def _pop(state: Any) -> int:
    timers = state.timers
    first = timers[0].truck
    state.progress.timers -= 1
    size = state.progress.timers
    time, truck, place, child = timers[size].time, timers[size].truck, 0, 1
    while child < size:
        sibling = timers[child + 1]  # at worst the last timer itself, which then stops the descent
        child += _precedes(sibling.time, sibling.truck, timers[child])
        if child == size or _precedes(time, truck, timers[child]):
            break
        timers[place] = timers[child]
        place, child = child, 2 * child + 1
    timers[place].time, timers[place].truck = time, truck
    return first
