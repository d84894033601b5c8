"""Prints ridepy's requests a second. Run by dispatch.py with the interpreter that has ridepy."""

import sys
import time
from itertools import islice

from ridepy.data_structures_cython import TransportationRequest
from ridepy.fleet_state import SlowSimpleFleetState
from ridepy.util.dispatchers_cython import BruteForceTotalTravelTimeMinimizingDispatcher
from ridepy.util.request_generators import RandomRequestGenerator
from ridepy.util.spaces_cython import Euclidean2D
from ridepy.vehicle_state_cython import VehicleState


def rate(trucks, requests):
    space = Euclidean2D(coord_range=[(0, 64), (0, 64)])
    demand = RandomRequestGenerator(
        space=space, rate=0.35 * trucks / 33.4, max_pickup_delay=60, request_class=TransportationRequest
    )
    drawn = list(islice(demand, requests))
    fleet = SlowSimpleFleetState(
        initial_locations={truck: space.random_point() for truck in range(trucks)},
        vehicle_state_class=VehicleState,
        space=space,
        dispatcher=BruteForceTotalTravelTimeMinimizingDispatcher(space.loc_type),
        seat_capacities=1,
    )
    began = time.process_time()
    list(fleet.simulate(drawn))
    return requests / (time.process_time() - began)


if __name__ == "__main__":
    print(max(rate(int(sys.argv[1]), int(sys.argv[2])) for _ in range(3)))
