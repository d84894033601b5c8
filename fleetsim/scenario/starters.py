"""The files that `fleetsim new` starts a user with."""

_DISPATCH_SETTINGS = """\
problem = "dispatch"
distance_unit = "km"         # or "mi"; speeds are in this unit an hour, and times in minutes
horizon = 2880               # loads are released for this long

[sites]
file = "sites.csv"           # name, x, y (or lat, lon), loads_per_hour, and plugs for electric trucks

[fleet]
trucks = 6
speed = 60
# loading_minutes = 15
# battery_kwh = 300          # without it, range is unlimited
# file = "trucks.csv"        # trucks that differ: start, speed, battery_kwh, capacity_kg

[demand]
weight_kg = 5000
# due_minutes = 120          # gives the share on time
# scale = 1.2                # 20% more loads
# file = "orders.csv"        # play an order log instead: released, origin, destination

# [prices]
# truck_hour = 40
# kwh = 0.3
"""
_DISPATCH_SITES = """\
name,x,y,loads_per_hour,plugs
Harbour,0,20,0.9,2
Centre,25,25,1.1,2
Airport,40,10,0.6,0
North,30,50,0.4,0
Mill,55,35,0.3,0
South,15,0,0.3,0
"""
_DISPATCH_CONTROLLER = '''\
from fleetsim import serve


class MyController:
    def decide(self, view):
        """Give the oldest load to the nearest truck that can take it. Return None to wait."""
        for load in view.waiting:
            if trucks := [truck for truck in view.idle if view.legal(serve(truck, load))]:
                return [serve(min(trucks, key=lambda truck: view.minutes_to(truck, load)), load)]
        return [advice] if (advice := view.charging_advice()) else None
'''

_ROUTING_SETTINGS = """\
problem = "routing"
distance_unit = "km"         # or "mi"; speeds are in this unit an hour, and times in minutes
# horizon = 60               # in place of request_epochs: requests come by the clock, within this time

[sites]
file = "sites.csv"           # name, kind, x, y (or lat, lon), elevation, weight_kg, probability

# [travel]
# file = "arcs.csv"          # arcs, a square matrix, an OSRM reply or a road graph

[fleet]
trucks = 1
speed = 36
# capacity_kg = 2000         # a full truck must unload at the depot
# battery_kwh = 12           # without it, range is unlimited

[demand]
request_epochs = 3           # customers with a probability below 1 may request during the first 3 legs
"""
_ROUTING_SITES = """\
name,kind,x,y,elevation,weight_kg,probability
Depot,depot,0,0,10,,
Bakery,customer,1.2,0.4,15,300,1
School,customer,2.5,1.9,40,450,1
Market,customer,0.6,2.8,25,800,1
Hotel,customer,3.1,0.3,20,250,1
Clinic,customer,1.6,1.5,30,200,0.6
Brewery,customer,3.4,3.0,55,900,0.4
Station,customer,0.2,1.4,12,350,0.3
Square,charger,1.9,2.0,32,,
"""
_ROUTING_CONTROLLER = '''\
from fleetsim import move, serve


class MyController:
    def decide(self, view):
        """Collect the nearest request that fits, or else unload. Return None to wait or to end the route."""
        fitting = [serve(t, r) for t in view.idle for r in view.waiting if view.legal(serve(t, r))]
        if fitting:
            return [min(fitting, key=lambda command: view.minutes_to(command[1], command[2]))]
        home = [move(t, view.request(r).destination) for t in view.idle for r in view.waiting[:1]]
        return [command for command in home if view.legal(command)][:1]
'''

SETTINGS = {"dispatch": _DISPATCH_SETTINGS, "routing": _ROUTING_SETTINGS}
SITES = {"dispatch": _DISPATCH_SITES, "routing": _ROUTING_SITES}
CONTROLLERS = {"dispatch": _DISPATCH_CONTROLLER, "routing": _ROUTING_CONTROLLER}
