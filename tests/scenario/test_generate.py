import numpy as np
import pytest
from routing_helpers import runs

from fleetsim.errors import InputError
from fleetsim.scenario.load import load_scenario


def test_a_case_depends_on_its_seed_and_not_on_the_battery():
    first, again, other = (load_scenario(name) for name in ("suite10-3", "suite10-battery-3", "suite10-4"))
    assert first.network.arcs.tolist() == again.network.arcs.tolist() != other.network.arcs.tolist()
    assert again.electric and not first.electric


@pytest.mark.parametrize("customers", [10, 20, 50])
def test_half_the_customers_are_known_and_give_the_epochs(customers):
    scenario = load_scenario("suite10-1", {"generate.customers": customers})
    chances = scenario.sites["probability"]
    assert (chances > 0).sum() == customers
    assert (chances == 1).sum() == scenario.settings.demand.request_epochs == customers // 2


def test_flat_ground_costs_the_rolling_resistance():
    arcs = load_scenario("suite10-1", {"generate.relief_metres": 0}).network.arcs
    assert arcs["alpha"] == pytest.approx(arcs["distance"] * 1000 * 9.81 * 0.016 / 0.88 / 3600)


def test_hills_give_energy_back_but_never_on_a_round_trip():
    alpha = load_scenario("suite20-1", {"generate.relief_metres": 50}).network.arcs["alpha"]
    assert alpha.min() < 0 <= (alpha + alpha.T).min()


@pytest.mark.parametrize("suite", ["suite10-battery", "suite20-battery"])
def test_the_battery_binds_in_every_case(suite):
    for case in range(1, 26):
        assert np.mean(runs(f"{suite}-{case}", "tabu", 40)["charges"] > 0) >= 0.5


def test_bad_settings_are_named():
    with pytest.raises(InputError, match=r"generate\.customers"):
        load_scenario("suite10-1", {"generate.customers": 0})
