"""Quick estimates of the energy of a tour whose payload grows with each pickup.

A tour is `stops[:length]` of a `Round`'s places. Its first and last stop are fixed.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetsim.jit import uncounted, uncounted_inline

MOST_PASSES = 4
MASS, BEFORE, SLOPE = range(3)


class Round(NamedTuple):
    """The few places that matter at one decision."""

    alpha: NDArray[np.float64]  # [places, places]: kWh for each kg of payload
    beta: NDArray[np.float64]  # [places, places]: kWh of the empty truck
    weight: NDArray[np.float64]  # [places]: kg picked up; the first stop's includes what is on board
    # [3, places + 1], by position: kg on leaving it, kWh up to it, kWh for each kg added from there on
    profile: NDArray[np.float64]


def new_round(places: int) -> Round:
    alpha, beta = np.zeros((2, places, places))
    return Round(alpha, beta, np.zeros(places), np.zeros((3, places + 1)))


@uncounted_inline
def _leg(here: Any, origin: int, destination: int, mass: float) -> float:
    return here.alpha[origin, destination] * mass + here.beta[origin, destination]


@uncounted
def measure(here: Any, stops: Any, length: int) -> float:
    """The tour's energy. Leaves its profile in `here`, for `detour` and the moves below."""
    profile, mass, kwh, slope = here.profile, 0.0, 0.0, 0.0
    for at in range(length - 1):
        mass += here.weight[stops[at]]
        profile[MASS, at], profile[BEFORE, at] = mass, kwh
        kwh += _leg(here, stops[at], stops[at + 1], mass)
    profile[BEFORE, length - 1], profile[SLOPE, length - 1] = kwh, 0.0
    for at in range(length - 2, -1, -1):
        slope += here.alpha[stops[at], stops[at + 1]]
        profile[SLOPE, at] = slope
    return kwh


@uncounted_inline
def detour(here: Any, stops: Any, at: int, place: int) -> float:
    """What a visit to `place` right after position `at` adds to the measured tour."""
    profile, weight = here.profile, here.weight[place]
    mass = profile[MASS, at]
    through = _leg(here, stops[at], place, mass) + _leg(here, place, stops[at + 1], mass + weight)
    return through + weight * profile[SLOPE, at + 1] - (profile[BEFORE, at + 1] - profile[BEFORE, at])


@uncounted
def insert(here: Any, stops: Any, length: int, place: int) -> float:
    """Put `place` where it adds least. Returns the energy of the tour, now one stop longer."""
    kwh = measure(here, stops, length)
    best, least = 0, np.inf
    for at in range(length - 1):
        added = detour(here, stops, at, place)
        if added < least:
            best, least = at, added
    for at in range(length, best + 1, -1):
        stops[at] = stops[at - 1]
    stops[best + 1] = place
    return kwh + least


@uncounted
def reverse(stops: Any, first: int, last: int) -> None:
    for step in range((last - first + 1) // 2):
        stops[first + step], stops[last - step] = stops[last - step], stops[first + step]


@uncounted
def _best_reversal(here: Any, stops: Any, length: int) -> None:
    measure(here, stops, length)
    profile, least, best_first, best_last = here.profile, -1e-9, 0, 0
    for first in range(1, length - 2):
        mass, inside, slope = profile[MASS, first - 1], 0.0, 0.0
        for last in range(first + 1, length - 1):
            # The reversed stretch grows at its front, so its goods ride through all of the rest.
            weight = here.weight[stops[last]]
            inside += _leg(here, stops[last], stops[last - 1], mass + weight) + weight * slope
            slope += here.alpha[stops[last], stops[last - 1]]
            change = inside + _leg(here, stops[first - 1], stops[last], mass)
            change += _leg(here, stops[first], stops[last + 1], profile[MASS, last])
            change -= profile[BEFORE, last + 1] - profile[BEFORE, first - 1]
            if change < least:
                least, best_first, best_last = change, first, last
    reverse(stops, best_first, best_last)


@uncounted
def improve(here: Any, stops: Any, length: int) -> float:
    """A few passes of reversing a stretch and of moving single stops. Returns the tour's energy."""
    kwh = measure(here, stops, length)
    for _ in range(MOST_PASSES if length > 3 else 0):
        before = kwh
        _best_reversal(here, stops, length)
        for at in range(1, length - 1):
            place = stops[at]
            for later in range(at, length - 1):
                stops[later] = stops[later + 1]
            kwh = insert(here, stops, length - 1, place)
        if kwh > before - 1e-9:
            break
    return kwh


@uncounted
def expected_detours(here: Any, stops: Any, length: int, chances: Any, first: int, epochs: int) -> float:
    """The expected energy that silent places, numbered from `first`, add if each is fitted in alone.

    Each requests with its chance at each of the first `epochs` stops, and can only be visited after that.
    """
    measure(here, stops, length)
    total, last = 0.0, length - 2
    for number, chance in enumerate(chances):
        least, expected = np.inf, 0.0
        for at in range(max(last, epochs - 1), -1, -1):
            least = min(least, detour(here, stops, min(at, last), first + number))
            if at < epochs:
                expected = chance * least + (1 - chance) * expected
        total += expected
    return total
