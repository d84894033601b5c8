"""Small scenarios whose tables are written as files, as users would give them."""

import pytest

from fleetsim.errors import InputError
from fleetsim.scenario.load import load_scenario

SITES = "name,x,y,loads_per_hour\nA,0,0,1\nB,30,40,2\nC,0,10,3\n"


def load(folder, keys=None, **tables):
    """Dispatch on SITES. `tables` by section are text, bytes, a path or None; `keys` are dotted."""
    settings = {"fleet.trucks": 2, "fleet.speed": 60}
    if "demand" not in tables and (keys or {}).get("problem") != "routing":
        settings["horizon"] = 600
    for section, table in {"sites": SITES, **tables}.items():
        if isinstance(table, str | bytes):
            path = folder / f"{section}.csv"
            path.write_bytes(table if isinstance(table, bytes) else table.encode())
            table = path
        if table is not None:
            settings[f"{section}.file"] = table
    return load_scenario({"problem": "dispatch"}, settings | (keys or {}))


def refusal(folder, keys=None, **tables):
    with pytest.raises(InputError) as caught:
        load(folder, keys, **tables)
    return str(caught.value)


def log_of(times, heading="released"):
    return f"{heading}\torigin\tdestination\n" + "".join(f"{time}\tA\tB\n" for time in times)
