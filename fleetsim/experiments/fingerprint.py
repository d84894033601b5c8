"""Hashes of all that decides a result, so that saved work is reused only where it still holds."""

import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from fleetsim.experiments.specs import code_file
from fleetsim.scenario.model import Scenario
from fleetsim.simulation.plugins import ControllerSpec

_PLAIN = (int, float, str)
_LABELS_ONLY = ("source", "rejected", "site_names", "notes", "readings")
_INSTALLED = (*(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")), sys.prefix + "/bin")


def fingerprint(*values: Any) -> str:
    digest = hashlib.sha256()
    for part in _parts(values):
        digest.update(part)
        digest.update(b"\0")
    return digest.hexdigest()[:16]


@cache
def package_fingerprint() -> str:
    """Of fleetsim's own code, which can change while its version does not."""
    folders = (
        Path(package.__path__[0]) for package in map(import_module, ("fleetsim", "fleetsim.controllers"))
    )
    return fingerprint([path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py"))])


def log_fingerprint(scenario: Scenario) -> str | None:
    """Tells one order log from another, by the gaps between its last orders, which a split leaves alone."""
    orders = scenario.orders
    return None if orders is None else fingerprint(np.diff(orders["released"][-8:]).round(4))


def users_files(reference: Any) -> dict[str, bytes]:
    """A model's files, or the file in `file.py:name` and the modules that it has imported from beside it."""
    if file := code_file(reference):
        folder = file.resolve().parent
        paths = [file.resolve(), *_imported_from(folder)]
    elif isinstance(reference, str) and ControllerSpec(reference).model_folder:
        folder = Path(reference)
        paths = [path for path in folder.iterdir() if path.is_file() and path.suffix != ".html"]
    else:
        return {}
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(paths)}


def is_users_module(name: str) -> bool:
    file = getattr(sys.modules.get(name), "__file__", None)
    return bool(file) and not str(file).startswith(_INSTALLED) and name.partition(".")[0] != "fleetsim"


def _imported_from(folder: Path) -> Iterator[Path]:
    for name in filter(is_users_module, list(sys.modules)):
        path, stem = Path(str(sys.modules[name].__file__)), folder.joinpath(*name.split("."))
        if path in (stem.with_suffix(".py"), stem / "__init__.py"):
            yield path


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        # Field by field, since the padding between a record's fields holds anything.
        columns = [value[name] for name in value.dtype.names] if value.dtype.names else [value]
        yield from (np.ascontiguousarray(column).tobytes() for column in columns)
    elif isinstance(value, bytes):
        yield value
    elif isinstance(value, ControllerSpec):
        yield from _parts([value.reference, sorted(value.settings.items()), users_files(value.reference)])
    elif is_dataclass(value) and not isinstance(value, type):
        yield from _parts([getattr(value, f.name) for f in fields(value) if f.name not in _LABELS_ONLY])
    elif isinstance(value, Mapping):
        yield from _parts(list(value.items()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _parts(item)
    elif inspect.isclass(value) or inspect.isfunction(value):
        yield from _parts([value.__qualname__, *_code(value)])
    else:
        yield repr(value).encode()


def _code(value: Any) -> Iterator[Any]:
    """A class's or function's instructions and the plain values they read. A notebook's have no file."""
    if inspect.isclass(value):
        members = [item for base in value.__mro__[:-1] for item in vars(base).items()]
    else:
        scope = inspect.getclosurevars(value)
        members = sorted({**scope.globals, **scope.nonlocals}.items())
        yield value.__code__.co_code, [item for item in value.__code__.co_consts if isinstance(item, _PLAIN)]
        yield value.__code__.co_names, value.__defaults__
    for name, member in members:
        if isinstance(member, _PLAIN):
            yield name, member
        elif inspect.isfunction(member) and inspect.isclass(value):
            yield from _code(member)
