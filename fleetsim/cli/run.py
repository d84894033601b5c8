"""`fleetsim run`"""

from typing import Annotated

from typer import Option

import fleetsim
from fleetsim.cli import options
from fleetsim.cli.show import compiling_notice, show
from fleetsim.cli.terminal import json_output, printable


def command(
    scenario: options.ScenarioArgument,
    controller: options.Controller = "nearest",
    set_: options.Set = None,
    seed: options.Seed = 0,
    replication: Annotated[int, Option(help="Play this replication of a bench with the same seed.")] = 0,
    warmup: options.Warmup = 0,
    engine: options.Engine = None,
    process: options.Processes = None,
    trace: Annotated[bool, Option("--trace", help="Print each decision.")] = False,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Play one run and keep its logs."""
    with json_output(json) as emit, compiling_notice():
        result = fleetsim.run(
            scenario,
            controller,
            settings=options.parse_settings(set_),
            seed=seed,
            replication=replication,
            engine=engine,
            processes=process or (),
            warmup=warmup,
            trace=(lambda line: print(printable(line))) if trace else None,
            out=out,
            overwrite=overwrite,
        )
        show(result.summary, out)
        emit(result.summary)
