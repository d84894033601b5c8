from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fleetsim.choices.tours import expected_detours, improve, insert, measure, new_round


def random_round(seed, places):
    rng, here = np.random.default_rng(seed), new_round(places)
    here.alpha[:], here.beta[:] = rng.uniform(-0.2, 1, (2, places, places))
    here.weight[:] = rng.uniform(0, 2, places)
    return here


def energy(here, stops):
    masses = np.cumsum(here.weight[list(stops)])
    legs = zip(stops, stops[1:], masses, strict=False)
    return sum(here.alpha[a, b] * mass + here.beta[a, b] for a, b, mass in legs)


@given(st.integers(0, 10**6))
def test_an_insertion_is_the_cheapest(seed):
    here, stops = random_round(seed, 6), np.array([0, 2, 3, 4, 1, -1])
    least = min(energy(here, [*stops[:at], 5, *stops[at:5]]) for at in range(1, 5))
    assert insert(here, stops, 5, 5) == pytest.approx(least)
    assert measure(here, stops, 6) == pytest.approx(least)


@given(st.integers(0, 10**6))
def test_improving_keeps_the_stops_and_lies_between_the_start_and_the_best(seed):
    here, stops = random_round(seed, 7), np.array([0, 2, 3, 4, 5, 6, 1])
    before, best = (
        energy(here, stops),
        min(energy(here, [0, *order, 1]) for order in permutations(range(2, 7))),
    )
    found = improve(here, stops, 7)
    assert (stops[0], sorted(stops[1:-1]), stops[-1]) == (0, [2, 3, 4, 5, 6], 1)
    assert found == pytest.approx(energy(here, stops))
    assert best - 1e-9 <= found <= before + 1e-9


def test_a_late_request_cannot_use_an_early_gap():
    here = new_round(4)
    line = np.array([0.0, 10.0, 6.0, 2.0])  # the start, the depot, an open request and a silent customer
    here.beta[:] = np.abs(line[:, None] - line)
    # It is on the way if it requests at the first stop; at the second the truck drives 4 back and forth.
    assert expected_detours(here, np.array([0, 2, 1]), 3, np.array([0.5]), 3, 2) == 0.5 * 0 + 0.25 * 8
