"""The usual spellings of column names, and the units that may follow them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from itertools import product

# A role's spellings, best first, in lower case and without spaces or punctuation.
Roles = Mapping[str, Sequence[str]]


def _joined(first: str, second: str, both_ways: bool = False) -> list[str]:
    pairs = list(product(first.split(), second.split()))
    return [a + b for a, b in pairs] + [b + a for a, b in pairs if both_ways]


_LAT, _LON = "lat latitude", "lon lng long longitude"
_POINT = "coordinates coords latlon latlng latlong lonlat lnglat point position location geometry wkt gps"
_ORIGIN = "origin from pickup pu start source orig o src"
_DESTINATION = "destination to dropoff do end target dest delivery drop d dst"
_PLACE = "name site city zone id locationid zoneid siteid stationid stationname station node centroidlocation"
_EVENT = "release released request requested order ordered created booking booked call"
_PICKUP = "pickup tpeppickup lpeppickup trippickup tripstart start started"
_MOMENT = "at datetime timestamp time on"
_WEIGHT = "weight payload mass loadweight cargoweight grossweight totalweight".split()
_RATE = "loadsperhour ordersperhour requestsperhour tripsperhour rate rateperhour".split()


def _end(role: str, words: str) -> dict[str, list[str]]:
    return {
        # A bare `pickup` or `start` may as well hold a time, so it comes last.
        role: [*words.split()[:2], *_joined(words, f"{_PLACE} {_POINT}"), *words.split()[2:]],
        f"{role}_lat": _joined(words, f"{_LAT} centroidlatitude stationlatitude", both_ways=True),
        f"{role}_lon": _joined(words, f"{_LON} centroidlongitude stationlongitude", both_ways=True),
        f"{role}_x": _joined(words, "x", both_ways=True),
        f"{role}_y": _joined(words, "y", both_ways=True),
    }


_ENDS = _end("origin", _ORIGIN) | _end("destination", _DESTINATION)

SITE_ROLES: Roles = {
    "name": "name sitename site id siteid locationid zoneid stationid city zone station place label".split(),
    "kind": "kind type sitetype role".split(),
    "lat": _LAT.split(),
    "lon": _LON.split(),
    "x": ["x", "xcoord", "easting"],
    "y": ["y", "ycoord", "northing"],
    "point": _POINT.split(),
    "elevation": ["elevation", "altitude"],
    "loads_per_hour": _RATE,
    "weight_kg": [*_WEIGHT, "demand"],
    "probability": ["probability", "prob", "chance"],
    "plugs": ["plugs"],
}
ARC_ROLES: Roles = {
    "origin": _ENDS["origin"],
    "destination": _ENDS["destination"],
    "distance": "distance dist length km kilometres kilometers mi miles metres meters".split(),
    "minutes": "minutes min duration traveltime drivetime time seconds hours".split(),
    "alpha": ["alpha"],
    "beta": ["beta"],
}
TRUCK_ROLES: Roles = {
    "start": "start startsite home base depot site".split(),
    "speed": ["speed"],
    "battery_kwh": ["battery", "batterycapacity"],
    "capacity_kg": ["capacity", "payload", "maxpayload"],
    "curb_weight_kg": ["curbweight", "kerbweight", "emptyweight"],
    "count": ["count", "trucks", "quantity"],
}
DEMAND_ROLES: Roles = {
    "released": [
        *["released", "release", "requested", "ordered", "created"],
        *_joined(_EVENT, f"{_MOMENT} minute"),
        *_joined(_PICKUP, _MOMENT),
        *["datetime", "timestamp", "time", "minute"],
    ],
    "date": [*_joined(f"{_EVENT} {_PICKUP}", "date"), "date"],
    **_ENDS,
    # An order of a collection round has one place.
    "origin": [*_ENDS["origin"], "customer", "customerid", "site", *_POINT.split()],
    "origin_lat": [*_ENDS["origin_lat"], *_LAT.split()],
    "origin_lon": [*_ENDS["origin_lon"], *_LON.split()],
    "origin_x": [*_ENDS["origin_x"], "x"],
    "origin_y": [*_ENDS["origin_y"], "y"],
    "weight_kg": _WEIGHT,
    "due": ["due", "deadline", "deliverby", *_joined("due", f"{_MOMENT} by")],
    "due_date": [],
    "loads_per_hour": _RATE[:4],
    "hour": ["hour", "hourofday"],
    "weekday": ["weekday", "dayofweek", "day"],
}

_METRES = {"m": 1.0, "metres": 1.0, "meters": 1.0, "ft": 0.3048, "feet": 0.3048}
_METRES |= {"km": 1000.0, "kilometres": 1000.0, "kilometers": 1000.0, "mi": 1609.344, "miles": 1609.344}
_MINUTES = {"min": 1.0, "mins": 1.0, "minutes": 1.0, "h": 60.0, "hours": 60.0}
_MINUTES |= {"s": 1 / 60, "sec": 1 / 60, "seconds": 1 / 60}
_KG = {"kg": 1.0, "g": 0.001, "t": 1000.0, "tonnes": 1000.0, "lb": 0.45359237, "lbs": 0.45359237}
# Lengths are in metres here, and speeds in metres an hour.
UNITS: dict[str, dict[str, float]] = {
    **dict.fromkeys("distance elevation x y origin_x origin_y destination_x destination_y".split(), _METRES),
    **dict.fromkeys(["minutes", "released", "due"], _MINUTES),
    **dict.fromkeys(["weight_kg", "capacity_kg", "curb_weight_kg"], _KG),
    "speed": {"kmh": 1000.0, "kph": 1000.0, "mph": 1609.344},
    "battery_kwh": {"kwh": 1.0, "wh": 0.001},
    "beta": {"wh": 1.0, "kwh": 1000.0},
}
IN_DISTANCE_UNITS = {"distance", "speed", "x", "y", "origin_x", "origin_y", "destination_x", "destination_y"}

# A table is valid without these, so a misspelt one would silently change the result.
_OPTIONAL = (
    "weight_kg capacity_kg curb_weight_kg battery_kwh probability plugs speed elevation loads_per_hour"
    " distance minutes alpha beta"
).split()


def words(heading: str) -> list[str]:
    text = unicodedata.normalize("NFKC", heading).casefold().replace("km/h", "kmh")
    return re.findall(r"[^\W_]+", text)


def unit_size(role: str, heading: str) -> float | None:
    """The size of the unit that ends `heading`, such as 1000 for `Weight (t)`."""
    return UNITS.get(role, {}).get("".join(words(heading)[-1:]))


def matches(roles: Roles, header: Sequence[str]) -> dict[str, list[int]]:
    """For each role that `header` has, the columns that share its best spelling."""
    whole: dict[str, list[int]] = {}
    less_unit: dict[str, list[int]] = {}
    for column, heading in enumerate(header):
        if parts := words(heading):
            whole.setdefault("".join(parts), []).append(column)
            less_unit.setdefault("".join(parts[:-1]), []).append(column)
    found = {}
    for role, spellings in roles.items():
        for spelling in [role.replace("_", ""), *spellings]:
            with_unit = [column for column in less_unit.get(spelling, ()) if unit_size(role, header[column])]
            if columns := whole.get(spelling) or with_unit:
                found[role] = columns
                break
    return found


def near_miss(heading: str, roles: Sequence[str]) -> str | None:
    """The optional one of `roles` that `heading` resembles without being a spelling of it."""
    parts = words(heading)
    for role in (role for role in roles if role in _OPTIONAL):
        strange_unit = role in UNITS and len(parts) > 1 and parts[0] == role.split("_")[0]
        if strange_unit or get_close_matches("".join(parts), [role.replace("_", "")], cutoff=0.8):
            return role
    return None
