"""Where to charge along a given order of stops, for the least energy within the scenario's risk.

Each stretch between two charges must end with `chart.margin` deviations of its summed noise to
spare. A stop at which the plan may still change must also leave a charger in reach in that way.
A truck drives only the first leg of a plan, and plans again from what its battery then holds.
"""

import math
from typing import Any

import numpy as np

from fleetsim.engine.records import NONE
from fleetsim.jit import compiled, uncounted, uncounted_inline

from .chart import Chart, leg_kwh

# How a plan begins: by a charger's node, straight to the first stop, or in whichever way is best.
DIRECT, ANY = NONE, -2
# Where no plan is safe the least unsafe one must win, so a missing kWh costs more than any detour.
SHORTFALL_PRICE = 1e6
MOST_LABELS = 24
# One way to have come this far: its cost with penalties, the mean and variance of the charge left.
LABEL = np.dtype([("cost", "f8"), ("penalty", "f8"), ("kwh", "f8"), ("variance", "f8"), ("opening", "i8")])


@compiled
def plan_charging(chart: Chart, trip: Any, opening: int, home: bool) -> tuple[float, int, bool]:
    """The expected kWh with penalties, how the best plan begins, and whether it is within the risk.

    `trip` is a start node and then its stops. With `home` it goes on to the depot.
    """
    labels = np.empty(MOST_LABELS + chart.first_start - chart.depot - 1, LABEL)
    filled, best = labels[MOST_LABELS:], labels[0]  # the cheapest way to stand full at each charger
    # Going from one charger to another is rarely needed, and costly to consider.
    for hops in range(2):
        count = _extend_all(chart, trip, opening, home, hops, labels, filled)
        best = labels[0]
        for label in range(1, count):
            if labels[label].cost < best.cost:
                best = labels[label]
        if not best.penalty:
            break
    return best.cost, DIRECT if best.opening == ANY else best.opening, not best.penalty


@uncounted
def _extend_all(
    chart: Chart, trip: Any, opening: int, home: bool, hops: int, labels: Any, filled: Any
) -> int:
    truck, noise = chart.nodes[trip[0]], chart.noise
    chargers = range(chart.depot + 1, chart.first_start)
    first = labels[0]
    first.cost, first.penalty, first.kwh, first.variance, first.opening = 0, 0, truck.charge_kwh, 0, ANY
    count, payload = 1, truck.weight_kg
    for step in range(1, len(trip) + home):
        here, there = trip[step - 1], trip[step] if step < len(trip) else chart.depot
        for charger in chargers:
            full, leg = filled[charger - chart.depot - 1], leg_kwh(chart, truck, here, charger, payload)
            full.cost = np.inf
            on_arrival = step == len(trip) and chart.nodes[charger].site == chart.nodes[there].site
            if (step > 1 or opening in (ANY, charger)) and not on_arrival:
                for label in range(count):
                    _recharge(chart, truck, labels[label], leg, charger, full)
        for _ in range(hops * len(filled)):
            if not _hop(chart, truck, payload, filled):
                break

        loaded = payload + chart.nodes[there].weight_kg if step < len(trip) else 0.0
        escape = _escape_kwh(chart, truck, there, loaded) if _may_change(chart, step, len(trip)) else np.nan
        if step == 1 and opening >= 0:
            count = 0
        for label in range(count):
            _drive(
                chart.margin, noise, truck, labels[label], leg_kwh(chart, truck, here, there, payload), escape
            )
        for charger in chargers:
            full = filled[charger - chart.depot - 1]
            if full.cost < np.inf:
                _drive(
                    chart.margin, noise, truck, full, leg_kwh(chart, truck, charger, there, payload), escape
                )
                count = _keep_if_useful(labels, count, full)
        payload = loaded
    return count


@uncounted_inline
def _may_change(chart: Chart, step: int, steps: int) -> bool:
    return chart.goes_out_again if step == steps else step <= chart.unsettled_stops


@uncounted_inline
def _escape_kwh(chart: Chart, truck: Any, node: int, payload: float) -> float:
    """To the nearest charger; NaN where there is none, and so nothing to keep in reach."""
    least = np.nan
    for charger in range(chart.depot + 1, chart.first_start):
        leg = leg_kwh(chart, truck, node, charger, payload)
        if not leg >= least:
            least = leg
    return least


@uncounted_inline
def _penalty(margin: float, truck: Any, kwh: float, variance: float) -> float:
    if kwh >= 0 and kwh * kwh >= margin * margin * variance:
        return 0.0
    shortfall = margin * math.sqrt(variance) - kwh
    return 0.0 if math.isnan(shortfall) else truck.battery_kwh + SHORTFALL_PRICE * shortfall


@uncounted_inline
def _drive(margin: float, noise: float, truck: Any, label: Any, leg: float, escape: float) -> None:
    label.kwh = min(truck.battery_kwh, label.kwh - leg)
    label.variance += (noise * leg) ** 2
    penalty = max(
        _penalty(margin, truck, label.kwh, label.variance),
        _penalty(margin, truck, label.kwh - escape, label.variance + (noise * escape) ** 2),
    )
    label.cost, label.penalty = label.cost + leg + penalty, label.penalty + penalty
    if label.opening == ANY:
        label.opening = DIRECT


@uncounted_inline
def _recharge(chart: Chart, truck: Any, label: Any, leg: float, charger: int, full: Any) -> bool:
    """Make `full` the way on from `label` to the charger, if that is cheaper."""
    penalty = _penalty(chart.margin, truck, label.kwh - leg, label.variance + (chart.noise * leg) ** 2)
    if label.cost + leg + penalty >= full.cost:
        return False
    full.cost, full.penalty = label.cost + leg + penalty, label.penalty + penalty
    full.kwh, full.variance = truck.battery_kwh, 0.0
    full.opening = charger if label.opening == ANY else label.opening
    return True


@uncounted
def _hop(chart: Chart, truck: Any, payload: float, filled: Any) -> bool:
    improved, first = False, chart.depot + 1
    for origin in range(len(filled)):
        for target in range(len(filled)):
            if origin != target and filled[origin].cost < np.inf:
                leg = leg_kwh(chart, truck, first + origin, first + target, payload)
                improved |= _recharge(chart, truck, filled[origin], leg, first + target, filled[target])
    return improved


@uncounted_inline
def _keep_if_useful(labels: Any, count: int, new: Any) -> int:
    """Add a label unless one is as cheap with as much charge, and drop those that it beats so."""
    for old in range(count):
        if labels[old].cost <= new.cost and labels[old].kwh >= new.kwh:
            return count
    kept = 0
    for old in range(count):
        if labels[old].cost < new.cost or labels[old].kwh > new.kwh:
            labels[kept], kept = labels[old], kept + 1
    kept = min(kept, MOST_LABELS - 1)
    labels[kept] = new
    return kept + 1
