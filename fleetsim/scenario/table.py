"""The one reader of users' tables: columns found by their role, and errors that name the cell."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fleetsim.errors import InputError, suggestion
from fleetsim.scenario import limits, spellings
from fleetsim.scenario.cells import Cells, as_text, frame_cells, read_cells
from fleetsim.scenario.numerals import decimal_mark, read_numerals
from fleetsim.scenario.settings import TableSettings
from fleetsim.travel.physics import METRES

MISSING = ("", "null", "na", "n/a", "#n/a", "none", "\\n", "-")
_TOTALS = ("total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal")
_ROLES = {
    "sites": spellings.SITE_ROLES,
    "travel": spellings.ARC_ROLES,
    "fleet": spellings.TRUCK_ROLES,
    "demand": spellings.DEMAND_ROLES,
}
Mask = NDArray[np.bool_]


class Table:
    """The table of one scenario section. A column is named by its role, or else by its position."""

    def __init__(
        self, source: Path | pd.DataFrame, section: str, settings: TableSettings, distance_unit: str
    ) -> None:
        self.section, self.settings, self.metres = section, settings, METRES[distance_unit]
        self.in_memory = isinstance(source, pd.DataFrame)
        self.label = f"the {section} table" if self.in_memory else str(source)
        self.cells: Cells = (
            read_cells(source, settings, section, self._score)
            if isinstance(source, Path)
            else frame_cells(source)
        )
        self.header = self.cells.header
        self.notes: list[str] = []  # what was assumed, for the user to check
        self.used: dict[str, str] = {}  # the heading of each role that was read
        if not len(self):
            raise InputError(f"{self.label} has no rows below its header. Add some, or export it again.")
        self._columns = self._find_columns()

    def __len__(self) -> int:
        return len(self.cells.rows)

    def __contains__(self, role: str) -> bool:
        return role in self._columns

    def heading(self, role: str | int) -> str:
        return self.header[self._position(role)]

    def column(self, role: str | int) -> pd.Series:
        if isinstance(role, str):
            self.used.setdefault(role, self.heading(role))
        return self.cells.rows[self._position(role)]

    def text(self, role: str | int) -> pd.Series:
        return as_text(self.column(role))

    def blank(self, role: str | int) -> Mask:
        column = self.column(role)
        missing = column.isna() if column.dtype.kind in "iufM" else as_text(column).str.lower().isin(MISSING)
        return missing.to_numpy()

    def numbers(self, role: str | int, small: bool = False, converted: bool = True) -> NDArray[np.float64]:
        """In the scenario's units, and NaN where there is no number. `small` ones have no thousands."""
        column = self.column(role)
        if column.dtype.kind in "iuf":
            values = column.to_numpy(float, na_value=np.nan, copy=True)
        else:
            texts = as_text(column)
            if small:
                values, ambiguous = read_numerals(texts.str.replace(",", "."), ".", None)
            else:
                values, ambiguous = read_numerals(texts, self.settings.decimal, self._usual_mark(texts))
            remedy = f'Its mark may set off decimals or thousands. Set {self.section}.decimal to "." or ",".'
            self.refuse(ambiguous, role, remedy)
        if converted and isinstance(role, str) and (size := spellings.unit_size(role, self.heading(role))):
            values *= size / self.metres if role in spellings.IN_DISTANCE_UNITS else size
        return values

    def checked(
        self,
        role: str,
        default: Any = None,
        low: float = 0,
        high: float = limits.MAGNITUDE,
        whole: bool = False,
    ) -> NDArray[np.float64]:
        """Numbers from `low` to `high`. `default` fills a missing column or cell, unless it is NaN there."""
        fallback = np.broadcast_to(np.asarray(np.nan if default is None else default, float), len(self))
        if role not in self and default is not None:
            return fallback.copy()
        values = self.numbers(role)
        values = np.where(self.blank(role), fallback, values) if np.isnan(values).any() else values
        fits = (values >= low) & (values <= high) & (not whole or values == np.floor(values))
        bounds = f"from {low:g} to {high:g}" if high < limits.MAGNITUDE else f"of at least {low:g}"
        wanted = f"a {'whole ' * whole}number" + f" {bounds}" * (low > -limits.MAGNITUDE)
        self.refuse(values > high, role, f"Give at most {high:g}.")
        self.refuse(~fits & (values != fallback), role, f"Give {wanted}.")
        return values

    def shown(self, role: str | int, rows: Any) -> pd.Series:
        return as_text(self.cells.rows[self._position(role)].iloc[rows])

    def refuse(self, wrong: Mask, role: str | int, remedy: str) -> None:
        """Raise an error about the first `wrong` row, if there is one."""
        if len(rows := np.flatnonzero(wrong)):
            cell = self.shown(role, rows[:1])
            value = f"{cell.iloc[0]!r:.80}" if cell.iloc[0] else "blank"
            others = f" {len(rows):,} rows have this fault." if len(rows) > 1 else ""
            heading = self.heading(role) or f"column {self._position(role) + 1}"
            raise InputError(f"{self.label}, row {cell.index[0]}: {heading} is {value}. {remedy}{others}")

    def missing(self, what: str, example: str) -> InputError:
        headings = ", ".join(repr(heading) for heading in self.header[:30] if heading)
        return InputError(
            f"{self.label} has no column for {what}. Its columns are {headings:.600}. Rename one, or name it"
            f' under [{self.section}], as in columns = {{ {example} = "My column" }}.'
        )

    def overruns(self) -> dict[int, Mask]:
        """For each column past the header's end, the rows that fill it: their cells may have shifted."""
        last = max((column for column, heading in enumerate(self.header) if heading), default=0)
        return {column: (self.text(column) != "").to_numpy() for column in range(last + 1, len(self.header))}

    def refuse_stray_rows(self) -> None:
        for column, filled in self.overruns().items():
            remedy = "The header ends before it. Name the column, or quote cells that hold the separator."
            self.refuse(filled, column, remedy)
        for column, cell in enumerate([] if self.in_memory else self.cells.rows.iloc[-1]):
            if str(cell).strip(" :").casefold() in _TOTALS:
                last = np.arange(len(self)) == len(self) - 1
                self.refuse(last, column, "Delete this row of totals; if it is none, move it up.")

    def refuse_near_misses(self) -> None:
        absent = [role for role in _ROLES[self.section] if role not in self]
        absent = [role for role in absent if role not in self.settings.columns]
        for column, heading in enumerate(self.header):
            if column not in self._columns.values() and (role := spellings.near_miss(heading, absent)):
                raise InputError(
                    f"{self.label}: the column {heading!r} resembles {role}. If it is that, in the same unit,"
                    f' rename it. If not, write columns = {{ {role} = "" }} under [{self.section}].'
                )

    def _position(self, role: str | int) -> int:
        if isinstance(role, int):
            return role
        if role not in self:
            raise self.missing(role, role)
        return self._columns[role]

    def _score(self, row: Sequence[str]) -> int:
        named = {tuple(spellings.words(heading)) for heading in self.settings.columns.values() if heading}
        known = len(spellings.matches(_ROLES[self.section], row))
        score = known + sum(tuple(spellings.words(cell)) in named for cell in row)
        return score if score > 1 else 0  # one known word may as well be a title or a site's name

    def _find_columns(self) -> dict[str, int]:
        roles, header, named = _ROLES[self.section], list(self.header), {}
        for role, heading in self.settings.columns.items():
            key = f"{self.section}.columns"
            if role not in roles:
                raise InputError(
                    f"{self.label}: {key} has the unknown key {role!r}. {suggestion(role, roles)}"
                )
            if heading:
                wanted = spellings.words(heading)
                alike = [column for column, name in enumerate(header) if spellings.words(name) == wanted]
                named[role] = [column for column in alike if header[column] == heading] or alike
                if not alike:
                    remedy = suggestion(heading, filter(None, header))
                    raise InputError(f"{self.label} has no column {heading!r}, which {key} names. {remedy}")
        free = ["" if [column] in named.values() else name for column, name in enumerate(header)]
        others = {role: names for role, names in roles.items() if role not in self.settings.columns}
        found = spellings.matches(others, free) | named
        for role, columns in found.items():
            if len(columns) > 1:
                twins = " and ".join(repr(header[column]) for column in columns[:2])
                raise InputError(f"{self.label}: the columns {twins} both give {role}. Rename or delete one.")
        return {role: columns[0] for role, columns in found.items()}

    def _usual_mark(self, texts: pd.Series) -> str | None:
        # Where decimals take a comma, spreadsheets separate cells with semicolons or tabs.
        separator = self.cells.separator
        if separator in ("", ",") and not texts.str.contains(",", regex=False).any():
            return "."
        return self._mark or (None if separator == ";" or texts.str.contains(",", regex=False).any() else ".")

    @cached_property
    def _mark(self) -> str | None:
        top = self.cells.rows.iloc[:1000, :100]
        return decimal_mark(pd.concat([as_text(top[column]) for column in top]))
