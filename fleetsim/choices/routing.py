"""Routing options, described by what each does to quick estimates of the rest of the route.

Two tours start with the option: a short one through the open requests, and one shaped to pass by
the silent customers that are likely to request. Energies are in units of a typical route.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetsim.choices.offer import WAIT, copy_row
from fleetsim.choices.stops import list_stops
from fleetsim.choices.tours import MASS, Round, expected_detours, improve, insert, measure, new_round, reverse
from fleetsim.engine.commands import CHARGE, MOVE, SERVE
from fleetsim.engine.legs import leg_kwh
from fleetsim.jit import uncounted
from fleetsim.scenario.records import CUSTOMER

# The estimates include the option's own leg. EXPECTED adds the detours to customers yet to request.
LEG, SHORT, SHORT_EXPECTED, WIDE_EXPECTED, BEST_EXPECTED, WIDE_WHOLE, NEXT_HOME = range(7)
BATTERY, SHORTFALL, OVERLOAD, CHARGES, UNLOADS, WAITS, FEATURES = range(7, 14)
OPEN, TO_COME, EPOCHS_LEFT, PAYLOAD, STATE = range(5)

MOST_OPEN = 24  # requests in a tour, those on offer first
MOST_SILENT = 16
LIKELY = 0.3
# A Round's places: the option's own stop, the depot, then the open requests and the silent customers.
START, DEPOT, FIRST_OPEN = range(3)
PLACES = FIRST_OPEN + MOST_OPEN + MOST_SILENT


class RoutingMenu(NamedTuple):
    margin: float
    route_kwh: float
    customers: int
    # The rest is room to work in.
    here: Round
    sites: NDArray[np.int64]  # [PLACES]
    chances: NDArray[np.float64]  # [MOST_SILENT]: of a request at each epoch left
    tours: NDArray[np.int64]  # [4, PLACES + 1]: short and wide from where the truck stands, and two drafts
    keys: NDArray[np.float64]  # [options]


def routing_menu(margin: float, route_kwh: float, customers: int, options: int) -> RoutingMenu:
    return RoutingMenu(
        margin, route_kwh, customers, new_round(PLACES), np.zeros(PLACES, np.int64), np.zeros(MOST_SILENT),
        np.zeros((4, PLACES + 1), np.int64), np.zeros(options),
    )  # fmt: skip


@uncounted
def offer_routing(view: Any, menu: Any, state: Any, features: Any, commands: Any) -> int:
    count = list_stops(view, menu.margin, menu.keys, commands)
    if count == 1:
        return 1
    truck, here = commands[0, 1], menu.here
    own = view.trucks[truck]
    first_silent = _gather_open(view, menu, commands, count)
    epochs = max(view.rules.request_epochs - view.clock.epoch, 0) if view.rules.request_epochs else 1
    places = _gather_silent(view, menu, first_silent, epochs)
    for place in range(1, places):
        _link(view, menu, truck, place, menu.sites[place], 1, place + 1)
    _link(view, menu, truck, START, own.site, 1, places)
    here.weight[START] = own.payload_kg
    short, wide = menu.tours[0], menu.tours[1]
    short[0], short[1] = START, DEPOT
    for place in range(first_silent - 1, FIRST_OPEN - 1, -1):
        insert(here, short, 1 + first_silent - place, place)
    improve(here, short, first_silent)
    copy_row(wide, short)
    length, to_come = first_silent, 0.0
    for place in range(first_silent, places):
        chance = 1 - (1 - menu.chances[place - first_silent]) ** epochs
        to_come += chance
        if chance > LIKELY:
            insert(here, wide, length, place)
            length += 1
    improve(here, wide, length)
    state[OPEN], state[TO_COME] = view.clock.waiting / menu.customers, to_come / menu.customers
    state[EPOCHS_LEFT] = epochs / max(view.rules.request_epochs, 1)
    state[PAYLOAD] = own.payload_kg / own.curb_weight_kg
    for option in range(count):
        _describe(view, menu, commands[option], first_silent, places, length, epochs, features[option])
    return count


@uncounted
def _gather_open(view: Any, menu: Any, commands: Any, count: int) -> int:
    menu.sites[DEPOT], stop = view.rules.depot, FIRST_OPEN
    for on_offer in range(1, -1, -1):
        request = view.clock.oldest
        for _ in range(view.clock.waiting):
            listed = False
            for option in range(count):
                listed |= commands[option, 0] == SERVE and commands[option, 2] == request
            load = view.requests[request]
            if listed == on_offer and stop < FIRST_OPEN + MOST_OPEN:
                menu.sites[stop], menu.here.weight[stop] = load.origin, load.weight_kg
                stop += 1
            request = load.newer
    return stop


@uncounted
def _gather_silent(view: Any, menu: Any, first: int, epochs: int) -> int:
    rules, stop = view.rules, first
    if epochs == 0 or rules.logged or (rules.request_epochs == 0 and view.clock.closed):
        return stop
    for number, site in enumerate(view.sites):
        if site.kind == CUSTOMER and site.probability > 0 and not view.requested[number]:
            if rules.request_epochs:
                chance = 1 - (1 - site.probability) ** (1 / rules.request_epochs)
            else:
                passed = site.probability * view.clock.now / rules.horizon
                chance = (site.probability - passed) / (1 - passed)
            menu.sites[stop], menu.here.weight[stop], menu.chances[stop - first] = (
                number,
                site.weight_kg,
                chance,
            )
            stop += 1
            if stop == first + MOST_SILENT:
                break
    return stop


@uncounted
def _link(view: Any, menu: Any, truck: int, place: int, site: int, first: int, stop: int) -> None:
    """Fill in the arcs between `place`, which is `site`, and the places `first` to `stop - 1`."""
    alpha, beta = menu.here.alpha, menu.here.beta
    for other in range(first, stop):
        end = menu.sites[other]
        beta[place, other] = leg_kwh(view, truck, site, end, 0.0)
        alpha[place, other] = leg_kwh(view, truck, site, end, 1.0) - beta[place, other]
        beta[other, place] = leg_kwh(view, truck, end, site, 0.0)
        alpha[other, place] = leg_kwh(view, truck, end, site, 1.0) - beta[other, place]


@uncounted
def _restart(here: Any, tour: Any, length: int, visited: int, stops: Any, draft: Any) -> float:
    """Fill `stops` with a good tour from START over `tour`'s places but `visited`. Returns its energy.

    The drafts keep `tour`'s two stretches, before and after `visited`, in either order and direction.
    """
    cut = 0
    for at in range(1, length - 1):
        cut = at if tour[at] == visited else cut
    before, last, least = max(cut - 1, 0), length - 2 - (cut > 0), np.inf
    for variant in range(8 if 0 < before < last else 2):
        draft[0], draft[last + 1] = START, DEPOT
        for at in range(1, last + 1):
            draft[at] = tour[at + (0 < cut <= at)]
        if variant & 2:
            reverse(draft, 1, before)
        if variant & 4:
            reverse(draft, before + 1, last)
        if variant & 1:
            reverse(draft, 1, last)
        kwh = measure(here, draft, last + 2)
        if kwh < least:
            least = kwh
            for at in range(last + 2):
                stops[at] = draft[at]
    return improve(here, stops, last + 2)


@uncounted
def _describe(
    view: Any,
    menu: Any,
    command: Any,
    first_silent: int,
    places: int,
    wide_length: int,
    epochs: int,
    out: Any,
) -> None:
    kind, truck, here = command[0], command[1], menu.here
    own, chances = view.trucks[truck], menu.chances[: places - first_silent]
    site, visited = own.site if kind == WAIT else command[2], -1
    here.weight[START] = 0.0 if kind == MOVE else own.payload_kg
    if kind == SERVE:
        site = view.requests[command[2]].origin
        here.weight[START] += view.requests[command[2]].weight_kg
        for place in range(FIRST_OPEN, first_silent):
            visited = place if menu.sites[place] == site else visited
    _link(view, menu, truck, START, site, 1, places)
    leg = leg_kwh(view, truck, own.site, site, own.payload_kg)
    stops, draft, length = menu.tours[2], menu.tours[3], first_silent - (visited >= 0)
    short = _restart(here, menu.tours[0], first_silent, visited, stops, draft)
    short_expected = short + expected_detours(here, stops, length, chances, first_silent, epochs)
    load_at_end = here.profile[MASS, length - 2]
    wide_whole, wide_expected = short, short_expected
    if wide_length > first_silent:
        wide_whole = _restart(here, menu.tours[1], wide_length, visited, stops, draft)
        kept = 0
        for at in range(wide_length - (visited >= 0)):
            stops[kept] = stops[at]
            kept += stops[at] < first_silent
        wide_expected = measure(here, stops, length)
        wide_expected += expected_detours(here, stops, length, chances, first_silent, epochs)
    unit, best = 1 / menu.route_kwh, min(short_expected, wide_expected)
    out[LEG], out[SHORT], out[WIDE_WHOLE] = leg * unit, (leg + short) * unit, (leg + wide_whole) * unit
    out[SHORT_EXPECTED], out[WIDE_EXPECTED] = (leg + short_expected) * unit, (leg + wide_expected) * unit
    out[BEST_EXPECTED], out[NEXT_HOME] = (leg + best) * unit, here.beta[START, DEPOT] * unit
    out[BATTERY] = out[SHORTFALL] = 0.0
    if own.battery_kwh < np.inf:
        left = own.battery_kwh if kind == CHARGE else min(own.charge_kwh - leg, own.battery_kwh)
        out[BATTERY], out[SHORTFALL] = 1 - left / own.battery_kwh, max(best - left, 0.0) / own.battery_kwh
    out[OVERLOAD] = max(load_at_end / own.capacity_kg - 1, 0.0)
    out[CHARGES], out[UNLOADS], out[WAITS] = kind == CHARGE, kind == MOVE, kind == WAIT
