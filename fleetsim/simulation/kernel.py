"""Compiled controllers: one function of a fixed signature, which either scheduler can call."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from fleetsim.engine.records import FIGURES
from fleetsim.engine.state import STATE, VIEW
from fleetsim.jit import compiled, uncounted
from fleetsim.simulation.figures import measure
from fleetsim.simulation.scheduler import advance, restart, submit

_ARGUMENTS = (VIEW, types.float64[::1], types.float64[::1], types.int64[:, ::1])
_FUNCTION = types.FunctionType(types.int64(*_ARGUMENTS))


@dataclass(frozen=True)
class Kernel:
    """`function(view, constants, memory, commands)` fills rows of `commands` and returns how many.

    All runs share `constants`. Each run starts with `memory` zeros. `commands` has a row for each truck.
    """

    function: Any
    constants: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    memory: int = 0

    def entry_point(self) -> Callable[..., int]:
        return self.function.compile(_FUNCTION.signature)


@uncounted
def put(commands: Any, row: int, kind: int, truck: int, target: int) -> int:
    """Write a command into this row, and return the new count."""
    commands[row, 0], commands[row, 1], commands[row, 2] = kind, truck, target
    return row + 1


def replicate_kernel(state: Any, kernel: Kernel, seeds: Any, warmup: float) -> NDArray[np.void]:
    """Play a replication for each seed without leaving compiled code. The last stays in `state`."""
    kernel.entry_point()
    floats, figures = types.float64[::1], np.zeros(len(seeds), FIGURES)
    signature = (STATE, _FUNCTION, floats, floats, types.int64[::1], types.float64, numba.typeof(figures))
    play_all = _play_all.compile(signature)  # type: ignore[attr-defined]
    constants = np.ascontiguousarray(kernel.constants, np.float64)
    play_all(
        state, kernel.function, constants, np.zeros(kernel.memory), np.array(seeds, np.int64), warmup, figures
    )
    return figures


@compiled
def _play_all(
    state: Any, function: Any, constants: Any, memory: Any, seeds: Any, warmup: float, figures: Any
) -> None:
    view = state.seen
    commands = np.empty((len(view.trucks), 3), np.int64)
    for row in range(len(seeds)):
        restart(state, seeds[row])
        for place in range(len(memory)):
            memory[place] = 0.0
        while advance(state):
            submit(state, commands, function(view, constants, memory, commands))
        measure(state, warmup, figures, row)
