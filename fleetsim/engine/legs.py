"""Driving: what a leg takes, and what happens when one begins and ends."""

import math
from typing import Any

from fleetsim.engine.chance import mix, normal_of
from fleetsim.engine.records import LOADED
from fleetsim.engine.state import doubled
from fleetsim.engine.trucks import begin_phase
from fleetsim.jit import compiled, uncounted, uncounted_inline
from fleetsim.travel.network import arc_between


@uncounted_inline
def arc(view: Any, origin: int, destination: int) -> tuple[float, float, float, float]:
    """Distance, minutes, alpha and beta at the fleet's speed."""
    return arc_between(view.points, view.terrain, view.arcs, origin, destination)


@uncounted_inline
def leg_minutes(view: Any, truck: int, origin: int, destination: int) -> float:
    return arc(view, origin, destination)[1] * view.trucks[truck].pace


@uncounted_inline
def leg_kwh(view: Any, truck: int, origin: int, destination: int, payload_kg: float) -> float:
    """The expected energy."""
    _, _, alpha, beta = arc(view, origin, destination)
    vehicle = view.trucks[truck]
    return (alpha * (vehicle.curb_weight_kg + payload_kg) + beta * vehicle.drag) * 0.001


@uncounted_inline
def begin_leg(state: Any, number: int, purpose: int, destination: int) -> None:
    truck = state.seen.trucks[number]
    truck.target = destination
    begin_phase(state, number, purpose, leg_minutes(state.seen, number, truck.site, destination))
    truck.free_site, truck.free_at = destination, truck.until


@uncounted
def end_leg(state: Any, number: int) -> None:
    """Only now is the leg's energy drawn, so that no view can hold it early."""
    view = state.seen
    truck, clock = view.trucks[number], view.clock
    origin, destination = truck.site, truck.target
    distance = arc(view, origin, destination)[0]
    kwh = leg_kwh(view, number, origin, destination, truck.payload_kg)
    truck.site = destination
    stood_still = distance == 0 and kwh == 0 and truck.since == truck.until
    if stood_still and truck.phase != LOADED and (origin == destination or not view.rules.routing):
        return
    failed = False
    if truck.battery_kwh < math.inf:
        if view.rules.energy_noise:
            kwh += view.rules.energy_noise * abs(kwh) * _noise(state, number, origin, destination)
        kwh = max(kwh, truck.charge_kwh - truck.battery_kwh)  # recuperation stops at full
        truck.charge_kwh -= kwh
        failed = truck.charge_kwh < -1e-9  # a plan that ends on zero must survive rounding
        truck.charge_kwh = truck.battery_kwh if failed else max(truck.charge_kwh, 0.0)
        if failed:
            clock.failures += 1
            clock.penalty_kwh += truck.battery_kwh
    clock.energy_kwh += kwh
    if state.progress.logging:
        if state.progress.legs == len(state.legs):
            _grow_log(state)
        leg = state.legs[state.progress.legs]
        state.progress.legs += 1
        leg.truck, leg.origin, leg.destination, leg.purpose = number, origin, destination, truck.phase
        leg.departed, leg.arrived, leg.distance = truck.since, truck.until, distance
        leg.payload_kg, leg.energy_kwh, leg.charge_kwh, leg.failed = (
            truck.payload_kg,
            kwh,
            truck.charge_kwh,
            failed,
        )


@compiled
def _noise(state: Any, truck: int, origin: int, destination: int) -> float:
    sites = len(state.seen.sites)
    key = (truck * sites + origin) * sites + destination
    driven = state.drives[key] if key in state.drives else 0  # noqa: SIM401 (get() is typed as optional)
    state.drives[key] = driven + 1
    return normal_of(mix(mix(state.noise_key[0], key), driven))


@compiled
def _grow_log(state: Any) -> None:
    state.legs = doubled(state.legs)
