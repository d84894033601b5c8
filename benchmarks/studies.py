"""Studies at scale, timed through the command line: two jobs against one, memory, and the report's size."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from fleetsim.cli.terminal import show_table

FLEETSIM = [sys.executable, "-c", "from fleetsim.cli.main import main; main()"]
CPU_BOUND = "bench meuth --controllers nearest,rebalance --replications {} --json"
MANY = "bench meuth --controllers nearest --jobs 1 --replications {}"
MILLION = "run meuth-open --set fleet.trucks=1000 --set demand.scale=100 --set horizon=90000"


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    printed: bytes


def cost(line: str, *more: str) -> Cost:
    began = time.perf_counter()
    with subprocess.Popen([*FLEETSIM, *line.split(), *more], stdout=subprocess.PIPE) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"fleetsim {line} failed")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Cost(time.perf_counter() - began, kilobytes / 1024, printed)


def two_jobs() -> list[list[str]]:
    one, two = (cost(CPU_BOUND.format(4000), "--jobs", jobs) for jobs in "12")
    assert one.printed == two.printed
    times = f"{one.seconds / two.seconds:.2f}× ({one.seconds:.1f} s, {two.seconds:.1f} s)"
    return [["Two jobs against one, 4,000 replications of nearest and rebalance", times, "1.7×"]]


def many_replications() -> list[list[str]]:
    few, many = (cost(MANY.format(count)) for count in (10_000, 100_000))
    memory = f"{many.megabytes / few.megabytes:.2f}× ({many.megabytes:.0f} MB, {few.megabytes:.0f} MB)"
    return [
        ["100,000 replications of meuth under nearest, one job", f"{many.seconds:.1f} s", "60 s"],
        ["Its peak memory against that of 10,000", memory, "flat"],
    ]


def large_report() -> list[list[str]]:
    with tempfile.TemporaryDirectory() as out:
        whole = cost(MILLION, "--engine", "compiled", "--out", out)
        loads = Path(out, "requests.csv").read_bytes().count(b"\n") - 1
        size = Path(out, "report.html").stat().st_size / 1e6
    return [
        [f"The report of {loads:,} loads", f"{size:.1f} MB", "15 MB"],
        ["That run, with all its files written", f"{whole.seconds:.1f} s, {whole.megabytes:.0f} MB", ""],
    ]


def start_up() -> list[list[str]]:
    return [["fleetsim run meuth", f"{min(cost('run meuth').seconds for _ in range(3)):.2f} s", "2 s"]]


def main() -> None:
    cost(CPU_BOUND.format(2))  # compiles
    rows = [*start_up(), *two_jobs(), *many_replications(), *large_report()]
    show_table(["Study", "Measured", "Target"], rows)


if __name__ == "__main__":
    main()
