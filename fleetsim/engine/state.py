"""The state of a simulation, and the part of it that a controller sees."""

from functools import lru_cache
from typing import Any

import numba
import numpy as np
from numba import types
from numba.experimental import structref
from numba.typed import Dict

from fleetsim.engine.records import (
    CHARGE_STOP,
    CLOCK,
    LEG,
    NONE,
    PROGRESS,
    REQUEST,
    RULES,
    STATION,
    TIMER,
    TRUCK,
)
from fleetsim.engine.structs import struct_type
from fleetsim.jit import compiled
from fleetsim.scenario.model import Scenario
from fleetsim.scenario.records import CITY, DEPOT, FLOW, HOUR, ORDER, SITE, VEHICLE
from fleetsim.travel.network import ARC, POINT, TERRAIN, Network


def _rows(record: Any) -> Any:
    return numba.from_dtype(record)[::1]


# Holds no future. `clock` and `rules` point into the one-row arrays beside them, which keep them alive.
VIEW = struct_type(
    "View",
    clock=numba.from_dtype(CLOCK),
    clock_row=_rows(CLOCK),
    trucks=_rows(TRUCK),  # [trucks]
    idle=types.int32[::1],  # the first clock.idle, ascending
    requests=_rows(REQUEST),  # the first clock.released; a sample holds only the open and the new ones
    history=_rows(REQUEST),  # the first clock.observed: the real past, also in a sample
    stations=_rows(STATION),  # [sites], filled for chargers alone
    requested=types.boolean[::1],  # [sites] in routing
    rng=types.uint64[::1],  # the controller's own stream
    # The scenario, which all runs share:
    rules=numba.from_dtype(RULES),
    rules_row=_rows(RULES),
    vehicles=_rows(VEHICLE),  # [trucks]
    sites=_rows(SITE),
    cities=types.int32[::1],
    chargers=types.int32[::1],
    points=_rows(POINT),
    terrain=_rows(TERRAIN),
    arcs=numba.from_dtype(ARC)[:, ::1],
    flows=_rows(FLOW),
    hours=_rows(HOUR),
)

STATE = struct_type(
    "State",
    seen=VIEW,  # Numba reserves the name `view`
    progress=numba.from_dtype(PROGRESS),
    progress_row=_rows(PROGRESS),
    future=_rows(ORDER),  # the first progress.planned; where legs release requests, `released` is the epoch
    demand_rng=types.uint64[::1],
    noise_key=types.uint64[::1],
    drives=types.DictType(types.int64, types.int64),  # how often each truck has driven each arc
    started=types.int32[::1],  # trucks that began a timed phase, until the scheduler takes note
    timers=_rows(TIMER),  # the compiled scheduler's heap
    legs=_rows(LEG),
    charges=_rows(CHARGE_STOP),
    charge_arrivals=types.float64[::1],  # [trucks]
)


def state_of(scenario: Scenario) -> Any:
    """A state for this scenario, yet to be given a seed by `restart`."""
    kinds, network, demand = scenario.sites["kind"], scenario.network, scenario.demand
    return _real_state(
        _rules_of(scenario),
        scenario.vehicles,
        scenario.sites,
        np.flatnonzero(kinds == CITY).astype(np.int32),
        np.flatnonzero(scenario.sites["plugs"] > 0).astype(np.int32),
        network.points,
        network.terrain,
        _arcs_of(network),
        demand.flows if demand else np.zeros(0, FLOW),
        demand.hours if demand else np.zeros(0, HOUR),
        np.zeros(0, ORDER) if scenario.orders is None else scenario.orders,
    )


@lru_cache(maxsize=4)
def _arcs_of(network: Network) -> Any:
    """While the table fits the processor's cache, looking an arc up beats working it out."""
    nodes = network.points["node"]
    if len(network.arcs) or len(nodes) > 300:
        return network.arcs
    return network.between(nodes[:, None], nodes)


