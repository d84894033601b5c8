"""A road graph saved by OSMnx, or an OpenStreetMap extract."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from fleetsim.errors import InputError
from fleetsim.scenario import limits
from fleetsim.scenario.maps import Map
from fleetsim.scenario.settings import ScenarioSettings
from fleetsim.travel.derive import derive
from fleetsim.travel.network import ARC, on_sphere
from fleetsim.travel.paths import Graph
from fleetsim.travel.physics import METRES

_MAIN_ROADS = ("motorway", "trunk", "primary", "secondary", "tertiary")
DRIVABLE = {*_MAIN_ROADS, *(f"{road}_link" for road in _MAIN_ROADS)}
DRIVABLE |= {"unclassified", "residential", "living_street", "service", "road"}
_NEIGHBOURS = 32
Floats = NDArray[np.float64]


def read_roads(path: Path, settings: ScenarioSettings) -> Map:
    metres = METRES[settings.distance_unit]
    nodes, edges = _load(path, settings.fleet.speed * metres / 1000)
    coordinates = nodes[["x", "y"]].to_numpy()
    tails, heads = (nodes.index.get_indexer(edges.index.get_level_values(end)) for end in (0, 1))
    for field in ("length", "travel_time"):
        for (tail, head, _), value in edges[field][~edges[field].between(0, limits.MAGNITUDE)].items():
            raise InputError(
                f"{path}: the {field} from node {tail} to {head} is {value}. Give a number from 0 up."
            )
    heights, notes = nodes["elevation"].to_numpy(), []
    if np.isfinite(heights).any():
        heights = smoothed(coordinates, heights, settings.travel.smoothing_metres)
        climbs = heights[heads] - heights[tails]
    else:
        climbs = np.nan_to_num((edges["grade"] * edges["length"]).to_numpy(), posinf=0, neginf=0)
        notes += [] if climbs.any() else ["It has no heights or grades, so the land is flat."]
    arcs = np.full((len(edges), 4), np.nan).view(ARC)[:, 0]
    arcs["distance"], arcs["minutes"] = edges["length"] / metres, edges["travel_time"] / 60
    derive(arcs, climbs, settings.fleet, metres)
    graph, names = Graph(len(nodes), tails, heads, arcs), nodes.index.to_numpy(str)
    return Map(str(path), names, coordinates, graph.core(), graph.arcs, settings.travel.snap_metres, notes)


def smoothed(coordinates: Floats, heights: Floats, width_metres: float) -> Floats:
    """Each node's height on a plane fitted to its neighbours. Even slopes stay; missing heights are filled.

    Height data is off by metres from one corner to the next, and each false hill would cost energy.
    """
    positions, known = on_sphere(coordinates), np.isfinite(heights)
    ranks = list(range(1, min(_NEIGHBOURS, known.sum()) + 1))
    away, found = KDTree(positions[known]).query(positions, ranks)
    around = heights[known][found]
    if not width_metres:
        return np.where(known, heights, around[:, 0])
    weights = np.exp((away[:, :1] ** 2 - away**2) / (2 * width_metres**2))
    offsets = (positions[known][found] - positions[:, None]) / width_metres
    terms = np.concatenate([np.ones((*found.shape, 1)), offsets], axis=2)
    weighted = (terms * weights[..., None]).transpose(0, 2, 1)
    # The small ridge keeps the plane level in directions where there are no neighbours.
    normal = weighted @ terms + np.diag([0, 1e-4, 1e-4, 1e-4])
    return np.linalg.solve(normal, weighted @ around[..., None])[:, 0, 0]


def _load(path: Path, fleet_kph: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The nodes' x, y and elevation, and the edges' length, travel_time and grade."""
    limits.check_file(path, limits.MAP_MB)
    if path.suffix.lower() == ".pbf":
        raise InputError(f"{path} is packed as PBF. Unpack it first: osmium cat {path.name} -o roads.osm")
    if not find_spec("osmnx"):
        raise InputError(
            f"{path} is a road graph, which needs OSMnx. Install it: pip install 'fleetsim[roads]'"
        )
    try:
        graph = _drivable_graph(path)
        nodes = pd.DataFrame([data for _, data in graph.nodes(data=True)], index=list(graph))
        edges = _timed_edges(graph, fleet_kph)
        nodes = nodes.reindex(columns=["x", "y", "elevation"]).astype(float)
    except Exception as error:  # OSMnx lets through whatever its XML, graph and geometry libraries raise
        raise InputError(
            f"{path} cannot be read as a road graph: {error!r:.200}. Save it with osmnx.save_graphml, or give"
            " an OpenStreetMap extract in XML."
        ) from error
    for node in nodes.index[~((nodes["x"].abs() <= 180) & (nodes["y"].abs() <= 90))]:
        raise InputError(f"{path}: node {node} has no longitude x and latitude y. Give every node both.")
    return nodes, edges


def _drivable_graph(path: Path) -> Any:
    import osmnx

    if path.suffix.lower() == ".graphml":
        graph = osmnx.load_graphml(path).to_directed()
        projected = osmnx.projection.is_projected(graph.graph.setdefault("crs", "epsg:4326"))
        return osmnx.project_graph(graph, to_latlong=True) if projected else graph
    # An extract also holds paths, rivers and the outlines of buildings.
    graph = osmnx.graph_from_xml(path, simplify=False, retain_all=True)
    edges = graph.edges(keys=True, data=True)
    roads = [
        edge[:3] for edge in edges if edge[3].get("highway") in DRIVABLE and edge[3].get("access") != "no"
    ]
    return graph.edge_subgraph(roads).copy()


def _timed_edges(graph: Any, fleet_kph: float) -> pd.DataFrame:
    """Times are the graph's own, else at its own speeds, else at the fleet's speed or a lower posted one."""
    import osmnx

    index = pd.MultiIndex.from_tuples(graph.edges(keys=True))
    columns = ["length", "travel_time", "speed_kph", "grade"]
    edges = pd.DataFrame([data for *_, data in graph.edges(data=True)], index, columns).astype(float)
    for *_, data in graph.edges(data=True):
        data["highway"] = "any"  # so that OSMnx does not borrow limits from other roads of the kind
    osmnx.add_edge_speeds(graph, hwy_speeds={"any": fleet_kph})
    posted = np.array([speed for *_, speed in graph.edges(data="speed_kph")])
    kph = edges["speed_kph"].fillna(
        pd.Series(np.where(posted > 0, np.minimum(posted, fleet_kph), fleet_kph), index)
    )
    return edges.assign(travel_time=edges["travel_time"].fillna(edges["length"] / kph * 3.6))
