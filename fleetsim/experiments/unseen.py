"""Keeping the orders that a learner has trained on out of its measurement."""

from collections.abc import Sequence

from fleetsim.errors import InputError
from fleetsim.experiments.fingerprint import log_fingerprint
from fleetsim.files import read_json
from fleetsim.scenario.fit import split_log
from fleetsim.scenario.model import Scenario
from fleetsim.simulation.plugins import MODEL, ControllerSpec

_USUAL_SHARE = 0.5  # of a log, that `train` learns from


def unseen_part(scenario: Scenario, specs: Sequence[ControllerSpec]) -> tuple[Scenario, list[str]]:
    """The scenario to measure on, and notes: only the later part of a log that a learner trains on."""
    if scenario.orders is None:
        return scenario, []
    history = scenario.settings.demand.history or 0
    shares = {spec.label: _share_seen(spec, scenario) for spec in specs}
    learners, share = " and ".join(label for label in shares if shares[label] > history), max(shares.values())
    if not learners:
        return scenario, []
    if history:
        raise InputError(
            f"demand.history is {history:g}, but {learners} trained on the first {share:.0%} of this log and "
            f"would be measured on orders that it has seen. Set demand.history={share:g}."
        )
    later = split_log(scenario, share)[1]
    assert later.orders is not None
    return later, [
        f"Only the last {len(later.orders):,} of the {len(scenario.orders):,} orders are played, "
        f"since the earlier ones trained {learners}."
    ]


def _share_seen(spec: ControllerSpec, scenario: Scenario) -> float:
    if spec.needs_training(scenario):
        return scenario.settings.demand.history or _USUAL_SHARE
    model = read_json(spec.model_folder / MODEL) if spec.model_folder else {}
    return model.get("history") or _USUAL_SHARE if model.get("log") == log_fingerprint(scenario) else 0
