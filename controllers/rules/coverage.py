"""How well a fleet covers demand: the expected minutes to a load from each zone's four soonest trucks.

The later trucks count because the sooner ones may be taken first, as in expected-coverage location models.
"""

from typing import Any

import numpy as np

from fleetsim.jit import uncounted, vectorised

from .zones import BLOCK, MOST_ZONES, fill_minutes

DEPTH = 4
FAR = np.float32(1e6)

# Where a truck will next be idle, how long until then, and its minutes from there to each zone.
POST = np.dtype(
    [("site", "i8"), ("version", "i8"), ("delay", "f4"), ("pace", "f4"), ("minutes", "f4", MOST_ZONES)]
)
COVER = np.dtype(
    [
        ("weights", "f4", DEPTH),
        ("soonest", "f4", (DEPTH + 1, MOST_ZONES)),  # of all trucks, ascending
        ("others", "f4", (DEPTH, MOST_ZONES)),  # the same without one truck
        ("minutes", "f4", MOST_ZONES),  # spare
    ],
    align=True,
)


@uncounted
def station(view: Any, zones: Any, post: Any, site: int, delay: float, pace: float) -> None:
    if post.site != site or post.version != zones.version:
        post.site, post.version = site, zones.version
        fill_minutes(view, zones, site, post.minutes)
    post.delay, post.pace = delay, pace


@uncounted
def set_weights(cover: Any, taken: float) -> None:
    """`taken` is the chance that a truck is gone before the load comes."""
    for depth in range(DEPTH):  # each weight less the next, as `gap` sums them
        cover.weights[depth] = taken**depth * (1 - taken if depth < DEPTH - 1 else 1.0)


@vectorised
def rank_trucks(zones: Any, cover: Any, posts: Any) -> None:
    soonest = cover.soonest
    for block in range((zones.count + BLOCK - 1) // BLOCK):
        for lane in range(BLOCK):
            for depth in range(DEPTH + 1):
                soonest[depth, block * BLOCK + lane] = FAR
        for number in range(len(posts)):
            post = posts[number]
            delay, pace, minutes = post.delay, post.pace, post.minutes
            for lane in range(BLOCK):
                zone = block * BLOCK + lane
                time = delay + pace * minutes[zone]
                for depth in range(DEPTH + 1):
                    held = soonest[depth, zone]
                    soonest[depth, zone], time = (
                        (time if time < held else held),
                        (held if time < held else time),
                    )


@vectorised
def leave_out(zones: Any, cover: Any, post: Any) -> None:
    soonest, others, delay, pace, minutes = cover.soonest, cover.others, post.delay, post.pace, post.minutes
    for block in range((zones.count + BLOCK - 1) // BLOCK):
        for lane in range(BLOCK):
            zone = block * BLOCK + lane
            time = (delay + pace * minutes[zone]) * np.float32(1 - 1e-6)  # whichever way it was rounded
            for depth in range(DEPTH):
                held, following = soonest[depth, zone], soonest[depth + 1, zone]
                others[depth, zone] = held if held < time else following


@vectorised
def gap(zones: Any, cover: Any, delay: float, pace: float, minutes: Any) -> float:
    """The expected minutes to a load, but for a constant, with the left-out truck put back like this."""
    others, weights, share = cover.others, cover.weights, zones.share
    late, slow, total = np.float32(delay), np.float32(pace), np.float32(0)
    for block in range((zones.count + BLOCK - 1) // BLOCK):
        for lane in range(BLOCK):
            zone = block * BLOCK + lane
            time, expected = late + slow * minutes[zone], np.float32(0)
            for depth in range(DEPTH):
                held = others[depth, zone]
                expected += weights[depth] * (time if time < held else held)
            total += share[zone] * expected
    return total
