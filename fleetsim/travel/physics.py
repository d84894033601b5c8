"""The energy of a leg is `alpha × mass + beta` Wh. These derive both, for numbers or for arrays."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

GRAVITY = 9.81  # m/s²
AIR_DENSITY = 1.2  # kg/m³
JOULES_PER_WH = 3600
METRES = {"km": 1000.0, "mi": 1609.344}


@register_jitable
def alpha(metres: Any, climb_metres: Any, rolling: float, efficiency: float, recuperation: float) -> Any:
    """Wh per kg to roll and to climb; negative where a descent gives back more than rolling takes."""
    work = GRAVITY / JOULES_PER_WH * (rolling * metres + climb_metres)
    return np.maximum(work, 0.0) / efficiency + np.minimum(work, 0.0) * recuperation


def beta(metres: Any, metres_per_second: Any, drag_area_m2: float, efficiency: float) -> Any:
    """Wh to push the air aside."""
    return 0.5 * AIR_DENSITY * drag_area_m2 * metres_per_second**2 * metres / efficiency / JOULES_PER_WH
