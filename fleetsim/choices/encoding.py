"""How decisions are put to a learner: the options on offer, and the numbers that describe them."""

from typing import Any, Literal

import numpy as np
from numba.extending import overload
from scipy.special import ndtri

from fleetsim.choices import dispatch, published, routing
from fleetsim.choices.coverage import MAP_ROWS
from fleetsim.choices.offer import NO_OPTION, Offer, Shape
from fleetsim.choices.zones import zones_of
from fleetsim.errors import InputError
from fleetsim.jit import compiled
from fleetsim.scenario.model import Scenario
from fleetsim.scenario.records import CUSTOMER

Kind = Literal["options", "mapped", "reduced", "full"]
PUBLISHED = ("reduced", "full")
MOST_PUBLISHED_SITES = 2000
SAMPLED_SITES = 200


class Encoding:
    """`options` describes each of a capped list of options by features that do not depend on size.

    `mapped` adds, in dispatch, times for each zone of the map.
    `reduced` and `full` are the papers' state vectors and action sets; in dispatch the two are the same.
    `cost_unit` is a typical cost-to-go, and `minutes_unit` the length of a typical loaded leg.
    """

    def __init__(self, scenario: Scenario, kind: Kind = "options", options: int = 12) -> None:
        self.kind = kind
        if kind in PUBLISHED and len(scenario.sites) > MOST_PUBLISHED_SITES:
            raise InputError(
                f"{scenario.name} has {len(scenario.sites):,} sites, and the {kind} encoding takes at most "
                f"{MOST_PUBLISHED_SITES:,}. Leave out --preset paper, or set encoding to options."
            )
        spread = np.unique(np.linspace(0, len(scenario.sites) - 1, SAMPLED_SITES).astype(int))
        arcs = scenario.network.between(spread[:, None], spread)
        self.menu: Any
        if scenario.problem == "dispatch":
            self._for_dispatch(scenario, options, arcs)
        else:
            self._for_routing(scenario, options, arcs)

    def _for_dispatch(self, scenario: Scenario, options: int, arcs: Any) -> None:
        zones, trucks = zones_of(scenario), len(scenario.vehicles)
        self.minutes_unit, self.cost_unit = zones.trip_minutes, zones.trip_minutes * zones.busy_trucks
        if self.kind not in PUBLISHED:
            self.menu = dispatch.dispatch_menu(zones, trucks, options)
            mapped = MAP_ROWS * len(zones.centres) if self.kind == "mapped" else 0
            self.shape = Shape(dispatch.FEATURES, options, dispatch.FEATURES + mapped)
        else:
            self.menu = published.MeuthMenu(1.01 * float(arcs["distance"].max()) or 1.0)
            self.shape = Shape(len(scenario.sites) + 2 + trucks, trucks, 0)

    def _for_routing(self, scenario: Scenario, options: int, arcs: Any) -> None:
        sites = len(scenario.sites)
        customers = max(int((scenario.sites["kind"] == CUSTOMER).sum()), 1)
        kwh = np.abs(arcs["alpha"] * scenario.vehicles["curb_weight_kg"].mean() + arcs["beta"]).mean() / 1000
        # A short tour of n scattered stops is about 1.5 √n times their mean distance apart.
        self.minutes_unit = float(arcs["minutes"].mean()) or 1.0
        self.cost_unit = float(1.5 * np.sqrt(customers) * kwh) or 1.0
        # A route has only a few legs that end near empty, and each gets a share of the risk.
        margin = float(-ndtri(scenario.settings.fleet.risk / max(customers / 3, 3)))
        if self.kind not in PUBLISHED:
            self.menu = routing.routing_menu(margin, self.cost_unit, customers, options)
            self.shape = Shape(routing.STATE, options, routing.FEATURES)
        else:
            self.menu = published.ThesisMenu(margin, np.zeros((sites + 4, 3), np.int64), np.zeros(sites + 4))
            self.shape = Shape(2 if self.kind == "reduced" else 3 + 2 * sites, sites, 0)

    def fill(self, view: Any, offer: Offer, lane: int = 0) -> int:
        """Write the options of the open decision into one lane of `offer`. Returns how many are legal."""
        return fill_offer(view, self.menu, offer, lane)


def _list_options(view: Any, menu: Any, state: Any, features: Any, commands: Any) -> int:
    """Fill the rows of one lane, and return the number of rows of `commands` that were written."""
    raise NotImplementedError("for compiled code only")


@overload(_list_options)
def _by_menu(view, menu, state, features, commands):  # type: ignore[no-untyped-def]
    # Chosen by type, so that only the encoding in use is compiled.
    offer = {
        dispatch.DispatchMenu: dispatch.offer_dispatch,
        routing.RoutingMenu: routing.offer_routing,
        published.MeuthMenu: published.offer_meuth,
        published.ThesisMenu: published.offer_thesis,
    }[menu.instance_class]
    return lambda view, menu, state, features, commands: offer(view, menu, state, features, commands)


@compiled
def fill_offer(view: Any, menu: Any, offer: Any, lane: int) -> int:
    commands, features, legal = offer.commands[lane], offer.features[lane], offer.legal[lane]
    rows, count = _list_options(view, menu, offer.state[lane], features, commands), 0
    for option in range(len(legal)):
        legal[option] = option < rows and commands[option, 0] != NO_OPTION
        count += legal[option]
        if not legal[option]:
            commands[option, 0] = NO_OPTION
            for feature in range(features.shape[1]):
                features[option, feature] = 0.0
    return count
