"""Optimal assignment that counts what a truck's leaving uncovers, and moves idle trucks toward demand.

Coverage is judged twice. The *lasting* cover makes light of the minutes for which a truck is still busy,
and so looks past the next few loads. The *prompt* cover counts most of them, and so keeps hops short.
"""

import math
from typing import Any

import numpy as np
from pydantic import Field

from fleetsim.dispatch.battery import left_after
from fleetsim.dispatch.charging import LOW
from fleetsim.engine.chance import uniform
from fleetsim.engine.commands import MOVE
from fleetsim.engine.legs import leg_kwh, leg_minutes
from fleetsim.engine.records import NONE
from fleetsim.jit import uncounted, uncounted_inline
from fleetsim.scenario.model import Scenario
from fleetsim.scenario.settings import Settings
from fleetsim.simulation.kernel import Kernel, put
from fleetsim.simulation.legality import refusal

from .assignment import BARRED, assign, assignment_size, assignment_space, price_pairs, serve_assigned
from .coverage import COVER, DEPTH, POST, gap, leave_out, rank_trucks, station, station_all, weigh_ranks
from .limits import charge_or_wait, minutes_to_fetch
from .zones import MOST_ZONES, ZONES, fill_minutes, update

MOST_MOVERS = 16  # idle trucks weighed for a move at one decision; a larger fleet takes turns


class Rebalance(Settings):
    """Optimal assignment, and idle trucks move toward expected demand."""

    # These were tuned together, by CMA-ES; docs/dispatch.md says what each does.
    trip_weight: float = Field(0.4, ge=0)
    age_weight: float = Field(0.01, ge=0)
    cover_weight: float = Field(0.48, ge=0)
    patience: float = Field(0.11, ge=0, lt=1)
    lasting_taken: float = Field(0.62, gt=0, lt=1)
    lasting_busy: float = -0.06
    lasting_curve: float = Field(0.23, ge=0)
    lasting_crowding: float = 0.38
    prompt_taken: float = Field(0.15, gt=0, lt=1)
    prompt_busy: float = 0.46
    prompt_curve: float = Field(0.18, ge=0)
    prompt_crowding: float = 0.08
    prompt_weight: float = Field(0.82, ge=0)
    taken_per_load: float = 0.55
    haste: float = Field(0.5, ge=0)
    least_gain: float = Field(0.02, gt=0)
    hop_length: float = Field(0.69, ge=0)
    hop_gain: float = 0.21
    hop_prompt: float = 2.1
    energy_worth: float = Field(8.0, gt=0)
    jitter: float = Field(0, ge=0)

    def kernel(self, scenario: Scenario) -> Kernel:
        trucks = len(scenario.vehicles)
        size = _BOARD_CELLS + trucks * _POST_CELLS + assignment_size(trucks)
        return Kernel(rebalance, np.array([getattr(self, name) for name in Rebalance.model_fields]), size)


WEIGHTS = np.dtype([(name, "f8") for name in Rebalance.model_fields])
BOARD = np.dtype(
    [
        ("zones", ZONES),
        ("lasting", COVER),
        ("prompt", COVER),
        ("minutes", "f4", MOST_ZONES),  # from a load's destination
    ],
    align=True,
)
_BOARD_CELLS, _POST_CELLS = BOARD.itemsize // 8, POST.itemsize // 8


@uncounted_inline
def board_space(memory: Any, trucks: int) -> tuple[Any, Any]:
    """The one BOARD, and a POST for each truck."""
    return memory[:_BOARD_CELLS].view(BOARD), memory[_BOARD_CELLS:][: trucks * _POST_CELLS].view(POST)


@uncounted
def rebalance(view: Any, constants: Any, memory: Any, commands: Any) -> int:
    board = board_space(memory, len(view.trucks))[0][0]
    if update(view, board.zones):
        _set_covers(constants.view(WEIGHTS)[0], board, board.zones.busy / len(view.trucks))
    return answer(view, constants, memory, commands)


