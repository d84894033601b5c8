"""Dispatch by rollouts: where `rebalance` has a close call, race the options on the same sampled futures."""

import math
from typing import Any

import numpy as np
from pydantic import Field

from fleetsim.engine.chance import below
from fleetsim.engine.commands import CHARGE
from fleetsim.engine.records import NONE
from fleetsim.jit import compiled, uncounted
from fleetsim.scenario.model import Scenario
from fleetsim.scenario.settings import Settings
from fleetsim.simulation.kernel import Kernel, put
from fleetsim.simulation.sampling import new_sample

from ..rules.coverage import COVER
from ..rules.rebalance import MOST_MOVERS, WEIGHTS, Rebalance, answer, board_space, rebalance
from ..rules.zones import BLOCK
from .dispatch_rollout import rollout

POLLS = 32  # of the jittered rule, to find the options
MOST_OPTIONS = 4
HEAT = 8  # samples between two looks at who is still in the race
MOST_LOADS_AHEAD = 6  # expected in one rollout
WORK_A_SAMPLE = 22_000  # that a request earns, for each of `samples`
SAVINGS = 20  # requests' worth of work that may be saved up
OPTION = np.dtype([(name, "i8") for name in ("kind", "truck", "target", "votes", "racing")])
_RULE = WEIGHTS.itemsize // 8


class Lookahead(Settings):
    """Plays the close calls of `rebalance` out on sampled futures."""

    samples: int = Field(96, ge=HEAT, le=100_000)  # of one option at one decision, at most
    horizon_trips: float = Field(0.9, gt=0)
    jitter: float = Field(0.15, gt=0)

    def kernel(self, scenario: Scenario) -> Kernel:
        plain, jittered = Rebalance().kernel(scenario), Rebalance(jitter=self.jitter).kernel(scenario)
        constants = np.concatenate([plain.constants, jittered.constants, [self.samples, self.horizon_trips]])
        return Kernel(_lookahead, constants, plain.memory + 1)


@uncounted
def _lookahead(view: Any, constants: Any, memory: Any, commands: Any) -> int:
    count = rebalance(view, constants[:_RULE], memory, commands)
    zones = board_space(memory, len(view.trucks))[0][0].zones
    if view.clock.closed or not zones.busy or (count and commands[0, 0] == CHARGE):
        return count
    # Each request earns the same work, whatever the scenario's size. In debt, the rule decides alone.
    samples, earned = int(constants[-2]), WORK_A_SAMPLE * constants[-2]
    memory[-1] = max(memory[-1], (view.clock.released - SAVINGS) * earned)  # the work done so far
    savings = view.clock.released - memory[-1] / earned
    if savings < 0:
        return count
    # The tighter the budget, the closer a call must be and the shorter its race: that gains the most.
    work = _work_of_a_decision(view, zones)
    votes, most = POLLS / 2 + savings, (0.2 + 0.1 * savings) * earned / work
    minutes = min(constants[-1], MOST_LOADS_AHEAD / zones.busy) * zones.trip
    count, decisions = _reconsider(view, constants, memory, commands, count, samples, minutes, votes, most)
    memory[-1] += decisions * work
    return count


@uncounted
def _work_of_a_decision(view: Any, zones: Any) -> float:
    """Roughly in proportion to the time that the rule takes, yet a count, so that results repeat."""
    steps = min(view.clock.idle, MOST_MOVERS) * zones.count + 4 * len(view.trucks)
    return (100 + steps * math.ceil(zones.count / BLOCK)) * (3 if view.rules.electric else 1)


