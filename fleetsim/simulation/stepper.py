"""A simulation as Python sees it: `advance` to the next decision, then `apply` commands."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from fleetsim.engine.commands import Command
from fleetsim.engine.records import FIGURES
from fleetsim.engine.state import STATE, state_of
from fleetsim.errors import ControllerError
from fleetsim.jit import compiled, entry_point
from fleetsim.scenario.model import Scenario
from fleetsim.simulation.figures import measure
from fleetsim.simulation.sampling import new_sample, resample
from fleetsim.simulation.scheduler import advance, restart, submit
from fleetsim.simulation.view import View


class Simulation:
    """One replication on the compiled scheduler."""

    def __init__(self, scenario: Scenario, seed: int = 0, state: Any = None) -> None:
        self.scenario = scenario
        self.state = state_of(scenario) if state is None else state
        self._advance = entry_point(advance, STATE)
        self._submit = entry_point(submit, STATE, types.int64[:, ::1], types.int64)
        self._commands = np.zeros((len(scenario.vehicles), 3), np.int64)
        self._cells = self._commands.reshape(-1).data
        if state is None:
            self.restart(seed)
        else:
            self.refresh()

    def restart(self, seed: int) -> None:
        entry_point(restart, STATE, types.int64)(self.state, seed)
        self.refresh()

    def refresh(self) -> None:
        """Renew the view after compiled code has restarted the state, which may move its arrays."""
        self.view = View(self.scenario.without_future, _view_of(self.state), _sample)

    def advance(self) -> bool:
        """Play on until a decision is open (True) or the run is over (False)."""
        return self._advance(self.state)

    def apply(self, commands: Iterable[Command] | None) -> None:
        """Answer the open decision. No commands mean wait."""
        cells, filled = self._cells, 0
        try:
            for command in commands or ():
                cells[filled], cells[filled + 1], cells[filled + 2] = command
                filled += 3
        except (TypeError, ValueError, IndexError) as error:
            if error.__traceback__ and error.__traceback__.tb_next:  # a fault inside the user's generator
                raise
            raise ControllerError(
                f"at minute {self.view.now:g} it answered {commands!r}. Return None or a list of at most one "
                "command a truck, such as [fleetsim.serve(truck, request)], made of whole numbers."
            ) from None
        self._submit(self.state, self._commands, filled // 3)

    def figures(self, warmup: float = 0.0) -> np.void:
        found = np.zeros(1, FIGURES)
        measure(self.state, float(warmup), found, 0)
        return found[0]

    @property
    def requests(self) -> NDArray[np.void]:
        return self.view.requests

    @property
    def legs(self) -> NDArray[np.void]:
        """In the order in which they ended."""
        return _logs(self.state)[0]

    @property
    def charges(self) -> NDArray[np.void]:
        return _logs(self.state)[1]


def _sample(view: View, seed: int, minutes: float) -> Simulation:
    return Simulation(view.scenario, state=_logging_sample(view.state, seed, minutes))


@compiled
def _logging_sample(view: Any, seed: int, minutes: float) -> Any:
    sample = new_sample(view)
    resample(sample, view, seed, minutes)
    sample.progress.logging = 1
    for request in range(view.clock.released):
        sample.seen.requests[request] = view.requests[request]
    return sample


@compiled
def _view_of(state: Any) -> Any:
    return state.seen


@compiled
def _logs(state: Any) -> tuple[Any, Any]:
    return state.legs[: state.progress.legs], state.charges[: state.progress.charges]
