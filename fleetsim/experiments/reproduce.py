"""A study's published figures beside what its paper preset and the default give here."""

import math
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fleetsim.engine.play import replicate
from fleetsim.errors import InputError, suggestion
from fleetsim.experiments.conditions import check_count
from fleetsim.experiments.fingerprint import fingerprint
from fleetsim.experiments.folder import MODEL, heading, read_json, study_folder
from fleetsim.experiments.intervals import mean_interval, percent_interval
from fleetsim.experiments.learners import School
from fleetsim.experiments.published import PAPERS, Published
from fleetsim.experiments.reproduction import Reproduction
from fleetsim.plugins import ControllerSpec
from fleetsim.scenario.load import load_scenario
from fleetsim.scenario.model import Scenario
from fleetsim.seeds import replication_seeds

MOST_BUDGET = 100


def reproduce(
    paper: str,
    *,
    budget: float = 1.0,
    tables: Sequence[str] | str | None = None,
    replications: int | None = None,
    training_seeds: int = 1,
    seed: int = 0,
    out: str | Path | None = None,
    overwrite: bool = False,
    progress: Callable[[str], None] | None = None,
) -> Reproduction:
    """Train and measure the learners of `meuth` or `thesis`.

    `budget` is the share of each full training. Given the same `out` again, it goes on where it stopped.
    `progress` is called with a line of text as each row begins.
    """
    rows = _chosen_rows(paper, tables)
    if not 0 < budget <= MOST_BUDGET:
        raise InputError(f"--budget is {budget}. Give a share above 0 and up to {MOST_BUDGET}, such as 0.1.")
    check_count("replications", replications, 1_000_000, least=2)
    check_count("training-seeds", training_seeds, 100)
    seeds = replication_seeds(seed, replications or PAPERS[paper].replications)
    design = {
        "paper": paper, "tables": list(dict.fromkeys(row.table for row in rows)), "budget": budget,
        "replications": len(seeds), "training_seeds": training_seeds, "seed": seed,
    }  # fmt: skip
    with tempfile.TemporaryDirectory(prefix="fleetsim-") as scratch:
        folder = Path(scratch) if out is None else study_folder(out, fingerprint(design), overwrite, False)
        schools = {
            preset: School(folder / "models", seed, training_seeds, preset, progress is not None)
            for preset in ("paper", "default")
        }
        trials, entries = _Trials(schools, budget, seeds), []
        for number, row in enumerate(rows, 1):
            if progress:
                actions = f", actions from {row.actions}" if row.actions else ""
                progress(f"{number} of {len(rows)}: {row.controller} on {row.scenario}{actions}")
            entries.append(trials.entry(row))
    reproduction = Reproduction(heading("reproduce") | design | {"results": entries})
    if out is not None:
        reproduction.write(folder)
    return reproduction


def _chosen_rows(paper: str, tables: Sequence[str] | str | None) -> list[Published]:
    if paper not in PAPERS:
        raise InputError(f"There is no study {paper!r} to reproduce. {suggestion(paper, PAPERS)}")
    known = PAPERS[paper].titles
    wanted = [
        name.strip() for name in (tables.split(",") if isinstance(tables, str) else map(str, tables or ()))
    ]
    for name in wanted:
        if name not in known:
            raise InputError(f"{paper} has no table {name!r}. Choose from: {', '.join(known)}.")
    return [row for row in PAPERS[paper].rows if not wanted or row.table in wanted]


class _Trials:
    """Trains and plays each controller once, however many rows show it."""

    def __init__(self, schools: Mapping[str, School], budget: float, seeds: Any) -> None:
        self._schools, self._budget, self._seeds = schools, budget, seeds
        self._played: dict[tuple[str, str], Any] = {}

    def entry(self, row: Published) -> dict[str, Any]:
        scenario = load_scenario(row.scenario)
        entry = {
            "table": row.table, "scenario": row.scenario, "controller": row.controller,
            "actions": row.actions, "baseline": row.baseline,
            "figure": "difference_percent" if row.baseline else "service_minutes",
            "published": row.figure, "published_case": row.case, "published_train_hours": row.hours,
        }  # fmt: skip
        for preset in self._schools:
            if preset == "default" or row.figure is not None:
                entry |= self._measure(scenario, row, preset)
        return entry

    def _measure(self, scenario: Scenario, row: Published, preset: str) -> dict[str, Any]:
        specs, seconds = [ControllerSpec(row.controller)], math.nan
        if specs[0].needs_training(scenario):
            settings = budgeted(scenario, row, preset == "paper", self._budget)
            specs = self._schools[preset].models(scenario, ControllerSpec(row.controller, settings))
            seconds = float(np.mean([read_json(Path(s.reference) / MODEL)["train_seconds"] for s in specs]))
        runs = self._runs(scenario, specs)
        if row.baseline:
            baseline = self._runs(scenario, [ControllerSpec(row.baseline)])
            figure = percent_interval(runs["energy_kwh"], baseline["energy_kwh"])
        else:
            figure = mean_interval(runs["service_minutes"])
        return {
            preset: figure._asdict(),
            f"{preset}_energy_kwh": mean_interval(runs["energy_kwh"])._asdict(),
            f"{preset}_train_seconds": seconds,
        }

    def _runs(self, scenario: Scenario, specs: Sequence[ControllerSpec]) -> Any:
        for spec in specs:
            if (scenario.name, spec.reference) not in self._played:
                self._played[scenario.name, spec.reference] = replicate(scenario, spec, self._seeds)
        return np.stack([self._played[scenario.name, spec.reference] for spec in specs])


def budgeted(scenario: Scenario, row: Published, paper: bool, budget: float) -> dict[str, Any]:
    """The settings that shrink or stretch a row's training, with its schedule of ε, to this share."""
    kind, own = ControllerSpec(row.controller).controller_class(scenario), dict(row.settings if paper else {})
    whole = kind(**kind.defaults(scenario, paper) | own)
    unit = "decisions" if whole.episodes is None else "episodes"
    own[unit] = max(round(getattr(whole, unit) * budget), 1)
    if whole.epsilon_drop:
        own["epsilon_drop"] = min(whole.epsilon_drop / budget, 1.0)
    return own
