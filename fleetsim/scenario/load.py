"""The one path from a file, a bundled name or a dict of settings to a Scenario."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fleetsim.scenario import records
from fleetsim.scenario.model import DemandModel, Scenario
from fleetsim.scenario.settings import ScenarioSettings
from fleetsim.scenario.sources import TABLE_SECTIONS, bundled_names, expand_names, find_source
from fleetsim.travel.network import straight_network

__all__ = ["bundled_names", "expand_names", "load_scenario"]


def load_scenario(
    source: str | Path | Mapping[str, Any] | Scenario, overrides: Mapping[str, Any] | None = None
) -> Scenario:
    if isinstance(source, Scenario) and not overrides:
        return source
    found = (source.source if isinstance(source, Scenario) else find_source(source)).overridden(
        overrides or {}
    )
    raw, tables = dict(found.raw), {}
    for section in TABLE_SECTIONS:
        file = raw.get(section, {}).get("file")
        if isinstance(file, pd.DataFrame):
            tables[section], raw[section] = file, {**raw[section], "file": "(in memory)"}
        elif file:
            tables[section] = pd.read_csv(found.folder / file)
    settings = ScenarioSettings(**raw)
    if settings.generate is not None:
        from fleetsim.scenario.generate import generate_tables

        tables |= generate_tables(settings)
    for section, table in tables.items():
        names = {v: k for k, v in getattr(settings, section).columns.items()}
        tables[section] = table.rename(columns=names | {"latitude": "lat", "longitude": "lon"})
    return replace(_build(settings, tables), source=found)


def _build(settings: ScenarioSettings, tables: dict[str, pd.DataFrame]) -> Scenario:
    table, fleet = tables["sites"].drop_duplicates("name"), settings.fleet
    names = pd.Index(table["name"].astype(str))
    globe = "lat" in table
    coordinates = table.reindex(columns=["lon", "lat"] if globe else ["x", "y"]).to_numpy(float)
    sites = np.zeros(len(table), records.SITE)
    if "kind" in table:
        sites["kind"] = table["kind"].map(records.SITE_KINDS.index)
    sites["weight_kg"] = table.get("weight_kg", 0)
    sites["probability"] = table.get("probability", sites["kind"] == records.CUSTOMER)
    sites["plugs"] = table.get("plugs", (sites["kind"] == records.CHARGER) * records.UNLIMITED_PLUGS)
    network = straight_network(coordinates, globe, settings.distance_unit, fleet, table.get("elevation", 0))
    every = np.arange(len(sites))
    if (given := tables.get("travel")) is not None:
        arcs = network.between(every[:, None], every)
        if "origin" not in given:
            given = given.stack().rename_axis(["origin", "destination"]).reset_index(name="distance")
        at = tuple(names.get_indexer(given[end].astype(str)) for end in ("origin", "destination"))
        if "distance" in given:
            arcs["minutes"][at] = given["distance"] * 60 / fleet.speed
        for field in {"distance", "minutes", "alpha", "beta"} & set(given):
            arcs[field][at] = given[field]
        network = replace(network, arcs=arcs)
    homes = np.flatnonzero(sites["kind"] <= records.DEPOT)
    vehicles = np.zeros(fleet.trucks or 1, records.VEHICLE)
    vehicles[:] = (0, 1, 1, fleet.curb_weight_kg, fleet.capacity_kg or np.inf, fleet.battery_kwh or np.inf)
    vehicles["start"] = np.resize(homes, len(vehicles))
    scenario = Scenario(settings, names.to_numpy(object), coordinates, sites, network, vehicles)
    if (log := tables.get("demand")) is not None:
        orders, start = np.zeros(len(log), records.ORDER), None
        released = log["released"]
        if not pd.api.types.is_numeric_dtype(released):
            dates = pd.to_datetime(released)
            start = dates.min().normalize()
            released = (dates - start).dt.total_seconds() / 60
        orders["released"], orders["due"] = released, log.get("due", np.inf)
        orders["weight_kg"] = log.get("weight_kg", settings.demand.weight_kg)
        orders["origin"] = names.get_indexer(log["origin"].astype(str))
        routing = settings.problem == "routing"
        orders["destination"] = homes[0] if routing else names.get_indexer(log["destination"].astype(str))
        orders = orders[(orders["origin"] >= 0) & (orders["destination"] >= 0)]
        return replace(scenario, orders=orders[np.argsort(orders["released"], kind="stable")], start=start)
    if settings.problem == "routing":
        return scenario
    rates = table["loads_per_hour"].fillna(0).to_numpy(float)
    flows = np.zeros((rates > 0).sum(), records.FLOW)
    flows["origin"], flows["destination"] = every[rates > 0], records.ANY_OTHER_CITY
    flows["weight_kg"], flows["cumulative_share"] = settings.demand.weight_kg, rates[rates > 0].cumsum()
    flows["cumulative_share"] /= flows["cumulative_share"][-1]
    hours = np.array([(rates.sum() / 60, 0, len(flows))] * records.HOURS_A_WEEK, records.HOUR)
    return replace(scenario, demand=DemandModel(flows, hours))