@uncounted
def answer(view: Any, constants: Any, memory: Any, commands: Any) -> int:
    """The rule's commands under the estimate of demand that `memory` holds."""
    trucks, weights = len(view.trucks), constants.view(WEIGHTS)[0]
    boards, posts = board_space(memory, trucks)
    candidates, slots = assignment_space(memory[_BOARD_CELLS + trucks * _POST_CELLS :], trucks)
    board, zones = boards[0], boards[0].zones
    covering = zones.busy > 0 and not view.clock.closed
    if covering:
        station_all(view, zones, posts, view.clock.now)
    if view.clock.waiting:
        loads = price_pairs(view, candidates, slots, weights.trip_weight, weights.age_weight)
        if covering:
            rank_trucks(zones, board.lasting, posts)
            for place in range(loads):
                _add_uncovering(
                    view, weights, board, posts, candidates, place, view.requests[slots[place].request]
                )
        assign(candidates, slots, loads)
        count = serve_assigned(view, candidates, slots, commands)
        if count:
            return count
        for number in range(trucks if covering else 0):  # a promised truck will be at its load's destination
            if candidates[number].load != NONE:
                load = view.requests[slots[candidates[number].load].request]
                station(view, zones, posts[number], load.destination, _minutes_to_deliver(view, number, load))
    count = charge_or_wait(view, commands)
    return _move(view, weights, board, posts, commands) if covering and not count else count


@uncounted
def _set_covers(weights: Any, board: Any, busy_share: float) -> None:
    zones, lasting, prompt = board.zones, board.lasting, board.prompt
    busier = weights.taken_per_load * (min(1.0, busy_share) - 0.4)
    weigh_ranks(zones, lasting, weights.lasting_taken + busier, weights.lasting_crowding)
    weigh_ranks(zones, prompt, weights.prompt_taken + busier, weights.prompt_crowding)
    haste = min(1.0, busy_share / 0.35) ** weights.haste  # in a quiet hour, time on the road matters less
    lasting.linear, lasting.curve = haste * weights.lasting_busy, haste * weights.lasting_curve / zones.trip
    prompt.linear, prompt.curve = haste * weights.prompt_busy, haste * weights.prompt_curve / zones.trip


@uncounted_inline
def _minutes_to_deliver(view: Any, number: int, load: Any) -> float:
    handling = view.rules.loading_minutes + view.rules.unloading_minutes
    return (
        minutes_to_fetch(view, number, load)
        + handling
        + leg_minutes(view, number, load.origin, load.destination)
    )


@uncounted_inline
def _jitter(view: Any, weights: Any, scale: float) -> float:
    return weights.jitter * scale * (uniform(view.rng) - 0.5) if weights.jitter else 0.0


@uncounted
def _add_uncovering(
    view: Any, weights: Any, board: Any, posts: Any, candidates: Any, place: int, load: Any
) -> None:
    """Add to each truck's cost for this load what later loads would lose by its going."""
    zones, cover, least = board.zones, board.lasting, math.inf
    fill_minutes(view, zones, load.destination, board.minutes)
    for number in range(len(posts)):
        least = min(least, candidates[number].costs[place])
    reach = least + zones.trip * min(0.6, 2.5 / math.sqrt(len(posts)))
    for number in range(len(posts)):
        cost, post = candidates[number].costs[place], posts[number]
        if cost > reach or cost >= BARRED:  # no contender, so the dearest guess will do
            candidates[number].costs[place] += zones.trip
            continue
        leave_out(zones, cover, post)
        gone = gap(
            zones,
            cover,
            _minutes_to_deliver(view, number, load),
            post.pace,
            board.minutes,
        )
        cost += (
            weights.cover_weight * zones.busy * (gone - gap(zones, cover, post.busy, post.pace, post.minutes))
        )
        cost -= weights.patience * max(0.0, view.trucks[number].free_at - view.clock.now)
        candidates[number].costs[place] = cost + _jitter(view, weights, zones.trip)


