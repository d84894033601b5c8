"""Many episodes played side by side, each in a lane, and stepped in one compiled call."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload
from numba.typed import List
from numpy.typing import ArrayLike, NDArray

from fleetsim.choices.costs import command_cost, running_cost
from fleetsim.choices.dispatch import DispatchMenu
from fleetsim.choices.encoding import Encoding, fill_offer
from fleetsim.choices.luck import LUCK_WIDTH, add_luck
from fleetsim.choices.offer import WAIT, Offer
from fleetsim.engine.records import FIGURES
from fleetsim.jit import compiled
from fleetsim.scenario.model import Scenario
from fleetsim.simulation.feasibility import require_feasible
from fleetsim.simulation.figures import measure
from fleetsim.simulation.scheduler import advance, restart, submit
from fleetsim.simulation.stepper import Simulation

COST, MINUTES, FAILURES = range(3)


class Step(NamedTuple):
    """What followed each lane's pick, up to its next choice. All zero in a lane that had ended before."""

    cost: NDArray[np.float64]  # in minutes of service, or kWh
    minutes: NDArray[np.float64]
    failures: NDArray[np.float64]  # batteries run flat


class Episodes:
    """A lane for each scenario; they may differ in their start and horizon alone. Lanes begin ended.

    A decision with one option is taken without asking. `offer` is overwritten by each call.
    """

    def __init__(self, scenarios: Sequence[Scenario], encoding: Encoding) -> None:
        require_feasible(scenarios[0])
        self.encoding = encoding
        self.simulations = [Simulation(scenario) for scenario in scenarios]
        self.offer = Offer.empty(len(scenarios), encoding.shape)
        self.luck = np.zeros((len(scenarios), LUCK_WIDTH))  # of the last step; see choices.luck
        self._states = _new_list(self.simulations[0].state)
        for simulation in self.simulations[1:]:
            _append(self._states, simulation.state)
        self._reported = np.zeros((3, len(scenarios)))  # of the running totals, what steps have returned

    @property
    def ended(self) -> NDArray[np.bool_]:
        return np.logical_not(self.offer.legal.any(axis=1))

    def restart(self, lanes: ArrayLike, seeds: ArrayLike) -> None:
        """Begin an episode in each of these lanes. One that never has a choice ends at once."""
        lanes, seeds = np.array(lanes, np.int64), np.array(seeds, np.int64)
        _restart(self._states, self.encoding.menu, self.offer, self._reported, lanes, seeds, self.luck)

    def step(self, picks: ArrayLike) -> Step:
        """Take an option in every lane that has not ended. An episode's first step includes all before it."""
        picks, outcome = np.array(picks, np.int64), np.zeros_like(self._reported)
        if picks.shape != (len(self.simulations),):
            raise ValueError(f"Give one pick for each of the {len(self.simulations)} lanes.")
        _step(self._states, self.encoding.menu, self.offer, self._reported, picks, outcome, self.luck)
        return Step(*outcome)

    def figures(self, lanes: ArrayLike, warmup: float = 0.0) -> NDArray[np.void]:
        """The FIGURES of the episodes that have ended in these lanes."""
        lanes = np.array(lanes, np.int64)
        found = np.zeros(len(lanes), FIGURES)
        _measure(self._states, lanes, float(warmup), found)
        return found


# Numba's own methods of a list would be compiled anew in every process.
@compiled
def _new_list(state: Any) -> Any:
    states = List()
    states.append(state)
    return states


@compiled
def _append(states: Any, state: Any) -> None:
    states.append(state)


@compiled
def _take(state: Any, commands: Any, option: int) -> float:
    kind, truck, target = commands[option, 0], commands[option, 1], commands[option, 2]
    cost = 0.0 if kind == WAIT else command_cost(state.seen, kind, truck, target)
    submit(state, commands[option : option + 1], int(kind != WAIT))
    return cost


def _note_luck(view: Any, menu: Any, first_new: int, since: float, luck: Any) -> None:
    raise NotImplementedError("for compiled code only")


@overload(_note_luck)
def _where_known(view, menu, first_new, since, luck):  # type: ignore[no-untyped-def]
    if menu.instance_class is DispatchMenu:
        return lambda view, menu, first_new, since, luck: add_luck(view, menu, first_new, since, luck)
    return lambda view, menu, first_new, since, luck: None


@compiled
def _to_next_choice(state: Any, menu: Any, offer: Any, lane: int, luck: Any) -> float:
    """Returns the cost of the commands that were taken without asking."""
    cost, legal, clock = 0.0, offer.legal[lane], state.seen.clock
    released, since = clock.released, clock.now
    while advance(state):
        _note_luck(state.seen, menu, released, since, luck)
        released, since = clock.released, clock.now
        if fill_offer(state.seen, menu, offer, lane) > 1:
            return cost
        option = 0
        while not legal[option]:
            option += 1
        cost += _take(state, offer.commands[lane], option)
    legal[:] = False
    return cost


@compiled
def _restart(states: Any, menu: Any, offer: Any, reported: Any, lanes: Any, seeds: Any, luck: Any) -> None:
    for place, lane in enumerate(lanes):
        restart(states[lane], seeds[place])
        reported[COST, lane] = -_to_next_choice(states[lane], menu, offer, lane, luck[lane])
        reported[MINUTES, lane] = reported[FAILURES, lane] = 0.0


@compiled
def _step(states: Any, menu: Any, offer: Any, reported: Any, picks: Any, outcome: Any, luck: Any) -> None:
    luck[:] = 0.0
    for lane, pick in enumerate(picks):
        if not (0 <= pick < offer.legal.shape[1] and offer.legal[lane, pick]) and offer.legal[lane].any():
            raise ValueError("A pick is not among its lane's legal options.")
    for lane, pick in enumerate(picks):
        if not offer.legal[lane].any():
            continue
        state = states[lane]
        cost = _take(state, offer.commands[lane], pick)
        cost += _to_next_choice(state, menu, offer, lane, luck[lane])
        clock = state.seen.clock
        for row, total in enumerate((running_cost(state.seen), clock.now, float(clock.failures))):
            outcome[row, lane], reported[row, lane] = total - reported[row, lane], total
        outcome[COST, lane] += cost


@compiled
def _measure(states: Any, lanes: Any, warmup: float, figures: Any) -> None:
    for row, lane in enumerate(lanes):
        measure(states[lane], warmup, figures, row)
