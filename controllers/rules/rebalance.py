"""Optimal assignment that counts what a truck's leaving uncovers, and moves idle trucks toward demand."""

import math
from typing import Any

import numpy as np

from fleetsim.dispatch.charging import LOW
from fleetsim.engine.commands import MOVE
from fleetsim.engine.kernel import Kernel, put
from fleetsim.engine.legality import refusal
from fleetsim.engine.legs import leg_kwh, leg_minutes
from fleetsim.engine.records import NONE
from fleetsim.jit import uncounted, uncounted_inline
from fleetsim.scenario.model import Scenario
from fleetsim.scenario.settings import Settings

from .assignment import BARRED, assign, assignment_size, assignment_space, price_pairs, serve_assigned
from .coverage import COVER, FAR, POST, gap, leave_out, rank_trucks, set_weights, station
from .limits import charge_or_wait, minutes_to_fetch
from .zones import MOST_ZONES, ZONES, fill_minutes, update


class Rebalance(Settings):
    """Optimal assignment, and idle trucks move toward expected demand."""

    trip_weight: float = 0.2
    age_weight: float = 0.01
    cover_weight: float = 0.32
    serve_taken: float = 0.485
    serve_delay: float = 0.276
    serve_return: float = 0.515
    move_taken: float = 0.416
    move_delay: float = 0.33
    move_travel: float = 0.295
    taken_slope: float = 0.9
    least_gain: float = 0.0
    hop_length: float = 0.55
    hop_gain: float = 0.06
    gain_power: float = 0.14
    wait_bias: float = 0.25
    move_worth: float = 1.0
    busy_power: float = 1.0

    def kernel(self, scenario: Scenario) -> Kernel:
        trucks = len(scenario.vehicles)
        size = _FIXED + trucks * _POST_CELLS + assignment_size(trucks)
        return Kernel(rebalance, np.array([getattr(self, name) for name in Rebalance.model_fields]), size)


WEIGHTS = np.dtype([(name, "f8") for name in Rebalance.model_fields])
BOARD = np.dtype([("zones", ZONES), ("cover", COVER), ("gaps", "f8", MOST_ZONES), ("turn", "i8")], align=True)
_FIXED, _POST_CELLS = BOARD.itemsize // 8, POST.itemsize // 8
SHORTLIST = 6
MOVERS = 12


@uncounted
def rebalance(view: Any, constants: Any, memory: Any, commands: Any) -> int:
    trucks = len(view.trucks)
    weights, board = constants.view(WEIGHTS)[0], memory[:_FIXED].view(BOARD)[0]
    posts = memory[_FIXED : _FIXED + trucks * _POST_CELLS].view(POST)
    candidates, slots = assignment_space(memory[_FIXED + trucks * _POST_CELLS :], trucks)
    zones, cover = board.zones, board.cover
    update(view, zones)
    covering = zones.busy > 0 and not view.clock.closed
    load_factor = min(1.0, zones.busy / trucks) - 0.4
    loads = price_pairs(view, candidates, slots, weights.trip_weight, weights.age_weight)
    if loads:
        if covering:
            set_weights(cover, min(0.8, weights.serve_taken + weights.taken_slope * load_factor))
            _station_all(view, zones, posts, weights.serve_delay)
            rank_trucks(zones, cover, posts)
            for place in range(loads):
                _add_uncovering(
                    view, weights, board, posts, candidates, place, view.requests[slots[place].request]
                )
        assign(candidates, slots, loads)
        count = serve_assigned(view, candidates, slots, commands)
        if count:
            return count
    count = charge_or_wait(view, commands)
    if count or not covering:
        return count
    set_weights(cover, min(0.8, weights.move_taken + weights.taken_slope * load_factor))
    _station_all(view, zones, posts, weights.move_delay)
    for number in range(trucks if loads else 0):
        if candidates[number].load != NONE:
            load = view.requests[slots[candidates[number].load].request]
            busy = minutes_to_fetch(view, number, load) + leg_minutes(
                view, number, load.origin, load.destination
            )
            station(
                view, zones, posts[number], load.destination, weights.move_delay * busy, posts[number].pace
            )
    rank_trucks(zones, cover, posts)
    return _move(view, weights, board, posts, commands)


@uncounted
def _station_all(view: Any, zones: Any, posts: Any, delay_weight: float) -> None:
    for number in range(len(posts)):
        truck = view.trucks[number]
        delay = FAR if truck.withdrawn else delay_weight * max(0.0, truck.free_at - view.clock.now)
        station(view, zones, posts[number], truck.free_site, delay, truck.pace)


@uncounted
def _add_uncovering(
    view: Any, weights: Any, board: Any, posts: Any, candidates: Any, place: int, load: Any
) -> None:
    zones, cover = board.zones, board.cover
    fill_minutes(view, zones, load.destination, cover.minutes)
    least = math.inf
    for number in range(len(posts)):
        least = min(least, candidates[number].costs[place])
    trip = zones.trips / zones.total
    scale = weights.cover_weight * zones.busy * (zones.busy / len(posts) / 0.4) ** (weights.busy_power - 1)
    for number in range(len(posts)):
        cost, post = candidates[number].costs[place], posts[number]
        if cost > least + 0.6 * trip or cost >= BARRED:
            candidates[number].costs[place] += trip
            continue
        leave_out(zones, cover, post)
        busy = minutes_to_fetch(view, number, load) + leg_minutes(view, number, load.origin, load.destination)
        after = gap(zones, cover, weights.serve_return * busy, post.pace, cover.minutes)
        candidates[number].costs[place] += scale * (
            after - gap(zones, cover, post.delay, post.pace, post.minutes)
        )
        candidates[number].costs[place] -= weights.wait_bias * post.delay


@uncounted
def _move(view: Any, weights: Any, board: Any, posts: Any, commands: Any) -> int:
    zones, cover, gaps = board.zones, board.cover, board.gaps
    trip = zones.trips / zones.total
    best, mover, hop = 0.0, NONE, NONE
    for place in range(view.clock.idle):
        number = view.idle[place]
        post = posts[number]
        leave_out(zones, cover, post)
        staying = gap(zones, cover, 0.0, post.pace, post.minutes)
        goal, gain = NONE, weights.least_gain * trip / zones.busy
        for zone in range(zones.count):
            gaps[zone] = gap(
                zones,
                cover,
                weights.move_travel * post.pace * post.minutes[zone],
                post.pace,
                zones.between[zone],
            )
            if staying - gaps[zone] > gain and post.minutes[zone] > 0:
                goal, gain = zone, staying - gaps[zone]
        if goal == NONE:
            continue
        direct = post.minutes[goal]
        rank = gain / direct**weights.gain_power
        if rank <= best:
            continue
        best, mover, least = rank, number, math.inf
        for zone in range(zones.count):
            first, onward = post.minutes[zone], zones.between[zone, goal]
            if first > 0 and onward < direct:
                score = (
                    first
                    + onward
                    + weights.hop_length * first
                    + weights.hop_gain * (gaps[zone] - gaps[goal]) / gain * direct
                )
                if score < least:
                    least, hop = score, zone
    if mover == NONE or refusal(view, MOVE, mover, zones.site[hop]):
        return 0
    return put(commands, 0, MOVE, mover, zones.site[hop])