@uncounted
def _move(view: Any, weights: Any, board: Any, posts: Any, commands: Any) -> int:
    """The idle truck whose moving gains most makes the first hop toward its goal."""
    zones, idle = board.zones, view.clock.idle
    rank_trucks(zones, board.lasting, posts)
    rank_trucks(zones, board.prompt, posts)
    first = view.clock.released * MOST_MOVERS + view.clock.delivered if idle > MOST_MOVERS else 0
    best, mover, hop = weights.least_gain * zones.trip / len(posts), NONE, NONE
    for turn in range(min(idle, MOST_MOVERS)):
        number = view.idle[(first + turn) % idle if first else turn]
        post = posts[number]
        leave_out(zones, board.lasting, post)
        leave_out(zones, board.prompt, post)
        goal, gain = _best_goal(view, weights, board, post, number, best)
        if goal != NONE:
            site = _first_hop(view, weights, board, post, number, goal, gain)
            if site != NONE:
                best, mover, hop = gain, number, site
    return 0 if mover == NONE else put(commands, 0, MOVE, mover, hop)


@uncounted_inline
def _gap_from(zones: Any, cover: Any, post: Any, zone: int) -> float:
    return gap(zones, cover, post.pace * post.minutes[zone], post.pace, zones.between[zone])


@uncounted
def _best_goal(
    view: Any, weights: Any, board: Any, post: Any, number: int, to_beat: float
) -> tuple[int, float]:
    zones, goal = board.zones, NONE
    lasting = gap(zones, board.lasting, 0.0, post.pace, post.minutes)
    prompt = gap(zones, board.prompt, 0.0, post.pace, post.minutes)
    for zone in range(zones.count):
        if not 0 < post.minutes[zone] * post.pace < 2.5 * board.prompt.others[DEPTH - 1, zone]:
            continue  # enough trucks are far nearer to it
        gain = lasting - _gap_from(zones, board.lasting, post, zone)
        gain += _jitter(view, weights, 0.3 * zones.trip / zones.busy)
        if gain > 0.5 * to_beat:  # the prompt cover seldom adds much
            gain += weights.prompt_weight * (prompt - _gap_from(zones, board.prompt, post, zone))
            if view.rules.energy_weight:
                kwh = leg_kwh(view, number, post.site, zones.site[zone], 0.0)
                gain -= view.rules.energy_weight * kwh / (weights.energy_worth * zones.busy)
            if gain > to_beat:
                goal, to_beat = zone, gain
    return goal, to_beat


@uncounted
def _first_hop(view: Any, weights: Any, board: Any, post: Any, number: int, goal: int, gain: float) -> int:
    """A leg is never abandoned, so a truck goes by way of other zones, where it can be called."""
    zones, direct = board.zones, post.minutes[goal]
    site, least = NONE, math.inf
    for zone in range(zones.count):
        first, onward = post.minutes[zone], zones.between[zone, goal]
        if first > 0 and onward < direct and first + onward < 2 * direct:
            prompt = _gap_from(zones, board.prompt, post, zone)
            both = _gap_from(zones, board.lasting, post, zone) + weights.prompt_weight * prompt
            cost = (1 + weights.hop_length) * first + onward + _jitter(view, weights, 0.5 * zones.trip)
            cost += weights.hop_gain * direct * both / gain + weights.hop_prompt * zones.busy * prompt
            if view.rules.energy_weight:
                kwh = leg_kwh(view, number, post.site, zones.site[zone], 0.0)
                cost += view.rules.energy_weight * kwh * (first + onward) / first
            if cost < least and _can_spare(view, number, zones.site[zone]):
                site, least = zones.site[zone], cost
    return site


@uncounted_inline
def _can_spare(view: Any, number: int, site: int) -> bool:
    """A move must not be what sends a truck to charge."""
    truck = view.trucks[number]
    if truck.battery_kwh == math.inf:
        return site != truck.site
    left = left_after(view, number, truck.charge_kwh, truck.site, site, 0.0)
    return left >= 1.5 * LOW * truck.battery_kwh and not refusal(view, MOVE, number, site)
