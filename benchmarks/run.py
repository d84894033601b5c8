"""Print the tables of docs/performance.md: all, or the named ones, as in `run.py dispatch routing`."""

import subprocess
import sys
from pathlib import Path

SCRIPTS = ("dispatch", "routing", "environments", "stable_baselines", "studies", "large_log", "scaling")

if __name__ == "__main__":
    for script in sys.argv[1:] or SCRIPTS:
        subprocess.run([sys.executable, Path(__file__).with_name(f"{script}.py")], check=True)
