"""`fleetsim list`"""

from fleetsim.cli import options
from fleetsim.cli.terminal import json_output, say, show_table


def command(json: options.Json = False) -> None:
    """Name the bundled scenarios and the installed controllers."""
    from fleetsim.experiments.catalogue import controllers, scenarios

    with json_output(json) as emit:
        tables = {"scenarios": scenarios(), "controllers": controllers()}
        emit({name: table.to_dict("records") for name, table in tables.items()})
        for name, table in {} if json else tables.items():
            header = [name[:-1].capitalize(), *map(str.capitalize, table.columns[1:])]
            show_table(header, table.to_numpy().tolist(), labels=len(header))
            say()
