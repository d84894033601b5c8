"""A command's cost in one sampled future: `rebalance` plays on briefly, and coverage values the rest."""

import math
from typing import Any

from fleetsim.engine.legs import leg_minutes
from fleetsim.engine.records import NONE
from fleetsim.jit import uncounted
from fleetsim.simulation.kernel import put
from fleetsim.simulation.sampling import resample
from fleetsim.simulation.scheduler import advance, submit

from ..rules.coverage import rank_trucks, station_all, whole_gap
from ..rules.rebalance import answer, board_space

# How many loads, for each busy truck, feel each cover after the rollout. Fitted to long rollouts.
LINGERING = 0.42


@uncounted
def rollout(
    sample: Any,
    view: Any,
    seed: int,
    minutes: float,
    first: Any,
    rule: Any,
    memory: Any,
    commands: Any,
    exact: Any,
) -> float:
    """Load-minutes, but for a constant. `first` has the kind NONE to wait; `exact` is a spare COVER."""
    resample(sample, view, seed, minutes)
    played = sample.seen
    boards, posts = board_space(memory, len(view.trucks))
    board, zones = boards[0], boards[0].zones
    submit(
        sample, commands, 0 if first.kind == NONE else put(commands, 0, first.kind, first.truck, first.target)
    )
    seen, luck = view.clock.released, 0.0
    while advance(sample):
        if played.clock.released > seen:
            luck += _bad_luck(played, zones, posts, exact, seen)
            seen = played.clock.released
        submit(sample, commands, answer(played, rule, memory, commands))
    station_all(played, zones, posts, view.clock.now + minutes)
    rank_trucks(zones, board.lasting, posts)
    rank_trucks(zones, board.prompt, posts)
    later = whole_gap(zones, board.lasting, len(posts)) + whole_gap(zones, board.prompt, len(posts))
    cost = played.clock.open_minutes - view.clock.open_minutes - luck + LINGERING * zones.busy * later
    return cost + view.rules.energy_weight * (played.clock.energy_kwh - view.clock.energy_kwh)


@uncounted
def _bad_luck(view: Any, zones: Any, posts: Any, exact: Any, first_new: int) -> float:
    """How much farther from a truck the new loads fell than loads do on average.

    Its mean is zero, and taking it out of the cost is worth four times the samples.
    """
    exact.linear, exact.curve = 1.0, 0.0
    station_all(view, zones, posts, view.clock.now)
    rank_trucks(zones, exact, posts)
    expected = luck = 0.0
    for zone in range(zones.count):
        expected += zones.share[zone] * exact.soonest[0, zone]
    for request in range(first_new, view.clock.released):
        origin, soonest = view.requests[request].origin, math.inf
        for number in range(len(posts)):
            soonest = min(soonest, posts[number].busy + leg_minutes(view, number, posts[number].site, origin))
        luck += soonest - expected
    return luck
