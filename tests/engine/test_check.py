"""`check` accepts true logs, and finds each kind of false one."""

import pandas as pd
import pytest
from worlds import logs

import fleetsim
from fleetsim.experiments.audit import audit


@pytest.fixture(scope="module")
def freight():
    scenario = fleetsim.load_scenario("freight", {"horizon": 1500, "chargers.plugs": 1})
    return scenario, logs(scenario, "nearest")


@pytest.mark.parametrize(
    ("log", "column", "change", "message"),
    [
        (0, "picked_up", -7, "elsewhere|order"),
        (0, "delivered", float("nan"), "in that order"),
        (0, "weight_kg", 5, "payload"),
        (0, "id", 1, "twice"),
        (1, "arrived", -1, "speed"),
        (1, "distance", 1, "distance"),
        (1, "energy_kwh", 1, "energy|battery"),
        (1, "truck", 99, "no such truck"),
        (1, "charge_kwh", -5, "battery"),
        (2, "finished", 2000, "more trucks than it has plugs"),
    ],
)
def test_a_changed_cell_is_found(freight, log, column, change, message):
    scenario, true_logs = freight
    assert audit(scenario, *true_logs) == []
    false_logs = [frame.copy() for frame in true_logs]
    false_logs[log].loc[3, column] += change
    assert pd.Series(audit(scenario, *false_logs), dtype=str).str.contains(message).any()


def test_a_runs_folder_passes_until_a_leg_is_dropped(tmp_path):
    fleetsim.run("meuth", settings={"horizon": 600}, out=tmp_path)
    assert fleetsim.check(tmp_path).ok
    pd.read_csv(tmp_path / "legs.csv").drop(index=5).to_csv(tmp_path / "legs.csv", index=False)
    assert any("logs give" in fault for fault in fleetsim.check(tmp_path).faults)


def test_a_controller_that_does_not_repeat_is_found():
    class Forgetful:
        calls = 0

        def decide(self, view):
            Forgetful.calls += 1
            return [
                fleetsim.serve(view.idle[Forgetful.calls**2 % 97 % len(view.idle)], r)
                for r in view.waiting[:1]
            ]

    assert fleetsim.check("nearest").ok
    assert "same seed gave different logs" in fleetsim.check(Forgetful).faults[0]
