"""Travel from a user's table: a list of arcs, or a square matrix."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fleetsim.errors import InputError
from fleetsim.scenario import limits
from fleetsim.scenario.cells import as_text
from fleetsim.scenario.settings import ScenarioSettings
from fleetsim.scenario.sites import Sites
from fleetsim.scenario.spellings import unit_size, words
from fleetsim.scenario.table import Table
from fleetsim.travel.derive import derive
from fleetsim.travel.network import ARC, Network

FIELDS = ("distance", "minutes", "alpha", "beta")


def listed_sites(table: Table) -> pd.DataFrame:
    """The sites that the table names, for a scenario with no other list of them."""
    ends = ["origin", "destination"] if _is_list(table) else [0]
    names = pd.concat([as_text(table.column(end).drop_duplicates()) for end in ends]).drop_duplicates()
    return pd.DataFrame({"name": names[names != ""].to_numpy()})


def read_arcs(table: Table, settings: ScenarioSettings, sites: Sites, straight: Network) -> NDArray[np.void]:
    """The ARC between each two sites, with whatever the table lacks derived."""
    remedy = "Use fewer sites, or coordinates alone."
    limits.check_count(f"The scenario of {table.label}", len(sites), limits.TABLE_SITES, "sites", remedy)
    table.refuse_stray_rows()
    arcs = np.full((len(sites), len(sites), len(FIELDS)), np.nan).view(ARC)[..., 0]
    (_fill_from_list if _is_list(table) else _fill_from_matrix)(table, settings, sites, arcs)
    every = np.arange(len(sites))
    arcs[every, every] = 0

    def lacking() -> Any:
        return np.isnan(arcs["distance"]) & np.isnan(arcs["minutes"])

    def note(pairs: Any, how: str) -> None:
        if pairs.any():
            table.notes.append(
                f"{pairs.sum():,} pairs are not given and {how}: {_name_pairs(pairs, sites.all_names, 2)}."
            )

    # Slopes differ by direction, so only lengths and times are taken from the way back.
    mirrored = lacking() & ~lacking().T
    for field in ("distance", "minutes"):
        arcs[field][mirrored] = arcs[field].T[mirrored]
    note(mirrored, "take as long as the way back")
    gaps = lacking()
    if gaps.any() and sites.placed and _is_list(table):
        arcs["distance"][gaps] = straight.between(*np.nonzero(gaps))["distance"]
        note(gaps, "are taken as straight lines")
    derive(arcs, sites.elevation - sites.elevation[:, None], settings.fleet, table.metres)
    if (gaps := lacking()).any() and _is_list(table):
        from fleetsim.travel.paths import Graph

        tails, heads = np.nonzero(~gaps)
        arcs[gaps] = Graph(len(sites), tails, heads, arcs[~gaps]).arcs(every)[gaps]
        note(gaps, "go by way of other sites")
    refuse_no_route(table.label, lacking(), sites.all_names, "Fill in those pairs, or leave out the sites.")
    return arcs


def refuse_no_route(label: str, pairs: NDArray[np.bool_], names: NDArray[Any], remedy: str) -> None:
    if pairs.any():
        named = _name_pairs(pairs, names, 8)
        raise InputError(f"{label} has no route for {pairs.sum():,} pairs of sites: {named}. {remedy}")


def _name_pairs(pairs: NDArray[np.bool_], names: NDArray[Any], most: int) -> str:
    first = np.column_stack(np.divmod(np.flatnonzero(pairs)[: most + 1], len(pairs)))
    named = [f"{origin!r} to {destination!r}" for origin, destination in names[first[:most]]]
    return ", ".join(named) + " and others" * (len(first) > most)


def _is_list(table: Table) -> bool:
    return "origin" in table and "destination" in table


def _fill_from_list(table: Table, _: ScenarioSettings, sites: Sites, arcs: NDArray[np.void]) -> None:
    table.refuse_near_misses()
    fields = [field for field in FIELDS if field in table]
    if not fields:
        raise table.missing(f"any of {', '.join(FIELDS)}", "distance")
    origins, destinations = (sites.names.require(table, end) for end in ("origin", "destination"))
    lengths = [field for field in fields if field in ("distance", "minutes")]
    empty = origins != destinations
    for field in fields:
        values = _numbers(table, field, signed=field in ("alpha", "beta"))
        arcs[field][origins, destinations] = values
        kept = arcs[field][origins, destinations]
        clash = (kept != values) & ~(np.isnan(kept) & np.isnan(values))
        table.refuse(clash, field, "A later row gives the same pair another value. Keep one of them.")
        if field in (lengths or fields):
            empty &= np.isnan(values)
    if empty.any():
        blanks = np.zeros(arcs.shape, bool)
        blanks[origins[empty], destinations[empty]] = True
        pairs = _name_pairs(blanks, sites.all_names, 8)
        table.refuse(empty, (lengths or fields)[0], f"That leaves no route from {pairs}. Give a number.")


def _fill_from_matrix(table: Table, settings: ScenarioSettings, sites: Sites, arcs: NDArray[np.void]) -> None:
    columns = [column for column, heading in enumerate(table.header) if column and heading]
    destinations = sites.names.find(pd.Series([table.header[column] for column in columns], dtype="str"))
    if (destinations >= 0).sum() <= len(columns) / 2:
        error = table.missing("origin and destination", "origin")
        raise InputError(f"{error} A square matrix needs the sites' names above and beside it.")
    for column, site in zip(columns, destinations, strict=True):
        if site < 0 or (destinations == site).sum() > 1:
            remedy = sites.names.remedy(table.header[column]) if site < 0 else "It is there twice. Keep one."
            raise InputError(
                f"{table.label}: column {column + 1} is headed {table.header[column]!r}. {remedy}"
            )
    origins = sites.names.require(table, 0)
    table.refuse(pd.Series(origins).duplicated().to_numpy(), 0, "It is there twice. Keep one.")
    field, factor = _matrix_unit(table, settings)
    for column, site in zip(columns, destinations, strict=True):
        arcs[field][origins, site] = _numbers(table, column, signed=False) * factor
    given = ~np.isnan(arcs[field][np.ix_(origins, origins)])
    if np.triu(given, 1).any() and np.tril(given, -1).any():  # only half a matrix may leave blanks
        blanks = np.isnan(arcs[field]) & ~np.eye(len(sites), dtype=bool)
        refuse_no_route(table.label, blanks, sites.all_names, "Fill in those cells, or leave out the sites.")


def _matrix_unit(table: Table, settings: ScenarioSettings) -> tuple[str, float]:
    """Which field the cells give, and the factor to the scenario's units."""
    unit = settings.travel.unit or table.header[0]
    if metres := unit_size("distance", unit):
        return "distance", metres / table.metres
    if minutes := unit_size("minutes", unit):
        return "minutes", minutes
    if table.in_memory or words(unit) == ["distance"]:
        return "distance", 1.0
    raise InputError(
        f"{table.label} does not say what its cells measure. Set travel.unit to km, mi, m, minutes, seconds"
        " or hours, or write that in the corner cell."
    )


def _numbers(table: Table, role: str | int, signed: bool) -> NDArray[np.float64]:
    """NaN only where a cell is blank."""
    values = table.numbers(role)
    wrong = ~((values >= -limits.MAGNITUDE * signed) & (values <= limits.MAGNITUDE))
    if wrong.any():
        table.refuse(wrong & ~table.blank(role), role, f"Give a number{' of at least 0' * (not signed)}.")
    return values
