"""What the benchmarks share: a timer that shrugs off a noisy machine, and scenarios of any size."""

import time

import numpy as np
import pandas as pd

from fleetsim import load_scenario


def best_rate(job, repeats=3):
    """The most units a second of CPU time, where `job()` returns its units. The first call warms up."""
    job()
    rates = []
    for _ in range(repeats):
        began = time.process_time()
        units = job()
        rates.append(units / (time.process_time() - began))
    return max(rates)


def square_world(trucks, sites, loads, busy_share=0.35, seed=0, **fleet):
    """Random cities on a 64 km square, with loaded driving for about this share of the fleet."""
    rng = np.random.default_rng(seed)
    per_hour, weights = busy_share * trucks * 60 / 33.4, rng.exponential(size=sites)
    cities = pd.DataFrame(rng.uniform(0, 64, (sites, 2)), columns=["x", "y"]).assign(
        name=[f"C{number}" for number in range(sites)], loads_per_hour=per_hour * weights / weights.sum()
    )
    settings = {
        "name": f"square-{trucks}",
        "problem": "dispatch",
        "horizon": 60 * loads / per_hour,
        "sites": cities,
    }
    return load_scenario({**settings, "fleet": {"trucks": trucks, "speed": 60, **fleet}})


def print_table(title, rows):
    """Rows are dicts; the table is Markdown, ready for the docs."""
    print(f"\n{title}\n")
    for cells in (list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
