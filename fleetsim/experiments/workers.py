"""Where pieces are played: in this process, on the machine's other cores, or on a Dask cluster."""

import os
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from fleetsim.experiments.pieces import Failed, Piece, Played, Player, play_piece

Results = Iterator[tuple[Piece, Played | Failed]]

# A worker takes about two seconds to start, so each needs more work than that to repay it.
_SECONDS_A_WORKER = 2.5
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS")


class LocalWorkers(ExitStack):
    """`jobs` processes. With None, this one until the work left proves worth starting others for."""

    def __init__(self, jobs: int | None) -> None:
        super().__init__()
        self._jobs = jobs
        self._pool: Any = None

    def play(self, players: Mapping[str, Player], pieces: Sequence[Piece]) -> Results:
        waiting, seconds = deque(pieces), 0.0
        jobs = self._jobs or 1
        while waiting and (jobs == 1 or len(pieces) == 1):
            piece = waiting.popleft()
            result = play_piece(players[piece.player], piece)
            yield piece, result
            seconds += result.figures["seconds"].sum() if isinstance(result, Played) else 0
            if self._jobs is None and seconds > _SECONDS_A_WORKER / 5:
                from joblib import cpu_count

                left = seconds / (len(pieces) - len(waiting)) * len(waiting)
                jobs = max(1, min(cpu_count(), len(waiting), int(left / _SECONDS_A_WORKER)))
        if waiting:
            self._jobs = jobs
            yield from self._in_pool(players, waiting, min(jobs, len(waiting)))

    def _in_pool(self, players: Mapping[str, Player], waiting: deque[Piece], jobs: int) -> Results:
        from fleetsim.experiments.shipping import pack

        folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="fleetsim-")))
        for key in {piece.player for piece in waiting}:
            (folder / key).write_bytes(pack(players[key], with_files=False))
        self.callback(self._stop)
        while waiting:
            # A worker's death takes all running pieces with it. Alone, each shows whether it was the cause.
            for suspect in (yield from self._until_a_death(folder, waiting, jobs, jobs + 1)):
                for _ in range(2):
                    if not (yield from self._until_a_death(folder, deque([suspect]), jobs, 1)):
                        break
                else:
                    yield suspect, Failed("Its worker process died three times, perhaps for lack of memory.")

    def _until_a_death(self, folder: Path, waiting: deque[Piece], jobs: int, at_once: int) -> Any:
        """Yield results, and return the pieces that were running if a worker died."""
        from joblib.externals.loky import ProcessPoolExecutor

        from fleetsim.experiments.shipping import play_packed

        # Loky starts fresh interpreters, which is safe after TensorFlow has run here; a fork is not.
        self._pool = self._pool or ProcessPoolExecutor(
            jobs, initializer=_end_with, initargs=(os.getpid(),), env=dict.fromkeys(_ONE_THREAD, "1")
        )
        running: dict[Future[Any], Piece] = {}
        try:
            while waiting or running:
                while waiting and len(running) < at_once:
                    future = self._pool.submit(play_packed, folder / waiting[0].player, waiting[0])
                    running[future] = waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    result = future.result()
                    yield running.pop(future), result
        except BrokenExecutor:
            self._stop()
        return list(running.values())

    def _stop(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
        self._pool = None


def _end_with(parent: int) -> None:
    """Make a worker end when its study is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
