"""How the loads that appeared differ from those that were to be expected.

Each figure has the same mean under every policy, so a learner may take any multiple of it off its
costs: that leaves the best policy as it is, and removes most of the noise that hides it.
"""

from typing import Any

from fleetsim.choices.coverage import OUT_OF_REACH
from fleetsim.choices.zones import demand_now
from fleetsim.jit import uncounted

# More loads than expected; an origin further than usual from its soonest truck, and from its second;
# a longer loaded leg; a destination further from demand.
COUNT, FIRST, SECOND, LENGTH, REMOTE, LUCK_WIDTH = range(6)


@uncounted
def add_luck(view: Any, menu: Any, first_new: int, since: float, luck: Any) -> None:
    """Add the luck of the time from `since`, which had no command, and the requests from `first_new`."""
    zones, demand, clock = menu.zones, menu.demand, view.clock
    demand_now(view, zones, demand)
    total = 0.0
    for rate in demand:
        total += rate
    if total == 0 or view.rules.logged:
        return
    unit = zones.trip_minutes
    luck[COUNT] += clock.released - first_new - total * zones.busy_trucks * (clock.now - since) / unit
    for request in range(first_new, clock.released):
        load = view.requests[request]
        origin = zones.zone_of[load.origin]
        for zone in range(len(demand)):
            first = second = OUT_OF_REACH * unit
            for truck in view.trucks:
                minutes = max(truck.free_at - load.released, 0.0) + zones.minutes[truck.free_site, zone]
                first, second = min(first, minutes), min(second, max(first, minutes))
            share = demand[zone] / total
            luck[FIRST] += ((zone == origin) - share) * first / unit
            luck[SECOND] += ((zone == origin) - share) * second / unit
            luck[REMOTE] += share * zones.minutes[load.destination, zone] / unit
        luck[LENGTH] += zones.minutes[load.origin, zones.zone_of[load.destination]] / unit - 1
        luck[REMOTE] -= 1
