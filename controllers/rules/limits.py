"""What every dispatch rule does about batteries and payload limits."""

import math
from typing import Any

from fleetsim.dispatch.charging import advice
from fleetsim.engine.commands import CHARGE
from fleetsim.engine.kernel import put
from fleetsim.engine.records import NONE
from fleetsim.jit import uncounted, uncounted_inline

LOADS_PASSED_OVER = 64  # that no idle truck can carry, at most: a long queue must not slow each decision


@uncounted_inline
def is_limited(truck: Any) -> bool:
    return min(truck.capacity_kg, truck.battery_kwh) < math.inf


@uncounted
def charge_or_wait(view: Any, commands: Any) -> int:
    if not view.rules.electric:
        return 0
    truck, site = advice(view)
    return 0 if truck == NONE else put(commands, 0, CHARGE, truck, site)