def _rules_of(scenario: Scenario) -> Any:
    settings, fleet = scenario.settings, scenario.settings.fleet
    routing, logged = scenario.problem == "routing", scenario.orders is not None
    epochs = 0 if logged else settings.demand.request_epochs or 0
    values = {
        "horizon": np.inf if logged else 0 if epochs else settings.horizon or 0,
        "week_minute": scenario.week_minute,
        "interval": settings.decisions.interval,
        "max_allocations": min(settings.decisions.max_allocations or 2**30, 2**30),
        "energy_weight": settings.energy_weight,
        "energy_noise": settings.energy_noise if scenario.electric else 0,
        "risk": fleet.risk,
        "charge_kw": fleet.charge_kw,
        "loading_minutes": fleet.loading_minutes,
        "unloading_minutes": fleet.unloading_minutes,
        "due_minutes": settings.demand.due_minutes or np.inf,
        "price_truck_hour": settings.prices.truck_hour,
        "price_distance": settings.prices.distance,
        "price_kwh": settings.prices.kwh,
        "routing": routing,
        "depot": np.argmax(scenario.sites["kind"] == DEPOT) if routing else NONE,
        "electric": scenario.electric,
        "logged": logged,
        "request_epochs": epochs,
    }
    return np.array([tuple(values[name] for name in RULES.names or ())], RULES)


@compiled
def _real_state(
    rules: Any,
    vehicles: Any,
    sites: Any,
    cities: Any,
    chargers: Any,
    points: Any,
    terrain: Any,
    arcs: Any,
    flows: Any,
    hours: Any,
    orders: Any,
) -> Any:
    world = structref.new(VIEW)
    world.rules_row, world.vehicles, world.sites = rules, vehicles, sites
    world.cities, world.chargers, world.flows, world.hours = cities, chargers, flows, hours
    world.points, world.terrain, world.arcs = points, terrain, arcs
    state = blank_state(world)
    state.future = orders
    state.progress.real = state.progress.logging = 1
    return state


@compiled
def blank_state(world: Any) -> Any:
    """A new state that shares the scenario of the view `world`."""
    trucks, sites = len(world.vehicles), len(world.sites)
    view = structref.new(VIEW)
    view.rules_row, view.vehicles, view.sites = world.rules_row, world.vehicles, world.sites
    view.cities, view.chargers, view.flows, view.hours = (
        world.cities,
        world.chargers,
        world.flows,
        world.hours,
    )
    view.points, view.terrain, view.arcs = world.points, world.terrain, world.arcs
    view.rules = view.rules_row[0]
    view.clock_row = np.empty(1, CLOCK)
    view.clock = view.clock_row[0]
    view.trucks = np.empty(trucks, TRUCK)
    view.idle = np.empty(trucks, np.int32)
    view.requests = view.history = np.empty(0, REQUEST)
    view.stations = np.empty(sites if len(view.chargers) else 0, STATION)
    view.requested = np.empty(sites if view.rules.routing else 0, np.bool_)
    view.rng = np.empty(1, np.uint64)

    state = structref.new(STATE)
    state.seen = view
    state.progress_row = np.empty(1, PROGRESS)
    state.progress = state.progress_row[0]
    state.progress.real = state.progress.logging = 0
    state.future = np.empty(0, ORDER)
    state.demand_rng, state.noise_key = np.empty(1, np.uint64), np.empty(1, np.uint64)
    state.drives = Dict.empty(types.int64, types.int64)
    state.started = np.empty(trucks, np.int32)
    state.timers = np.empty(trucks, TIMER)
    state.legs, state.charges = np.empty(0, LEG), np.empty(0, CHARGE_STOP)
    state.charge_arrivals = np.empty(trucks, np.float64)
    return state


@compiled
def doubled(rows: Any) -> Any:
    """The same rows in an array with as much room again."""
    larger = np.empty(2 * len(rows) + 64, rows.dtype)
    for row in range(len(rows)):
        larger[row] = rows[row]
    return larger
