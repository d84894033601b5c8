"""`fleetsim check`"""

from typing import Annotated

from typer import Argument, Exit, Option

import fleetsim
from fleetsim.cli import options
from fleetsim.cli.terminal import say


def command(
    subject: Annotated[str, Argument(help="A scenario, a controller, or a folder that `run --out` wrote.")],
    controller: Annotated[str | None, Option("--controller", "-c", help="Try this on the scenario.")] = None,
    set_: options.Set = None,
    seed: options.Seed = 0,
) -> None:
    """Check a scenario, a controller, or a run's logs."""
    from fleetsim.cli.show import compiling_notice

    with compiling_notice():
        found = fleetsim.check(subject, controller, settings=options.parse_settings(set_), seed=seed)
    for fact in found.facts:
        say(fact)
    for fault in found.faults:
        say(fault, "red", stderr=True)
    if not found.ok:
        raise Exit(2)
    say("OK", "green")
