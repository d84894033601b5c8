"""The optimal assignment of waiting loads to trucks, in compiled code, where SciPy's cannot be called."""

import math
from typing import Any

import numpy as np

from fleetsim.engine.commands import SERVE
from fleetsim.engine.legs import arc
from fleetsim.engine.records import NONE
from fleetsim.jit import uncounted, uncounted_inline
from fleetsim.simulation.kernel import put

from .limits import fetching_cost

MOST_LOADS = 96  # the oldest so many are assigned: a long queue must not slow each decision
BARRED = 1e9  # the cost of a pair that cannot be

# A truck's row of the problem. After `assign`, `load` is its place in `loads`, or NONE.
CANDIDATE = np.dtype([("load", "i8"), ("costs", "f8", MOST_LOADS)], align=True)
# Working space for a row or column of either side, with the waiting loads' numbers in `request`.
SLOT = np.dtype(
    [(name, "i8") for name in ("request", "row", "previous", "seen")]
    + [(name, "f8") for name in ("row_price", "column_price", "slack")],
    align=True,
)


def assignment_size(trucks: int) -> int:
    """In float64 cells."""
    return (trucks * CANDIDATE.itemsize + (max(trucks, MOST_LOADS) + 1) * SLOT.itemsize) // 8


@uncounted_inline
def assignment_space(memory: Any, trucks: int) -> tuple[Any, Any]:
    split = trucks * (MOST_LOADS + 1)
    end = split + (max(trucks, MOST_LOADS) + 1) * 7
    return memory[:split].view(CANDIDATE), memory[split:end].view(SLOT)


@uncounted
def price_pairs(view: Any, candidates: Any, slots: Any, trip_weight: float, age_weight: float) -> int:
    """Fill in what each truck would take to fetch each load. Returns the count of loads.

    The weights matter only when loads outnumber trucks: short trips and old loads then go first.
    """
    loads, request = min(view.clock.waiting, MOST_LOADS), view.clock.oldest
    for place in range(loads):
        load = view.requests[request]
        slots[place].request, request = request, load.newer
        priority = 0.0
        if loads > len(candidates):
            priority = trip_weight * arc(view, load.origin, load.destination)[1]
            priority -= age_weight * (view.clock.now - load.released)
        for number in range(len(candidates)):
            candidates[number].costs[place] = min(BARRED, fetching_cost(view, number, load) + priority)
    return loads


@uncounted
def assign(candidates: Any, slots: Any, loads: int) -> None:
    """Shortest augmenting paths, with the smaller side as rows. Ties go to the lowest number."""
    trucks = len(candidates)
    by_load = loads <= trucks
    rows, columns = min(loads, trucks), max(loads, trucks)
    for place in range(columns + 1):
        slots[place].row, slots[place].row_price, slots[place].column_price = NONE, 0.0, 0.0
    for row in range(rows):
        _augment(candidates, slots, row, columns, by_load)
    for number in range(trucks):
        candidates[number].load = NONE
    for column in range(columns):
        row = slots[column].row
        number, load = (column, row) if by_load else (row, column)
        if row != NONE and candidates[number].costs[load] < BARRED / 2:
            candidates[number].load = load


@uncounted_inline
def _augment(candidates: Any, slots: Any, new_row: int, columns: int, by_load: bool) -> None:
    for column in range(columns + 1):
        slots[column].slack, slots[column].seen = math.inf, 0
    current = columns  # a spare column, from which the new row sets out
    slots[current].row = new_row
    while slots[current].row != NONE:
        slots[current].seen = 1
        row, step, following = slots[current].row, math.inf, 0
        for column in range(columns):
            slot = slots[column]
            if not slot.seen:
                cost = candidates[column].costs[row] if by_load else candidates[row].costs[column]
                cost -= slots[row].row_price + slot.column_price
                if cost < slot.slack:
                    slot.slack, slot.previous = cost, current
                if slot.slack < step:
                    step, following = slot.slack, column
        for column in range(columns + 1):
            slot = slots[column]
            if slot.seen:
                slots[slot.row].row_price += step
                slot.column_price -= step
            else:
                slot.slack -= step
        current = following
    while current != columns:
        previous = slots[current].previous
        slots[current].row, current = slots[previous].row, previous


@uncounted
def serve_assigned(view: Any, candidates: Any, slots: Any, commands: Any) -> int:
    """Commands for the idle trucks that have a load. A busy truck's load goes on waiting for it."""
    count = 0
    for place in range(view.clock.idle):
        number = view.idle[place]
        if candidates[number].load != NONE:
            count = put(commands, count, SERVE, number, slots[candidates[number].load].request)
    return count
