"""A results folder. `summary.json` is written last, so a folder without it is unfinished."""

import platform
import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fleetsim.errors import InputError
from fleetsim.files import read_json, read_stored, write_json
from fleetsim.simulation.plugins import MODEL

FORMAT = 1
SUMMARY = "summary.json"
STUDY = "study.json"
# In the order of removal: first what marks a result as whole.
_FILES = (
    *(SUMMARY, MODEL, "report.html", "excerpts.json", "requests.csv", "legs.csv", "charges.csv"),
    *("rejected.csv", "table.csv", "replications.csv", "curves.csv", "weights.npz", "checkpoint.npz", STUDY),
)
_SURELY_OURS = {SUMMARY, STUDY, MODEL, "excerpts.json", "curves.csv", "checkpoint.npz"}
_STUDY_FOLDERS = ("pieces", "models")


def check_folder(out: str | Path, overwrite: bool = False) -> Path:
    """Refuse `out` if writing there would replace results unasked. Nothing is changed yet."""
    folder = Path(out)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out {folder} is a file. Name a folder.")
    found = [name for name in _FILES if (folder / name).exists()]
    if found and not set(found) & _SURELY_OURS:
        # An order log may well be called requests.csv.
        raise _foreign(folder, found[0])
    if found and not overwrite:
        raise InputError(
            f"--out {folder} holds other results ({found[0]}). Name another folder, or add --overwrite."
        )
    return folder


def claim_folder(out: str | Path, overwrite: bool = False) -> Path:
    """Make `out`, free of earlier results. Files with other names than ours are left alone."""
    folder = check_folder(out, overwrite)
    owned = _STUDY_FOLDERS if (folder / STUDY).exists() else ()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path in [*(folder / name for name in _FILES), *folder.glob(".partial-*")]:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to --out {folder}: {error.strerror}. Name another folder.") from error
    for name in owned:
        shutil.rmtree(folder / name, ignore_errors=True)
    return folder


def study_folder(out: str | Path, identity: str, overwrite: bool, resume: bool) -> Path:
    """The folder for a study, with the saved pieces kept where the study is the same or is resumed."""
    folder = Path(out)
    kept = False
    if (folder / STUDY).exists() and not overwrite:
        same = read_json(folder / STUDY) == {"format": FORMAT, "study": identity}
        unfinished = not (folder / SUMMARY).exists() or bool(read_summary(folder).get("failures"))
        kept = same or (resume and unfinished)
        if unfinished and not kept:
            raise InputError(
                f"--out {folder} holds an unfinished study with other settings or files. Name another "
                "folder, add --resume to keep the pieces that still apply, or add --overwrite."
            )
    if kept:
        (folder / SUMMARY).unlink(missing_ok=True)
    else:
        for name in () if (folder / STUDY).exists() else _STUDY_FOLDERS:
            if (folder / name).exists():
                raise _foreign(folder, name)
        claim_folder(folder, overwrite)
    write_json(folder / STUDY, {"format": FORMAT, "study": identity})
    (folder / "pieces").mkdir(exist_ok=True)
    return folder


def _foreign(folder: Path, name: str) -> InputError:
    return InputError(f"--out {folder} holds {name}, which fleetsim did not write. Name another folder.")


def heading(kind: str) -> dict[str, Any]:
    """The first keys of every summary."""
    versions = {name: version(name) for name in ("fleetsim", "numpy", "numba", "simpy")}
    return {"format": FORMAT, "kind": kind, "versions": versions | {"python": platform.python_version()}}


def read_summary(folder: Path) -> dict[str, Any]:
    path = folder / SUMMARY
    if not path.exists() and (folder / STUDY).exists():
        raise InputError(f"The study in {folder} is unfinished. Give its command again to resume it.")
    if not path.exists():
        raise InputError(f"{folder} has no {SUMMARY}. Name a folder that --out wrote to the end.")
    return read_stored(path, FORMAT, "write the results again")
