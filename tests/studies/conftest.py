import json
from typing import NamedTuple

import pytest

from fleetsim.cli.main import main

OLDEST_FIRST = """
import fleetsim

class Oldest:
    def __init__(self, truck=0):
        self.truck = truck

    def decide(self, view):
        self.look(view)
        if view.waiting and view.idle:
            return [fleetsim.serve(view.idle[self.truck], view.waiting[0])]

    def look(self, view):
        pass
"""


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capfd):
    def call(line, *more):
        with pytest.raises(SystemExit) as ended:
            main([*line.split(), *more])
        return Outcome(ended.value.code, *capfd.readouterr())

    return call


@pytest.fixture
def mine(tmp_path):
    """Write mine.py with the controller Oldest and any further code."""
    return lambda more="": (tmp_path / "mine.py").write_text(OLDEST_FIRST + more)


@pytest.fixture
def order_log(tmp_path):
    """Write a scenario of one truck between two sites 10 minutes apart, with orders at these minutes."""

    def write(minutes, names=("A", "B"), extra_rows=""):
        (tmp_path / "log").mkdir(exist_ok=True)
        rows = [f"{minute},{names[at % 3 > 0]},{names[at % 3 == 0]}\n" for at, minute in enumerate(minutes)]
        (tmp_path / "log/orders.csv").write_text("released,origin,destination\n" + "".join(rows) + extra_rows)
        (tmp_path / "log/sites.csv").write_text(f"name,x,y\n{names[0]},0,0\n{names[1]},10,0\n")
        (tmp_path / "log/scenario.toml").write_text(
            'problem = "dispatch"\n[sites]\nfile = "sites.csv"\n[fleet]\ntrucks = 1\nspeed = 60\n'
            '[demand]\nfile = "orders.csv"\n'
        )
        return "log"

    return write
