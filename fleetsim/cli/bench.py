"""`fleetsim bench`"""

from typing import Annotated

from typer import Argument, Option

import fleetsim
from fleetsim.cli import options
from fleetsim.cli.show import show_study

_GAP = "Measure the gap to the exact optimum in routing. By default, where solving takes no time."


def command(
    scenarios: Annotated[
        list[str], Argument(metavar="SCENARIO...", help="Files, folders, bundled names or suites.")
    ],
    controllers: options.Controllers = None,
    replications: options.Replications = None,
    set_: options.Set = None,
    seed: options.Seed = 0,
    objective: options.Objective = None,
    warmup: options.Warmup = 0,
    precision: options.Precision = None,
    max_replications: options.MaxReplications = 100_000,
    gap: Annotated[bool | None, Option("--gap/--no-gap", help=_GAP, show_default=False)] = None,
    training_seeds: options.TrainingSeeds = 1,
    preset: options.Preset = None,
    engine: options.Engine = None,
    processes: options.Processes = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    resume: options.Resume = False,
    json: options.Json = False,
) -> None:
    """Compare controllers on the same replications."""
    show_study(fleetsim.bench, **locals())
