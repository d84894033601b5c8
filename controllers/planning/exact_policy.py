"""The dynamic program for one truck with no battery and requests released by legs.

A state is the set of customers visited, the last of them, and which of the uncertain customers
not yet visited have a request open. Customers are numbered with the uncertain ones first, so a
visited set's states form a block: a row for each place where the truck may stand, and a column
for each open set, whose bits are those of the unvisited uncertain customers packed together.
"""

from typing import Any

import numpy as np

from fleetsim.jit import compiled, uncounted_inline


def table_bytes(known: int, uncertain: int) -> float:
    """A close estimate of the memory that `solve` takes: the policy, two layers of values, the indexes."""
    sets, customers = 2.0 ** min(known + uncertain, 200), known + uncertain
    states = sets * 1.5 ** min(uncertain, 200) * (known / 2 + uncertain / 3) + 2.0 ** min(uncertain, 200)
    widest_layer = min(1.0, 0.85 / max(customers, 1) ** 0.5)
    return states * (1 + 16 * widest_layer) + 17 * sets


@uncounted_inline
def _count(bits: int) -> int:
    count = 0
    while bits:
        bits, count = bits & (bits - 1), count + 1
    return count


@uncounted_inline
def _shape(visited: int, uncertain: int) -> tuple[int, int]:
    return max(1, _count(visited)), 1 << _count(~visited & ((1 << uncertain) - 1))


@compiled
def block_starts(customers: int, uncertain: int) -> Any:
    """Where each visited set's block begins in the policy; the last entry is the policy's size."""
    starts = np.zeros((1 << customers) + 1, np.int64)
    for visited in range(1 << customers):
        rows, columns = _shape(visited, uncertain)
        starts[visited + 1] = starts[visited] + rows * columns
    return starts


@compiled
def state_number(start: int, visited: int, last: int, requested: int, uncertain: int) -> int:
    """A state's place in the policy, from its block's start. `last` is ignored at the depot."""
    column = width = 0
    for customer in range(uncertain):
        if not visited >> customer & 1:
            column |= (requested >> customer & 1) << width
            width += 1
    return start + (_count(visited & ((1 << last) - 1)) << width) + column


@compiled
def solve(
    alpha: Any, beta: Any, weights: Any, chances: Any, curb_kg: float, epochs: int, policy: Any
) -> float:
    """The least expected energy. The depot is the last node; `chances` are the uncertain ones' per leg.

    Fills `policy`, unless it is empty, with the next customer wherever one is open.
    """
    customers, uncertain = len(weights), len(chances)
    starts = block_starts(customers, uncertain)
    places = np.empty(1 << customers, np.int64)  # of each block within its layer
    sizes = np.zeros(customers + 1, np.int64)
    for visited in range(1 << customers):
        places[visited] = sizes[_count(visited)]
        sizes[_count(visited)] += starts[visited + 1] - starts[visited]
    layer, later = np.empty(sizes.max()), np.empty(sizes.max())
    onward, stands = np.empty((customers, 1 << uncertain)), np.empty(customers + 1, np.int64)
    aheads, chosen = np.empty(customers, np.int64), np.zeros(1 << uncertain)
    for legs in range(customers, -1, -1):
        layer, later = later, layer
        for visited in range(1 << customers):
            if _count(visited) != legs:
                continue
            mass, stands[0] = curb_kg, customers
            for customer in range(customers):
                if visited >> customer & 1:
                    stands[_count(visited & ((1 << customer) - 1))], mass = customer, mass + weights[customer]
            _look_ahead(later, places, visited, uncertain, aheads, onward)
            rows, columns = _shape(visited, uncertain)
            known_are_done = visited >> uncertain == (1 << (customers - uncertain)) - 1
            for row in range(rows):
                here, first = stands[row], places[visited] + row * columns
                for column in range(columns):
                    layer[np.uint64(first + column)] = np.inf
                if known_are_done:  # and in the first column no one else is open
                    layer[first] = alpha[here, customers] * mass + beta[here, customers]
                for option in range(customers - legs):
                    leg = alpha[here, aheads[option]] * mass + beta[here, aheads[option]]
                    _consider(layer, first, columns, leg, onward, option, aheads[option], chosen)
                if len(policy):
                    for column in range(columns):
                        policy[np.uint64(starts[visited] + row * columns + column)] = chosen[column]
            if 0 < legs <= epochs:
                _expect(layer, places[visited], rows * columns, visited, chances)
    return layer[0]


@uncounted_inline
def _look_ahead(later: Any, places: Any, visited: int, uncertain: int, aheads: Any, onward: Any) -> None:
    """List the unvisited customers, each with its value on arrival in every column; inf where not open."""
    option, bit, columns = 0, 1, _shape(visited, uncertain)[1]
    for customer in range(len(aheads)):
        if visited >> customer & 1:
            continue
        block, row = places[visited | 1 << customer], _count(visited & ((1 << customer) - 1))
        if customer < uncertain:
            # The next block lacks this customer's bit.
            for column in range(columns):
                packed = (column & (bit - 1)) | (column >> 1 & -bit)
                value = later[np.uint64(block + row * (columns // 2) + packed)]
                onward[option, column] = value if column & bit else np.inf
            bit *= 2
        else:
            for column in range(columns):
                onward[option, column] = later[np.uint64(block + row * columns + column)]
        aheads[option], option = customer, option + 1


@uncounted_inline
def _consider(
    layer: Any, first: int, columns: int, leg: float, onward: Any, option: int, customer: float, chosen: Any
) -> None:
    # Unsigned indexes, and choices as wide as the values, let this loop be vectorised.
    for column in range(np.uint64(columns)):
        cell, cost = np.uint64(first) + column, leg + onward[np.uint64(option), column]
        value, choice = layer[cell], chosen[column]
        layer[cell], chosen[column] = cost if cost < value else value, customer if cost < value else choice


@uncounted_inline
def _expect(layer: Any, block: int, size: int, visited: int, chances: Any) -> None:
    """Turn values after a leg's requests into values before them, one silent customer at a time."""
    bit = 1
    for customer in range(len(chances)):
        if visited >> customer & 1:
            continue
        chance = chances[customer]
        for pair in range(size // 2):
            silent = np.uint64(block + pair + (pair & -bit))
            layer[silent] += chance * (layer[silent + np.uint64(bit)] - layer[silent])
        bit *= 2
