"""Another controller, asked which of a learner's options it would take."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetsim.choices.offer import NO_OPTION, WAIT
from fleetsim.scenario.model import Scenario
from fleetsim.simulation.plugins import ControllerSpec
from fleetsim.simulation.view import View


class Guide:
    def __init__(self, name: str, scenario: Scenario, lanes: int) -> None:
        self._spec, self._scenario = ControllerSpec(name), scenario.without_future
        controller = self._spec.build(scenario)
        self._kernel = controller.kernel(self._scenario) if hasattr(controller, "kernel") else None
        self._function: Any = self._kernel and self._kernel.entry_point()
        self._memory: list[Any] = [None] * lanes
        self._commands = np.zeros((len(scenario.vehicles), 3), np.int64)

    def forget(self, lanes: Iterable[int]) -> None:
        for lane in lanes:
            self._memory[lane] = None

    def is_new(self, lane: int) -> bool:
        return self._memory[lane] is None

    def pick(self, view: View, lane: int, options: NDArray[np.int64]) -> int:
        """One of the guide's commands; else one of the same kind and truck; else waiting, or the first."""
        wanted, offered = self._ask(view, lane), options.tolist()
        for length in (3, 2):
            starts = [option[:length] for option in offered]
            for command in wanted:
                if command[:length] in starts:
                    return starts.index(command[:length])
        kinds = [kind for kind, _, _ in offered]
        return kinds.index(WAIT) if WAIT in kinds else int(np.argmax(options[:, 0] != NO_OPTION))

    def _ask(self, view: View, lane: int) -> list[list[int]]:
        if self._kernel is None:
            if self.is_new(lane):
                self._memory[lane] = self._spec.build(self._scenario)
            return [list(command) for command in self._memory[lane].decide(view) or ()]
        if self.is_new(lane):
            self._memory[lane] = np.zeros(self._kernel.memory)
        count = self._function(view.state, self._kernel.constants, self._memory[lane], self._commands)
        return self._commands[:count].tolist()
