"""Range in dispatch: no command may leave a truck without a charger in reach."""

import math
from typing import Any

from fleetsim.engine.legs import leg_kwh
from fleetsim.engine.records import NONE
from fleetsim.jit import uncounted

DEVIATIONS = 4.0  # of energy noise, kept in reserve on every leg


@uncounted
def left_after(
    view: Any, truck: int, charge_kwh: float, origin: int, destination: int, payload_kg: float
) -> float:
    """The charge that a bad draw would leave after this leg; -inf once it has run out."""
    kwh = leg_kwh(view, truck, origin, destination, payload_kg)
    left = charge_kwh - kwh - DEVIATIONS * view.rules.energy_noise * abs(kwh)
    return min(left, view.trucks[truck].battery_kwh) if left >= 0 else -math.inf


@uncounted
def easiest_charger(view: Any, truck: int, site: int) -> int:
    easiest, least = NONE, math.inf
    for charger in view.chargers:
        kwh = leg_kwh(view, truck, site, charger, 0.0)
        if kwh < least:
            easiest, least = charger, kwh
    return easiest


@uncounted
def charger_in_reach(view: Any, truck: int, charge_kwh: float, site: int) -> bool:
    if charge_kwh == math.inf:
        return True
    charger = easiest_charger(view, truck, site)
    return charger != NONE and left_after(view, truck, charge_kwh, site, charger, 0.0) >= 0


@uncounted
def can_carry(view: Any, truck: int, charge_kwh: float, site: int, load: Any) -> bool:
    """Whether the truck, at `site` with this charge, could deliver the load and still reach a charger."""
    if load.weight_kg > view.trucks[truck].capacity_kg:
        return False
    if charge_kwh == math.inf:
        return True
    left = left_after(view, truck, charge_kwh, site, load.origin, 0.0)
    left = left_after(view, truck, left, load.origin, load.destination, load.weight_kg)
    return left >= 0 and charger_in_reach(view, truck, left, load.destination)
