"""`lookahead` for routing: `replan`, with plans judged by rollouts on sampled futures."""

from typing import Any

import numpy as np
from pydantic import Field

from fleetsim.jit import compiled
from fleetsim.scenario.model import Scenario
from fleetsim.simulation.kernel import Kernel

from . import replan
from .anticipation import anticipate, best_opening, draw_futures
from .chart import silent_customers
from .driving import begin_trip
from .fleet_plan import LENGTH, RELEASED, follow, is_out_of_date, plan_size, recall, remember

SAMPLES, ROLLOUTS, REPLAN = range(3)  # places in the constants; those of `replan` follow


class Lookahead(replan.Replan):
    """Plans for the open requests so as to do best over sampled future ones."""

    samples: int = Field(200, ge=1, le=100_000)  # futures drawn at a decision
    rollouts: int = Field(6000, ge=1, le=10**9)  # the budget of a decision: plans played on a future

    def kernel(self, scenario: Scenario) -> Kernel:
        constants = np.concatenate([[self.samples, self.rollouts], self.constants(scenario)])
        return Kernel(decide, constants, plan_size(scenario) + 1)


@compiled
def decide(view: Any, constants: Any, memory: Any, commands: Any) -> int:
    """The memory is a fleet plan, and then 1 if that plan expects more requests."""
    silent = silent_customers(view)
    if not len(silent) or not view.clock.waiting:
        if memory[-1]:
            memory[RELEASED], memory[-1] = -1, 0
        return replan.decide(view, constants[REPLAN:], memory, commands)
    if is_out_of_date(view, memory) or len(view.trucks) == 1:
        chart, plan, length = recall(view, memory, silent)
        rival = plan.copy()
        rival_length = replan.optimise(view, chart, rival, length, constants[REPLAN:], not memory[LENGTH])
        futures, electric = draw_futures(view, chart, int(constants[SAMPLES])), view.rules.electric != 0
        length = anticipate(
            chart, plan, length, rival, rival_length, futures, int(constants[ROLLOUTS]), electric, view.rng
        )
        remember(view, chart, plan, length, memory)
        memory[-1] = 1
        if electric and chart.first_start == len(chart.nodes) - 1:
            return begin_trip(
                chart, plan[:length], best_opening(chart, plan, length, futures), True, commands
            )
    return follow(view, memory, commands)
