"""`fleetsim reproduce`"""

from typing import Annotated

from typer import Argument, Exit, Option

import fleetsim
from fleetsim.cli import options
from fleetsim.cli.show import compiling_notice
from fleetsim.cli.terminal import json_output, say, show_table
from fleetsim.cli.train import INTERRUPTED


def command(
    paper: Annotated[str, Argument(metavar="meuth|thesis", help="The study.", show_default=False)],
    budget: Annotated[
        float, Option("--budget", metavar="SHARE", help="Of each full training: 0.1 trains a tenth as long.")
    ] = 1.0,
    tables: Annotated[
        list[str] | None,
        Option("--tables", "--table", metavar="5.12,...", help="Only these of the thesis's, 5.12 to 5.16."),
    ] = None,
    replications: Annotated[
        int | None,
        Option("--replications", "-n", help="Runs of each model. By default 200, or 5,000 for the thesis."),
    ] = None,
    training_seeds: options.TrainingSeeds = 1,
    seed: options.Seed = 0,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    resume: options.Resume = False,
    json: options.Json = False,
) -> None:
    """Show a study's published figures beside those of its paper preset and of the default."""
    with json_output(json) as emit, compiling_notice():
        try:
            found = fleetsim.reproduce(
                paper, budget=budget, tables=",".join(tables) if tables else None, replications=replications,
                training_seeds=training_seeds, seed=seed, out=out, overwrite=overwrite, resume=resume,
                progress=lambda line: say(line, "dim", stderr=True),
            )  # fmt: skip
        except KeyboardInterrupt:
            say("Stopped." + " Give the same command to go on." * (out is not None), stderr=True)
            raise Exit(INTERRUPTED) from None
        for table in found.text_tables():
            say(table.title, "bold")
            show_table(table.header, table.rows, table.labels)
            say()
        for note in [*found.notes, *([f"Wrote {out}."] if out else [])]:
            say(note, "dim")
        emit(found.entries)
