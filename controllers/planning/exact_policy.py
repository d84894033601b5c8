"""The dynamic program for one truck with no battery and requests released by legs.

A state is the set of customers visited, the last of them, and which of the uncertain customers
not yet visited have a request open. Customers are numbered with the uncertain ones first, so a
visited set's states form a block: a row for each place where the truck may stand, and a column
for each open set, whose bits are those of the unvisited uncertain customers packed together.
"""

from typing import Any

import numpy as np

from fleetsim.jit import compiled, inlined

HOME = 255


def table_bytes(known: int, uncertain: int) -> float:
    """An upper bound on the memory that `solve` takes: the policy, two layers of values, the indexes."""
    sets, customers = 2.0 ** min(known + uncertain, 200), known + uncertain
    states = sets * 1.5 ** min(uncertain, 200) * (known / 2 + uncertain / 3) + 2.0 ** min(uncertain, 200)
    widest_layer = min(1.0, 0.85 / max(customers, 1) ** 0.5)
    return states * (1 + 16 * widest_layer) + 17 * sets


@inlined
def _count(bits: int) -> int:
    count = 0
    while bits:
        bits, count = bits & (bits - 1), count + 1
    return count


@inlined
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

    Fills `policy`, unless it is empty, with the next customer or HOME.
    """
    customers, uncertain = len(weights), len(chances)
    starts = block_starts(customers, uncertain)
    places = np.empty(1 << customers, np.int64)  # of each block within its layer
    sizes = np.zeros(customers + 1, np.int64)
    for visited in range(1 << customers):
        places[visited] = sizes[_count(visited)]
        sizes[_count(visited)] += starts[visited + 1] - starts[visited]
    layer, later = np.empty(sizes.max()), np.empty(sizes.max())
    onward = np.empty(1 << uncertain)
    unkept = np.empty((customers + 1) << uncertain, np.uint8)
    for legs in range(customers, -1, -1):
        layer, later = later, layer
        for visited in range(1 << customers):
            if _count(visited) != legs:
                continue
            size = starts[visited + 1] - starts[visited]
            values = layer[places[visited] : places[visited] + size]
            choices = policy[starts[visited] : starts[visited + 1]] if len(policy) else unkept[:size]
            _choose(alpha, beta, weights, curb_kg, uncertain, visited, places, later, onward, values, choices)
            if 0 < legs <= epochs:
                _expect(values, visited, chances)
    return layer[0]


@compiled
def _choose(
    alpha: Any,
    beta: Any,
    weights: Any,
    mass: float,
    uncertain: int,
    visited: int,
    places: Any,
    later: Any,
    onward: Any,
    values: Any,
    choices: Any,
) -> None:
    """Fill one block with the best next stop and its cost, from the values of the layer after."""
    depot = len(weights)
    rows, columns = _shape(visited, uncertain)
    stands = np.full(rows, depot)
    row = 0
    for customer in range(depot):
        if visited >> customer & 1:
            stands[row], row, mass = customer, row + 1, mass + weights[customer]
    values[:], choices[:] = np.inf, HOME
    if visited >> uncertain == (1 << (depot - uncertain)) - 1:
        for row in range(rows):
            values[row * columns] = alpha[stands[row], depot] * mass + beta[stands[row], depot]
    bit = 1
    for customer in range(depot):
        if visited >> customer & 1:
            continue
        block, arrival = places[visited | 1 << customer], _count(visited & ((1 << customer) - 1))
        if customer < uncertain:
            # Only columns with this customer's bit may go there, and the next block lacks that bit.
            for column in range(columns):
                packed = (column & (bit - 1)) | (column >> 1 & -bit)
                onward[column] = later[block + arrival * (columns // 2) + packed] if column & bit else np.inf
            bit *= 2
        else:
            for column in range(columns):
                onward[column] = later[block + arrival * columns + column]
        for row in range(rows):
            leg = alpha[stands[row], customer] * mass + beta[stands[row], customer]
            first = np.uint64(row * columns)  # unsigned indexes let the loop be vectorised
            for offset in range(np.uint64(columns)):
                cost, cell = leg + onward[offset], first + offset
                better = cost < values[cell]
                values[cell] = cost if better else values[cell]
                choices[cell] = customer if better else choices[cell]


@compiled
def _expect(values: Any, visited: int, chances: Any) -> None:
    """Turn values after a leg's requests into values before them, one silent customer at a time."""
    bit = 1
    for customer in range(len(chances)):
        if visited >> customer & 1:
            continue
        chance = chances[customer]
        for first in range(0, len(values), 2 * bit):
            for cell in range(first, first + bit):
                silent, asked = np.uint64(cell), np.uint64(cell + bit)
                values[silent] += chance * (values[asked] - values[silent])
        bit *= 2
