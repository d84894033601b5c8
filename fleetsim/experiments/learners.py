"""Measuring learners fairly: training those named without a folder, and keeping off the orders they saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fleetsim.experiments.fingerprint import fingerprint, log_fingerprint
from fleetsim.experiments.folder import MODEL, read_json
from fleetsim.plugins import ControllerSpec
from fleetsim.scenario.model import Scenario


@dataclass(frozen=True)
class School:
    """Trains the learners of one study into `folder`, each once."""

    folder: Path
    seed: int
    training_seeds: int
    preset: str | None
    progress: bool

    def models(self, scenario: Scenario, spec: ControllerSpec) -> list[ControllerSpec]:
        """One saved model for each training seed."""
        seeds = [(self.seed + offset) % 2**32 for offset in range(self.training_seeds)]
        return [ControllerSpec(str(self._trained(scenario, spec, seed)), {}) for seed in seeds]

    def _trained(self, scenario: Scenario, spec: ControllerSpec, seed: int) -> Path:
        from fleetsim.experiments.train import train

        finished = self.folder / f"{spec.label}-{seed}-{fingerprint(scenario, spec, self.preset)[:8]}"
        if not finished.exists():
            unfinished = finished.with_name(f"{finished.name}.unfinished")
            train(
                scenario,
                spec.reference,
                out=unfinished,
                preset=self.preset,
                seed=seed,
                resume=unfinished.exists(),
                settings=spec.settings,
                progress=self.progress,
            )
            unfinished.rename(finished)
        return finished


def unseen_part(scenario: Scenario, specs: Sequence[ControllerSpec]) -> tuple[Scenario, list[str]]:
    """The scenario to measure on, and notes: only the later part of a log that a learner trains on."""
    if scenario.orders is None:
        return scenario, []
    learners = [spec.label for spec in specs if spec.needs_training(scenario) or _saw(spec, scenario)]
    if not learners:
        return scenario, []
    from fleetsim.scenario.fit import split_log

    later = split_log(scenario)[1]
    assert later.orders is not None
    return later, [
        f"Only the last {len(later.orders):,} of the {len(scenario.orders):,} orders are played, "
        f"since the earlier ones trained {' and '.join(learners)}."
    ]


def _saw(spec: ControllerSpec, scenario: Scenario) -> bool:
    folder = spec.model_folder
    return folder is not None and read_json(folder / MODEL).get("log") == log_fingerprint(scenario)
