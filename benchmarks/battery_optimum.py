"""The optimal policy's energy on a small battery case, as a bound on what any controller can gain.

It keeps to no risk: a failure costs it only the objective's penalty. The charge is taken on a grid.
"""

import numba
import numpy as np

from fleetsim.scenario.records import CHARGER

LEVELS = 61
DEVIATIONS = np.linspace(-3.6, 3.6, 13)
WEIGHTS = np.exp(-(DEVIATIONS**2) / 2) / np.exp(-(DEVIATIONS**2) / 2).sum()


def battery_optimum(scenario):
    """For a generated case, whose sites are the depot, the known and uncertain customers, the chargers."""
    sites, arcs, settings = scenario.sites, scenario.network.arcs, scenario.settings
    customers, epochs = sites[1:][sites["kind"][1:] != CHARGER], settings.demand.request_epochs
    chances = 1 - (1 - customers["probability"][customers["probability"] < 1]) ** (1 / epochs)
    truck = settings.fleet.curb_weight_kg, settings.fleet.battery_kwh, settings.energy_noise
    return _solve(arcs["alpha"] / 1000, arcs["beta"] / 1000, customers["weight_kg"], chances, epochs, *truck)


@numba.njit(fastmath=True)
def _leg(mean, charge, battery, noise, onward):
    total = 0.0
    for point in range(len(WEIGHTS)):
        kwh = max(mean + noise * abs(mean) * DEVIATIONS[point], charge - battery)
        if kwh > charge:
            total += WEIGHTS[point] * (kwh + battery + onward[-1])
        else:
            level = (charge - kwh) / battery * (LEVELS - 1)
            low = min(int(level), LEVELS - 2)
            total += WEIGHTS[point] * (kwh + onward[low] + (level - low) * (onward[low + 1] - onward[low]))
    return total


@numba.njit
def _solve(alpha, beta, weights, chances, epochs, curb, battery, noise):
    customers, known, sites = len(weights), len(weights) - len(chances), len(alpha)
    # [visited, open among the uncertain, site, charge]; at a charger the battery is full whatever it held
    values, home = np.zeros((1 << customers, 1 << len(chances), sites, LEVELS)), np.zeros(LEVELS)
    for visited in range((1 << customers) - 1, -1, -1):
        stops = [customer + 1 for customer in range(customers) if visited >> customer & 1]
        kwh = alpha * (curb + weights[np.array(stops) - 1].sum()) + beta
        possible = [asked for asked in range(1 << len(chances)) if not asked & visited >> known]
        for asked in possible:
            waiting = ~visited & ((1 << known) - 1) | asked << known
            for here in list(range(customers + 1, sites)) + (stops if visited else [0]):
                for level in range(LEVELS - 1 if here > customers else 0, LEVELS):
                    charge = battery * level / (LEVELS - 1)
                    best = np.inf if waiting else _leg(kwh[here, 0], charge, battery, noise, home)
                    for customer in range(customers):
                        if waiting >> customer & 1:
                            left = (waiting ^ 1 << customer) >> known
                            onward = values[visited | 1 << customer, left, customer + 1]
                            best = min(best, _leg(kwh[here, customer + 1], charge, battery, noise, onward))
                    if here > customers:
                        values[visited, asked, here] = best
                        continue
                    for charger in range(customers + 1, sites):
                        onward = values[visited, asked, charger]
                        best = min(best, _leg(kwh[here, charger], charge, battery, noise, onward))
                    values[visited, asked, here, level] = best
        for silent in range(len(chances) if 0 < len(stops) <= epochs else 0):
            for asked in possible:
                if not (asked | visited >> known) >> silent & 1:
                    change = values[visited, asked | 1 << silent] - values[visited, asked]
                    values[visited, asked] += chances[silent] * change
    return values[0, 0, 0, -1]
