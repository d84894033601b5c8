"""Experience replay: a ring of the latest rows, each a transition or a sequence."""

import numpy as np

from fleetsim.training.learner import Arrays


class Replay:
    def __init__(self, capacity: int) -> None:
        self.capacity, self.added = capacity, 0
        self.columns: Arrays = {}

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, rows: Arrays) -> None:
        count = min(len(next(iter(rows.values()))), self.capacity)
        places = (self.added + np.arange(count)) % self.capacity
        for name, values in rows.items():
            if name not in self.columns:  # zeros take no memory until they are written
                self.columns[name] = np.zeros((self.capacity, *values.shape[1:]), values.dtype)
            self.columns[name][places] = values[len(values) - count :]
        self.added += count

    def checkpoint(self) -> Arrays:
        rows = {f"replay/{name}": column[: len(self)] for name, column in self.columns.items()}
        return rows | {"replay_added": np.array(self.added)}

    def restore(self, checkpoint: Arrays) -> None:
        rows = {
            key.removeprefix("replay/"): checkpoint[key] for key in checkpoint if key.startswith("replay/")
        }
        if rows:
            self.add(rows)
        self.added = int(checkpoint["replay_added"])
