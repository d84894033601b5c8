"""Packing a player, with its user's files, for a worker that shares no disk with us."""

import atexit
import pickle
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import cloudpickle

from fleetsim.experiments.fingerprint import is_users_module, users_files
from fleetsim.experiments.pieces import Player, Task, attempt
from fleetsim.experiments.specs import code_file

_PLAYERS_KEPT = 16
_unpacked: dict[str, Player] = {}


def pack(player: Player, with_files: bool) -> bytes:
    references = [player.spec.reference, *player.conditions.processes] if with_files else []
    files = [users_files(reference) for reference in references]
    # Classes and functions from a user's own modules travel as code, not as names to import.
    names = {getattr(reference, "__module__", "") for reference in references}
    modules = [sys.modules[name] for name in names if is_users_module(name)]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps((player, files))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def attempt_packed(package: bytes | Path, task: Task) -> Any:
    """What a worker runs. It keeps recent players, so that their controllers' caches stay warm."""
    player = _unpacked.get(task.player)
    if player is None:
        player = _unpack(package.read_bytes() if isinstance(package, Path) else package)
        _unpacked[task.player] = player
        for stale in list(_unpacked)[:-_PLAYERS_KEPT]:
            _unpacked.pop(stale, None)
    return attempt(task, player)


def _unpack(package: bytes) -> Player:
    player, files = pickle.loads(package)
    if not files:
        return player
    references = [player.spec.reference, *player.conditions.processes]
    controller, *processes = map(_moved, references, files)
    conditions = replace(player.conditions, processes=tuple(processes))
    return replace(player, spec=replace(player.spec, reference=controller), conditions=conditions)


def _moved(reference: Any, files: dict[str, bytes]) -> Any:
    """Write a reference's files on this machine, and point it at them."""
    if not files:
        return reference
    folder = Path(tempfile.mkdtemp(prefix="fleetsim-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    sys.path.insert(0, str(folder))
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        # A worker outlives a study, and may hold an older version of the same module.
        module = name.removesuffix("__init__.py").removesuffix(".py").strip("/").replace("/", ".")
        if is_users_module(module):
            del sys.modules[module]
    file = code_file(reference)
    return f"{folder / file.name}:{reference.rpartition(':')[2]}" if file else str(folder)
