import numpy as np
import pytest
from routing_helpers import on_a_line, route, runs
from scipy.stats import beta

from fleetsim.scenario.load import load_scenario

CONTROLLERS = ["random", "nearest", "aco", "tabu", "replan", "lookahead"]


@pytest.mark.parametrize("controller", CONTROLLERS)
def test_no_charge_when_the_battery_just_lasts(controller):
    assert route(on_a_line([5], [-1], battery_kwh=10, energy_noise=0), controller) == ["5", "0"]


@pytest.mark.parametrize("controller", CONTROLLERS)
def test_hops_from_charger_to_charger(controller):
    scenario = on_a_line([28], [8, 16, 24], battery_kwh=10, energy_noise=0)
    assert route(scenario, controller) == ["8", "16", "24", "28", "24", "16", "8", "0"]


def test_takes_the_charger_with_the_least_detour():
    assert route(on_a_line([6], [-1, 7, 8], battery_kwh=10, energy_noise=0), "replan").count("7") == 1


@pytest.mark.parametrize(("risk", "charges"), [(0.5, 0), (0.01, 1)])
def test_a_lower_risk_buys_a_detour(risk, charges):
    # The round trip takes 10 ± 0.71 kWh of 11: 1.4 deviations to spare.
    assert (
        round(runs(on_a_line([5], [6], battery_kwh=11, risk=risk), "replan", 200)["charges"].mean())
        == charges
    )


@pytest.mark.parametrize("controller", CONTROLLERS)
def test_a_route_beyond_the_battery_still_ends(controller):
    assert runs(on_a_line([30], [2], battery_kwh=10), controller, 5)["failed"].all()


@pytest.mark.parametrize("controller", ["nearest", "aco", "tabu", "replan"])
def test_failures_stay_within_the_risk(controller):
    for case in range(1, 4):
        played = runs(f"suite10-battery-{case}", controller, 1500)
        failures = played["failed"].sum()
        assert beta.ppf(0.975, failures + 1, len(played) - failures) < 0.01
        assert 0.5 <= played["charges"].mean() < 3


def test_a_battery_that_never_binds_costs_nothing():
    roomy = load_scenario("ev10-b", {"fleet.battery_kwh": 100, "fleet.energy_noise": 0})
    assert (
        np.mean(runs(roomy, "replan", 100)["objective"])
        <= runs("ev10-b", "replan", 100)["objective"].mean() * 1.01
    )


@pytest.mark.parametrize(("controller", "routes"), [("nearest", 500), ("tabu", 2)])
def test_never_circles_between_chargers(controller, routes):
    # The payload grows until some customers are within the risk only from the other charger.
    played = runs(load_scenario("suite20-battery-1", {"generate.customers": 100}), controller, routes)
    assert (played["charges"] <= 2 * played["requests"]).all()
