"""The errors that a user can mend. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message gives the file, the key or row, the value and the remedy."""


class ControllerError(InputError):
    """A controller gave an illegal command, or stopped serving open requests."""


def suggestion(unknown: str, known: Iterable[str]) -> str:
    """The remedy for a misspelt name: the nearest known one, or else the choices."""
    names = sorted(known)
    if nearest := get_close_matches(unknown, names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(names[:30]) or '(there are none)'}."
