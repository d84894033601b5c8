"""Meuth's hybrid: the critic without an actor. It scores every legal option and takes the lowest."""

from typing import Any

from fleetsim.choices.encoding import Encoding
from fleetsim.scenario.model import Scenario

from .critic import CriticAgent
from .networks import Initializers, Tensor
from .settings import CriticLearner, default_schedule, meuth_schedule


class Hybrid(CriticLearner):
    name = "hybrid"

    @classmethod
    def defaults(cls, scenario: Scenario, paper: bool) -> dict[str, Any]:
        return meuth_schedule(scenario) if paper else default_schedule(scenario)

    def agent(self, encoding: Encoding, seed: int) -> "HybridAgent":
        return HybridAgent(self, encoding, Initializers(seed))


class HybridAgent(CriticAgent):
    def scores(self, state: Tensor, features: Tensor, legal: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        return self.critic.all(state, self.actions(features)), memory
