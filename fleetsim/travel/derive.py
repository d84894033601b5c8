"""Filling in what a table of arcs leaves out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetsim.travel import physics


def derive(arcs: NDArray[np.void], climb_metres: Any, fleet: Any, metres: float) -> None:
    """Fill the NaN fields of `arcs` from their distance or minutes, for the `[fleet]` settings' truck.

    `metres` is the length of the distance unit.
    """

    def fill(field: str, values: Any) -> None:
        np.copyto(arcs[field], values, where=np.isnan(arcs[field]))

    distance, minutes = arcs["distance"], arcs["minutes"]
    fill("distance", minutes * fleet.speed / 60)
    fill("minutes", distance * 60 / fleet.speed)
    length = distance * metres
    fill(
        "alpha",
        physics.alpha(length, climb_metres, fleet.rolling_resistance, fleet.efficiency, fleet.recuperation),
    )
    speed = np.divide(length, minutes * 60, np.zeros_like(length), where=minutes > 0)
    fill("beta", physics.beta(length, speed, fleet.drag_area_m2, fleet.efficiency))