@compiled
def _reconsider(
    view: Any,
    constants: Any,
    memory: Any,
    commands: Any,
    count: int,
    samples: int,
    minutes: float,
    votes: float,
    most: float,
) -> tuple[int, int]:
    """Race if the rule's answer polls under `votes`, for about `most` of the rule's decisions.

    Returns the count of commands, and of those decisions.
    """
    options = np.zeros(POLLS + 1, OPTION)
    _vote(options, 0, commands, count)
    found = _poll(view, constants[_RULE : 2 * _RULE], memory, commands, options)
    place, decisions = 0, 0
    if found > 1 and options[0].votes < votes:
        costs, spare, rule = np.empty((found, samples)), np.empty(1, COVER), constants[:_RULE]
        sample = new_sample(view)
        place, decisions = _race(sample, view, minutes, options, costs, most, rule, memory, commands, spare)
    best = options[place]
    return 0 if best.kind == NONE else put(commands, 0, best.kind, best.truck, best.target), POLLS + decisions


@uncounted
def _vote(options: Any, found: int, commands: Any, count: int) -> int:
    """Count an answer by its first command. Returns how many different ones there are now."""
    kind, truck, target = (commands[0, 0], commands[0, 1], commands[0, 2]) if count else (NONE, NONE, NONE)
    for place in range(found + 1):
        option = options[place]
        if place == found:
            option.kind, option.truck, option.target = kind, truck, target
        if option.kind == kind and option.truck == truck and option.target == target:
            option.votes += 1
            return max(found, place + 1)
    return found


@uncounted
def _poll(view: Any, jittered: Any, memory: Any, commands: Any, options: Any) -> int:
    """Put the rule's commonest other answers behind its own in `options`, and return how many stand."""
    found = 1
    for _ in range(POLLS):
        found = _vote(options, found, commands, answer(view, jittered, memory, commands))
    for place in range(1, MOST_OPTIONS):
        commonest = place
        for other in range(place, found):
            if options[other].votes > options[commonest].votes:
                commonest = other
        if options[commonest].votes < 2:
            return place
        options[POLLS] = options[place]
        options[place] = options[commonest]
        options[commonest] = options[POLLS]
    return MOST_OPTIONS


@uncounted
def _race(
    sample: Any,
    view: Any,
    minutes: float,
    options: Any,
    costs: Any,
    most: float,
    rule: Any,
    memory: Any,
    commands: Any,
    spare: Any,
) -> tuple[int, int]:
    """The option with the least cost. Those clearly behind drop out, so that samples go to close calls."""
    first_seed, racing, leader, decisions = below(view.rng, 2**52), len(costs), 0, 0
    for place in range(racing):
        options[place].racing = True
    for done in range(HEAT, costs.shape[1] + 1, HEAT):
        for place in range(len(costs)):
            for draw in range(done - HEAT, done if options[place].racing else 0):
                costs[place, draw] = rollout(
                    sample, view, first_seed + draw, minutes, options[place], rule, memory, commands, spare[0]
                )
                decisions += sample.progress.decisions + 1
        leader = _leader(options, costs, done)
        for place in range(len(costs)):
            if options[place].racing and place != leader:
                behind, error = _difference(costs, place, leader, done)
                # The rule's own answer is the likeliest to be right, and a short race misses rare futures.
                if behind >= error * (1.0 if place else 1.5) * (1 + HEAT / done) and (place or done > HEAT):
                    options[place].racing = False
                    racing -= 1
        if racing == 1 or decisions > most:
            break
    return leader, decisions


@uncounted
def _leader(options: Any, costs: Any, done: int) -> int:
    """Against the first option still racing, which keeps the lead unless beaten by half an error."""
    holder = 0
    while not options[holder].racing:
        holder += 1
    leader, least = holder, 0.0
    for place in range(holder + 1, len(costs)):
        if options[place].racing:
            behind, error = _difference(costs, place, holder, done)
            if behind + 0.5 * error < least:
                leader, least = place, behind + 0.5 * error
    return leader


@uncounted
def _difference(costs: Any, place: int, other: int, done: int) -> tuple[float, float]:
    """The mean of the paired differences, and its standard error."""
    total = squares = 0.0
    for draw in range(done):
        difference = costs[place, draw] - costs[other, draw]
        total += difference
        squares += difference**2
    return total / done, math.sqrt(max(0.0, squares - total**2 / done) / (done - 1) / done)
