"""How well a fleet covers demand: the expected minutes to a load from each zone's four soonest trucks.

The later trucks count because the sooner ones may be taken first, as in expected-coverage location models.
"""

from typing import Any

import numpy as np

from fleetsim.jit import uncounted, uncounted_inline, vectorised

from .zones import BLOCK, MOST_ZONES, fill_minutes

DEPTH = 4
FAR = np.float32(1e6)

# Where a truck will next be idle, how long until then, and its minutes from there to each zone.
POST = np.dtype(
    [("site", "i8"), ("version", "i8"), ("busy", "f4"), ("pace", "f4"), ("minutes", "f4", MOST_ZONES)]
)
COVER = np.dtype(
    [
        # A truck that is busy for m more minutes counts as m × (linear + curve × m) minutes farther away.
        ("linear", "f4"),
        ("curve", "f4"),
        ("weights", "f4", (DEPTH, MOST_ZONES)),  # of each rank less the next, as `gap` sums them
        ("soonest", "f4", (DEPTH + 1, MOST_ZONES)),  # of all trucks, ascending
        ("others", "f4", (DEPTH, MOST_ZONES)),  # the same without one truck
    ],
    align=True,
)


@uncounted_inline
def station(view: Any, zones: Any, post: Any, site: int, busy: float) -> None:
    if post.site != site or post.version != zones.version:
        post.site, post.version = site, zones.version
        fill_minutes(view, zones, site, post.minutes)
    post.busy = busy


@uncounted
def station_all(view: Any, zones: Any, posts: Any, time: float) -> None:
    for number in range(len(posts)):
        truck = view.trucks[number]
        busy = 20 * zones.trip if truck.withdrawn else max(0.0, truck.free_at - time)
        station(view, zones, posts[number], truck.free_site, busy)
        posts[number].pace = truck.pace


@uncounted
def weigh_ranks(zones: Any, cover: Any, taken: float, crowding: float) -> None:
    """`taken` is the chance that a truck is gone before a load comes; more so amid other demand."""
    for zone in range(MOST_ZONES):
        chance = max(0.02, min(0.85, taken + crowding * (zones.crowd[zone] - 1)))
        weight = zones.share[zone]
        for depth in range(DEPTH):
            cover.weights[depth, zone] = weight * (1 - chance if depth < DEPTH - 1 else 0.45)
            weight *= chance


@uncounted_inline
def _lateness(cover: Any, busy: float) -> np.float32:
    return np.float32(busy * (cover.linear + cover.curve * busy))


@vectorised
def rank_trucks(zones: Any, cover: Any, posts: Any) -> None:
    soonest = cover.soonest
    for block in range((zones.count + BLOCK - 1) // BLOCK):
        for lane in range(BLOCK):
            for depth in range(DEPTH + 1):
                soonest[depth, block * BLOCK + lane] = FAR
        for number in range(len(posts)):
            post = posts[number]
            late, pace, minutes = _lateness(cover, post.busy), post.pace, post.minutes
            for lane in range(BLOCK):
                zone = block * BLOCK + lane
                time = late + pace * minutes[zone]
                for depth in range(DEPTH + 1):
                    held = soonest[depth, zone]
                    soonest[depth, zone] = time if time < held else held
                    time = held if time < held else time


@vectorised
def leave_out(zones: Any, cover: Any, post: Any) -> None:
    soonest, others = cover.soonest, cover.others
    late, pace, minutes = _lateness(cover, post.busy), post.pace, post.minutes
    for block in range((zones.count + BLOCK - 1) // BLOCK):
        for lane in range(BLOCK):
            zone = block * BLOCK + lane
            time = (late + pace * minutes[zone]) * np.float32(1 - 1e-6)  # whichever way it was rounded
            for depth in range(DEPTH):
                held, following = soonest[depth, zone], soonest[depth + 1, zone]
                others[depth, zone] = held if held < time else following


@vectorised
def gap(zones: Any, cover: Any, busy: float, pace: float, minutes: Any) -> Any:
    """The expected minutes to a load with the left-out truck put back like this, but for a constant."""
    others, weights = cover.others, cover.weights
    late, slow, total = _lateness(cover, busy), np.float32(pace), np.float32(0)
    for block in range((zones.count + BLOCK - 1) // BLOCK):
        for lane in range(BLOCK):
            zone = block * BLOCK + lane
            time = late + slow * minutes[zone]
            for depth in range(DEPTH):
                held = others[depth, zone]
                total += weights[depth, zone] * (time if time < held else held)
    return total


@uncounted
def whole_gap(zones: Any, cover: Any, trucks: int) -> float:
    """The expected minutes to a load from the ranked trucks."""
    total = 0.0
    for zone in range(zones.count):
        sooner = 0.0
        for depth in range(DEPTH):
            sooner += cover.soonest[min(depth, trucks - 1), zone]
            total += cover.weights[depth, zone] * sooner
    return total
