import json
import shlex

import numpy as np
import pandas as pd
import pytest

from fleetsim.cli.main import main
from fleetsim.scenario.load import load_scenario


@pytest.fixture
def fleetsim(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(line))
        printed = capsys.readouterr()
        assert ended.value.code == status, printed.err
        return printed.err if status else printed.out

    return run


@pytest.mark.parametrize(
    ("problem", "option"), [("dispatch", "fleet.battery_kwh=300"), ("routing", "fleet.capacity_kg=1000")]
)
def test_the_example_runs_with_its_controller(fleetsim, problem, option):
    suggested = fleetsim(f"new 'my case' --problem {problem}").splitlines()[-1].removeprefix("  fleetsim")
    assert json.loads(fleetsim(f"{suggested} --set {option} --json"))["requests"] >= 4


def test_nothing_is_overwritten(fleetsim, tmp_path):
    (tmp_path / "my_controller.py").write_text("mine")
    fleetsim("new .")
    (tmp_path / "scenario.toml").write_text("mine")
    assert "exists already" in fleetsim("new .", status=2)
    assert (tmp_path / "scenario.toml").read_text() == (tmp_path / "my_controller.py").read_text() == "mine"


def test_an_export_becomes_a_comparison_in_two_commands(fleetsim, tmp_path):
    rng = np.random.default_rng(0)
    times = pd.Timestamp("2026-03-02") + pd.to_timedelta(rng.integers(7 * 1440, size=700), "min")
    export = pd.DataFrame({"Order time": times.strftime("%d.%m.%Y %H:%M")})
    for end in ("Pickup", "Drop-off"):
        export[f"{end} latitude"], export[f"{end} longitude"] = rng.normal([52.5, 13.4], 0.05, (700, 2)).T
    export.loc[3, "Pickup latitude"] = None
    export.to_csv("orders.csv", sep=";", decimal=",", index=False)

    assert "day-first" in fleetsim("new --from orders.csv", status=2) and not (tmp_path / "orders").exists()
    shown = fleetsim("new --from orders.csv --set demand.time_format=day-first")
    assert "Orders: 699, from Mon 02 Mar 2026" in shown and "1 with blank coordinates" in shown
    assert 'file = "../orders.csv"' in (tmp_path / "orders/scenario.toml").read_text()
    assert load_scenario("orders").settings.demand.columns["released"] == "Order time"
    nearest, rebalance = json.loads(fleetsim("bench orders --controllers nearest,rebalance --jobs 1 --json"))
    assert nearest["service_minutes"]["high"] < 45 and rebalance["difference_percent"]["high"] < 0
