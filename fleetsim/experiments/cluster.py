"""Doing tasks on a Dask cluster, whose workers need fleetsim installed and nothing else of ours."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from importlib.metadata import version
from typing import Any

from fleetsim.errors import InputError
from fleetsim.experiments.pieces import Failed, Player, Task
from fleetsim.experiments.shipping import attempt_packed, pack
from fleetsim.experiments.workers import Results

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 120


class ClusterWorkers(ExitStack):
    share_disk = False

    def __init__(self, cluster: Any) -> None:
        """`cluster` is a scheduler's address, or a Dask cluster object."""
        super().__init__()
        try:
            import distributed
        except ImportError as error:
            raise InputError(
                '--cluster needs Dask. Install it with: pip install "fleetsim[cluster]"'
            ) from error
        try:
            client = distributed.Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
            self._client = self.enter_context(client)
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except (OSError, ValueError) as error:
            self.close()
            raise InputError(
                f"--cluster {cluster}: {error}. Start `dask scheduler`, then `dask worker ADDRESS`, "
                "and give the address that the scheduler prints."
            ) from error
        self._check_versions()

    def carry_out(self, players: Mapping[str, Player], tasks: Sequence[Task], long: bool = False) -> Results:
        from distributed import as_completed

        with warnings.catch_warnings():
            # A task, unlike scattered data, is run again when the workers that hold it die.
            warnings.filterwarnings("ignore", "Sending large graph")
            packages = {
                key: self._client.submit(bytes, pack(players[key], with_files=True), pure=False)
                for key in {task.player for task in tasks}
            }
        futures = self._client.map(
            attempt_packed, [packages[task.player] for task in tasks], tasks, pure=False
        )
        task_of = {future.key: task for future, task in zip(futures, tasks, strict=True)}
        finished = as_completed(futures, loop=self._client.loop)
        del futures  # so that the cluster forgets each result once we have it
        for future in finished:
            try:
                result = future.result()
            except Exception as error:  # it killed its workers, or the scheduler has gone
                result = Failed(f"{type(error).__name__}: {error}")
            yield task_of[future.key], result

    def _check_versions(self) -> None:
        ours = version("fleetsim")
        for worker, theirs in self._client.run(version, "fleetsim", on_error="return").items():
            if theirs != ours:
                self.close()
                found = f"fleetsim {theirs}" if isinstance(theirs, str) else "no fleetsim"
                raise InputError(f"The worker {worker} has {found}. Install fleetsim {ours} there.")
