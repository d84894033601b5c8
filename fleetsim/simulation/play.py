"""Play a controller on a scenario, with either scheduler."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetsim.engine.commands import Command
from fleetsim.engine.records import FIGURES
from fleetsim.errors import ControllerError, InputError
from fleetsim.scenario.model import Scenario
from fleetsim.simulation.feasibility import require_feasible
from fleetsim.simulation.kernel import Kernel, replicate_kernel
from fleetsim.simulation.plugins import ControllerSpec
from fleetsim.simulation.processes import Process, World
from fleetsim.simulation.stepper import Simulation
from fleetsim.simulation.trace import describe_decision
from fleetsim.simulation.view import View

Decide = Callable[[View], Any]
ENGINES = ("simpy", "compiled")


def play(
    scenario: Scenario,
    spec: ControllerSpec,
    seed: int,
    engine: str = "simpy",
    processes: Sequence[Process] = (),
    trace: Callable[[str], None] | None = None,
) -> Simulation:
    """One replication, with its logs."""
    controller, kernel, simulation = _prepare(scenario, spec, engine, processes)
    with _blaming(spec, scenario):
        if kernel and engine == "compiled" and not trace:
            replicate_kernel(simulation.state, kernel, [seed], 0.0)
            simulation.refresh()
        else:
            decide = _wrap(kernel, scenario) if kernel else controller.decide
            _play_in_python(simulation, _traced(decide, trace) if trace else decide, seed, engine, processes)
    return simulation


def replicate(
    scenario: Scenario,
    spec: ControllerSpec,
    seeds: Any,
    engine: str = "compiled",
    processes: Sequence[Process] = (),
    warmup: float = 0.0,
) -> NDArray[np.void]:
    """The FIGURES of a replication for each seed. Their `seconds` include the simulator's own time."""
    controller, kernel, simulation = _prepare(scenario, spec, engine, processes)
    with _blaming(spec, scenario):
        if engine == "compiled" and hasattr(controller, "play_together"):
            return controller.play_together(scenario, seeds, warmup)
        if engine == "compiled" and kernel:
            replicate_kernel(simulation.state, kernel, [], warmup)  # compiles, outside the timing
            began = perf_counter()
            figures = replicate_kernel(simulation.state, kernel, seeds, warmup)
        else:
            figures, began = np.zeros(len(seeds), FIGURES), perf_counter()
            for row, seed in enumerate(seeds):
                # A fresh controller, so that no run depends on which others this process has played.
                decide = _wrap(kernel, scenario) if kernel else spec.build(scenario).decide
                _play_in_python(simulation, decide, seed, engine, processes)
                figures[row] = simulation.figures(warmup)
    figures["seconds"] = (perf_counter() - began) / max(1, len(seeds))
    return figures


def _prepare(
    scenario: Scenario, spec: ControllerSpec, engine: str, processes: Sequence[Process]
) -> tuple[Any, Kernel | None, Simulation]:
    if engine not in ENGINES:
        raise InputError(f"The engine is {engine!r}. Choose simpy or compiled.")
    if processes and engine != "simpy":
        raise InputError("SimPy processes cannot run on the compiled engine. Use --engine simpy.")
    require_feasible(scenario)
    controller = spec.build(scenario)
    kernel = controller.kernel(scenario.without_future) if hasattr(controller, "kernel") else None
    if kernel:
        kernel.entry_point()
    return controller, kernel, Simulation(scenario)


def _play_in_python(
    simulation: Simulation, decide: Decide, seed: int, engine: str, processes: Sequence[Process]
) -> None:
    simulation.restart(int(seed))
    view, apply = simulation.view, simulation.apply
    if engine == "simpy":
        World(simulation, processes).run(lambda: apply(decide(view)))
    else:
        while simulation.advance():
            apply(decide(view))


def _wrap(kernel: Kernel, scenario: Scenario) -> Decide:
    function, memory = kernel.entry_point(), np.zeros(kernel.memory)
    constants = np.ascontiguousarray(kernel.constants, np.float64)
    commands = np.zeros((len(scenario.vehicles), 3), np.int64)

    def decide(view: View) -> list[Command] | None:
        count = function(view.state, constants, memory, commands)
        return commands[:count].tolist() if count else None

    return decide


def _traced(decide: Decide, trace: Callable[[str], None]) -> Decide:
    def traced(view: View) -> Any:
        answer = decide(view)
        answer = list(answer) if isinstance(answer, Iterator) else answer
        trace(describe_decision(view, answer))
        return answer

    return traced


@contextmanager
def _blaming(spec: ControllerSpec, scenario: Scenario) -> Iterator[None]:
    try:
        yield
    except ControllerError as error:
        raise ControllerError(f"Controller {spec.label} on {scenario.name}: {error}") from None
