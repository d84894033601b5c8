"""How often each kind of interval covers a known truth."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fleetsim
from fleetsim.experiments.days import DAY, resampled
from fleetsim.experiments.intervals import (
    Interval,
    bootstrap_half_width,
    counted_rate,
    mean_interval,
    percent_interval,
    rate_interval,
    resampled_days,
)


def coverage(interval_of, truth, trials=2000):
    rng = np.random.default_rng(0)
    return np.mean([(found := interval_of(rng)).low <= truth <= found.high for _ in range(trials)])


def test_a_mean_has_students_interval_and_leaves_out_missing_values():
    found = mean_interval(np.array([[1, 2, np.nan, 6.0]]))
    assert found == pytest.approx((3, *stats.ttest_1samp([1, 2, 6], 0).confidence_interval()))


def test_one_replication_gives_no_interval():
    assert mean_interval(np.array([[4.0]])) == pytest.approx((4, np.nan, np.nan), nan_ok=True)


def test_paired_percentages():
    def interval(rng):
        demand = rng.gamma(20, 3, (1, 20))
        return percent_interval(0.8 * demand + rng.normal(0, 1, (1, 20)), demand + rng.normal(0, 1, (1, 20)))

    assert 0.935 < coverage(interval, -20) < 0.965
    assert interval(np.random.default_rng(1)).half_width < 1.5  # unpaired, it would be about 12


def test_less_energy_is_a_negative_difference_even_downhill():
    assert percent_interval(np.array([[-3.0, -3.0]]), np.array([[-2.0, -2.0]])).mean == -50


@pytest.mark.parametrize(
    ("rate", "runs"), [(0.0002, 1000), (0.002, 1000), (0.01, 200), (0.01, 20_000), (0.5, 30)]
)
def test_rare_failures(rate, runs):
    counts = np.arange(min(runs, 400) + 1)
    covered = [(found := counted_rate(count / runs, runs, 0)).low <= rate <= found.high for count in counts]
    assert stats.binom.pmf(counts, runs, rate)[covered].sum() >= 0.95


def test_a_failure_rate_is_clopper_and_pearsons():
    assert rate_interval(np.zeros((1, 100))) == pytest.approx((0, 0, 1 - 0.025 ** (1 / 100)))
    assert rate_interval(np.eye(1, 100))[1:] == pytest.approx(stats.binomtest(1, 100).proportion_ci())


@pytest.mark.parametrize(("models", "between"), [(3, 0.1), (3, 3), (5, 1), (10, 0.3)])
def test_training_seeds(models, between):
    def interval(rng):
        demand = rng.normal(60, 3, (1, 100))
        learner = demand - 6 + rng.normal(0, between, (models, 1)) + rng.normal(0, 1, (models, 100))
        return percent_interval(learner, demand + rng.normal(0, 1, (1, 100)))

    assert 0.935 < coverage(interval, -10) < 0.99


@pytest.mark.parametrize("count", [5, 30])
def test_the_bootstrap_over_days(count):
    counts = resampled_days(count, seed=0)

    def interval(rng):
        days = np.zeros((1, count), DAY)
        days["requests"] = rng.poisson(100, count)
        days["service_minutes"] = days["requests"] * rng.normal(20, 2, count)
        half_width = bootstrap_half_width(resampled(days, "service_minutes", "dispatch", counts), count)
        return Interval.around(days["service_minutes"].sum() / days["requests"].sum(), half_width)

    assert 0.93 < coverage(interval, 20, trials=1000) < 0.97


def test_bench_covers_the_exact_mean_of_a_queue():
    # One truck, every load from A to B: each takes 10 minutes back and 10 there, so the queue is M/D/1.
    sites = pd.DataFrame({"name": ["A", "B"], "x": [0, 10], "y": 0, "loads_per_hour": [1, 0]})
    fleet = {"trucks": 1, "speed": 60}
    queue = fleetsim.load_scenario({"problem": "dispatch", "horizon": 60_000, "sites": sites, "fleet": fleet})
    busy = 20 / 60
    exact = 20 + busy * 20 / (2 * (1 - busy))
    runs = fleetsim.bench(queue, "nearest", replications=5000, warmup=600, jobs=1).replications
    studies = [mean_interval(row[None]) for row in runs["service_minutes"].to_numpy().reshape(500, 10)]
    assert 0.92 < np.mean([study.low <= exact <= study.high for study in studies]) < 0.98
