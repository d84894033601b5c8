"""Search for the plan that does best over sampled futures.

A plan is rolled out on a future by inserting each request where it adds least among the legs that
begin after its release, so no rollout acts on what it could not yet know. All plans meet the same
futures. A challenger races the best plan so far, and drops out as soon as it is clearly worse.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fleetsim.engine.chance import below, mix, uniform
from fleetsim.engine.records import NONE
from fleetsim.jit import compiled, uncounted
from fleetsim.simulation.sampling import new_sample, resample

from .charging_stops import DIRECT, plan_charging
from .chart import SPARE, Chart
from .ruin_recreate import improve, random_stop, rebuild, turn
from .trips import charged_kwh, close_gaps, copy_trips, driving_kwh, insert, room_for_trips, trip_end

FIRST_LOOK = 8  # futures after which a challenger may drop out
DOUBT = 2.0  # it does when it trails by this many standard errors
# A challenger is the best plan after a short search, with a stretch turned round, or else rebuilt once.
FRESH_START_CHANCE = 0.05
TURN_CHANCE = 0.25
PATIENCE = 40  # the search ends after this many plans in a row, for each stop, that it has met before


class Futures(NamedTuple):
    stops: Any  # i8 [futures, silent + 1]: in order of release, up to a NONE
    released: Any  # f8, the same shape


@compiled
def draw_futures(view: Any, chart: Chart, count: int) -> Futures:
    stop_of = np.empty(len(view.sites), np.int64)
    silent = 0
    for stop in range(chart.depot):
        if chart.nodes[stop].number == NONE:
            stop_of[chart.nodes[stop].site], silent = stop, silent + 1
    futures = Futures(np.full((count, silent + 1), NONE), np.empty((count, silent + 1)))
    sample = new_sample(view)
    for future in range(count):
        resample(sample, view, below(view.rng, 2**52), math.inf)
        for place in range(sample.progress.planned):
            order = sample.future[place]
            futures.stops[future, place], futures.released[future, place] = (
                stop_of[order.origin],
                order.released,
            )
    return futures


@uncounted
def _play(
    chart: Chart, plan: Any, length: int, futures: Futures, future: int, played: Any
) -> tuple[int, float]:
    """Write the trips as they would be driven into `played`. Gives their length and the kWh added."""
    length, added, place = copy_trips(plan, length, played), 0.0, 0
    while futures.stops[future, place] != NONE:
        stop, released = futures.stops[future, place], futures.released[future, place]
        length, kwh = insert(chart, played, length, stop, released, NONE, NONE)
        added, place = added + kwh, place + 1
    return length, added


@uncounted
def _race(
    chart: Chart,
    plan: Any,
    length: int,
    futures: Futures,
    electric: bool,
    best: Any,
    scores: Any,
    played: Any,
) -> tuple[bool, int]:
    """Whether `plan` beats the scores `best`, and how many rollouts it took to tell."""
    planned, total, squares = driving_kwh(chart, plan, length), 0.0, 0.0
    for future in range(len(best)):
        driven, added = _play(chart, plan, length, futures, future, played)
        scores[future] = charged_kwh(chart, played, driven) if electric else planned + added
        lag, looks = scores[future] - best[future], future + 1
        total, squares = total + lag, squares + lag * lag
        if (
            looks >= FIRST_LOOK
            and total > 0
            and total * total * (looks - 1) > DOUBT**2 * (looks * squares - total * total)
        ):
            return False, looks
    return total < -1e-9, len(best)


@compiled
def anticipate(
    chart: Chart,
    plan: Any,
    length: int,
    rival: Any,
    rival_length: int,
    futures: Futures,
    rollouts: int,
    electric: bool,
    rng: Any,
) -> int:
    """Replace `plan` by the best found within `rollouts`, with `rival` as first challenger."""
    count = len(futures.stops)
    best, scores = np.full(count, np.inf), np.empty(count)
    trial, played = room_for_trips(chart), room_for_trips(chart)
    tried, met, repeats = copy_trips(plan, length, trial), np.zeros(4096, np.uint64), 0
    for attempt in range(rollouts):
        if attempt == 1:
            tried = copy_trips(rival, rival_length, trial)
        elif attempt:
            tried = _vary(chart, trial, copy_trips(plan, length, trial), futures, played, rng)
        _hand_out(chart, trial, tried)
        tried, mark = close_gaps(chart, trial, tried), np.uint64(0)
        for place in range(tried):
            mark = mix(mark, trial[place])
        slot = mark % np.uint64(len(met))
        repeats = repeats + 1 if met[slot] == mark else 0
        if not repeats:
            met[slot] = mark
            won, spent = _race(chart, trial, tried, futures, electric, best, scores, played)
            rollouts -= spent
            if won:
                length, best, scores = copy_trips(trial, tried, plan), scores, best
        rollouts -= 2  # making a challenger takes about as long
        if rollouts <= 0 or repeats > PATIENCE * length:
            break
    return length


@uncounted
def _hand_out(chart: Chart, plan: Any, length: int) -> None:
    """A truck at the depot with no trip will take a spare one, so no rollout may count it as waiting."""
    for place in range(length):
        truck = chart.nodes[plan[place]]
        at_depot = plan[place] >= chart.first_start and truck.site == chart.nodes[chart.depot].site
        if at_depot and truck.number != SPARE and trip_end(chart, plan, length, place) == place + 1:
            for other in range(length):
                spare, end = chart.nodes[plan[other]], trip_end(chart, plan, length, other)
                alike = (spare.capacity_kg, spare.battery_kwh) == (truck.capacity_kg, truck.battery_kwh)
                if plan[other] >= chart.first_start and spare.number == SPARE and end > other + 1 and alike:
                    plan[place], plan[other] = plan[other], plan[place]
                    break


@compiled
def _vary(chart: Chart, plan: Any, length: int, futures: Futures, spare: Any, rng: Any) -> int:
    """Change the plan at random, mostly with one future's requests in it, so that it leaves them room."""
    chance = uniform(rng)
    if chance < TURN_CHANCE:
        turn(chart, plan, length, random_stop(chart, plan, length, rng), rng)
        return length
    length, _ = _play(chart, plan, length, futures, below(rng, len(futures.stops)), plan)
    if chance > 1 - FRESH_START_CHANCE:
        length = improve(chart, plan, length, length, False, rng)
    else:
        length = rebuild(chart, plan, length, spare, rng)
    for place in range(length):
        if plan[place] < chart.depot and chart.nodes[plan[place]].number == NONE:
            plan[place] = NONE
    return close_gaps(chart, plan, length)


@compiled
def best_opening(chart: Chart, plan: Any, length: int, futures: Futures) -> int:
    """Whether a lone truck on one trip does best over the futures to charge first, and where."""
    played, totals = room_for_trips(chart), np.zeros(chart.first_start - chart.depot)
    start = chart.nodes[plan[0]]
    for option in range(1, len(totals)):
        if chart.nodes[chart.depot + option].site == start.site and start.charge_kwh >= start.battery_kwh:
            totals[option] = np.inf
    for future in range(len(futures.stops)):
        driven, _ = _play(chart, plan, length, futures, future, played)
        for option in range(len(totals)):
            opening = chart.depot + option if option else DIRECT
            totals[option] += plan_charging(chart, played[:driven], opening, True)[0]
    best = int(np.argmin(totals))
    return chart.depot + best if best else DIRECT
