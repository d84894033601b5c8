"""One planning problem, copied out of the view into small dense arrays.

Its nodes are, in this order: the stops to be planned, the depot, the chargers, and a start for
each truck, which is the place and state in which it will next be idle.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fleetsim.engine.legs import arc
from fleetsim.engine.legs import leg_kwh as engine_leg_kwh
from fleetsim.engine.records import CHARGING, COLLECT, IDLE, NONE, RETURN
from fleetsim.jit import compiled, uncounted, uncounted_inline
from fleetsim.scenario.records import CUSTOMER

ALPHA, BETA, DURATION = range(3)  # kWh per kg; kWh; minutes, or epochs where legs release requests
# Among the trucks of a chart: a later trip from the depot, by whichever truck is there first.
SPARE = NONE
# Controllers look at this many of the oldest requests, so that a growing backlog takes linear time.
MOST_REQUESTS = 2000
ENDLESS = 2**30
LOG_STOPS = 10_000  # an order log's length is not known beforehand

# number: a stop's request (NONE for a customer who may yet ask), or a start's truck
# weight_kg: a stop's goods, or what is on board at a start; ready: when a start is left, as a DURATION
_NUMBERS = ("weight_kg", "curb_weight_kg", "drag", "capacity_kg", "battery_kwh", "charge_kwh", "ready")
NODE = np.dtype([(name, "f8") for name in _NUMBERS] + [("site", "i4"), ("number", "i4")])


class Chart(NamedTuple):
    arcs: Any  # f8 [nodes, first_start, 3]: no arc leads to a start
    nodes: Any  # NODE [nodes]
    depot: int
    first_start: int
    noise: float
    margin: float  # standard deviations of energy to keep in the battery
    unsettled_stops: int  # a trip's plan may still change at this many of its first stops
    goes_out_again: bool  # a truck that reaches the depot may have more to do
    trucks_wait: bool  # for requests that the clock will bring, before they drive home


@uncounted_inline
def leg_kwh(chart: Chart, truck: Any, origin: int, destination: int, payload_kg: float) -> float:
    mass = truck.curb_weight_kg + payload_kg
    return chart.arcs[origin, destination, ALPHA] * mass + chart.arcs[origin, destination, BETA] * truck.drag


@compiled
def waiting_requests(view: Any, most: int) -> Any:
    """The oldest of them."""
    requests, request = np.empty(min(view.clock.waiting, most), np.int64), view.clock.oldest
    for place in range(len(requests)):
        requests[place], request = request, view.requests[request].newer
    return requests


@compiled
def silent_customers(view: Any) -> Any:
    """The sites that may yet request."""
    found, count, rules = np.empty(len(view.sites), np.int64), 0, view.rules
    still_open = view.clock.epoch < rules.request_epochs or not view.clock.closed
    if still_open and not rules.logged:
        for number, site in enumerate(view.sites):
            if site.kind == CUSTOMER and site.probability > 0 and not view.requested[number]:
                found[count], count = number, count + 1
    return found[:count]


@compiled
def clock_may_bring_more(view: Any) -> bool:
    return not view.clock.closed and (view.rules.logged != 0 or len(silent_customers(view)) > 0)


@compiled
def survey(view: Any, requests: Any, silent: Any, trucks: Any, firm: bool) -> Chart:
    """The chart whose stops are `requests` and then the `silent` sites.

    `firm` says that the planner will keep to its order of stops unless new requests come.
    """
    rules, depot = view.rules, len(requests) + len(silent)
    first_start = depot + 1 + (len(view.chargers) if rules.electric else 0)
    nodes = np.zeros(first_start + len(trucks), NODE)
    for place, request in enumerate(requests):
        node, order = nodes[place], view.requests[request]
        node.site, node.weight_kg, node.number = order.origin, order.weight_kg, request
    for place, site in enumerate(silent):
        node = nodes[len(requests) + place]
        node.site, node.weight_kg, node.number = site, view.sites[site].weight_kg, NONE
    nodes[depot].site = rules.depot
    for place in range(depot + 1, first_start):
        nodes[place].site = view.chargers[place - depot - 1]
    for place, truck in enumerate(trucks):
        _place_truck(view, truck, nodes[first_start + place])

    arcs = np.empty((len(nodes), first_start, 3))
    _measure_arcs(view, nodes, arcs)

    waits = clock_may_bring_more(view)
    unsettled, more = ENDLESS if waits else 0, waits or view.clock.waiting > len(requests) or len(trucks) > 1
    if rules.electric and rules.request_epochs and len(silent_customers(view)):
        unsettled, more = rules.request_epochs - view.clock.epoch, more or len(view.trucks) > 1
    if not firm:
        unsettled = max(unsettled, view.clock.waiting - 1)
    return Chart(arcs, nodes, depot, first_start, rules.energy_noise, _margin(view), unsettled, more, waits)


@uncounted
def _measure_arcs(view: Any, nodes: Any, arcs: Any) -> None:
    rules = view.rules
    for origin in range(arcs.shape[0]):
        for destination in range(arcs.shape[1]):
            minutes = alpha = beta = 0.0
            if nodes[origin].site != nodes[destination].site:
                _, minutes, alpha, beta = arc(view, nodes[origin].site, nodes[destination].site)
            arcs[origin, destination, ALPHA], arcs[origin, destination, BETA] = alpha / 1000, beta / 1000
            # While one truck drives a leg, each of the others ends about one too.
            duration = len(view.trucks) if rules.request_epochs else minutes + rules.loading_minutes
            arcs[origin, destination, DURATION] = duration


@uncounted
def _place_truck(view: Any, number: int, start: Any) -> None:
    truck = view.trucks[largest_truck(view) if number == SPARE else number]
    start.number, start.site, start.charge_kwh = number, truck.free_site, truck.battery_kwh
    start.curb_weight_kg, start.drag = truck.curb_weight_kg, truck.drag
    start.capacity_kg, start.battery_kwh = truck.capacity_kg, truck.battery_kwh
    if number == SPARE:
        start.site, start.ready = view.rules.depot, np.inf
        return
    if truck.withdrawn:
        start.capacity_kg = -1
    start.ready = view.clock.epoch if view.rules.request_epochs else max(view.clock.now, truck.free_at)
    if truck.phase == IDLE or truck.free_site != view.rules.depot:
        start.weight_kg = truck.payload_kg
    if truck.phase == COLLECT:
        start.weight_kg += view.requests[truck.request].weight_kg
    if not truck.to_charge and truck.phase != CHARGING:
        start.charge_kwh = truck.charge_kwh
        if truck.phase in (COLLECT, RETURN):
            start.charge_kwh -= engine_leg_kwh(view, number, truck.site, truck.target, truck.payload_kg)


@uncounted
def largest_truck(view: Any) -> int:
    """By capacity and then by battery, among those in service."""
    largest, size = 0, (-1.0, -1.0)
    for number in range(len(view.trucks)):
        truck = view.trucks[number]
        if not truck.withdrawn and (truck.capacity_kg, truck.battery_kwh) > size:
            largest, size = number, (truck.capacity_kg, truck.battery_kwh)
    return largest


@uncounted
def _margin(view: Any) -> float:
    """The risk is shared equally by the most decisions that a run is likely to take: one a site."""
    if not view.rules.electric:
        return 0.0
    share = view.rules.risk / (max(LOG_STOPS * view.rules.logged, len(view.sites)))
    margin = math.sqrt(-2 * math.log(share))
    for _ in range(4):  # Newton's method on the logarithm of the normal tail
        tail = 0.5 * math.erfc(margin / math.sqrt(2))
        margin += math.log(tail / share) * tail * math.sqrt(2 * math.pi) * math.exp(margin**2 / 2)
    return max(margin, 0.0)
