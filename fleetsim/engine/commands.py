"""What a controller may tell an idle truck: `(kind, truck, target)`."""

SERVE, MOVE, CHARGE = range(3)
COMMAND_NAMES = ("serve", "move", "charge")
Command = tuple[int, int, int]


def serve(truck: int, request: int) -> Command:
    """Fetch a waiting request. In dispatch the truck also delivers it."""
    return SERVE, truck, request


def move(truck: int, site: int) -> Command:
    """Drive to another site: empty in dispatch, back to the depot in routing."""
    return MOVE, truck, site


def charge(truck: int, site: int) -> Command:
    """Drive to a site with plugs, which may be the truck's own, wait for one and fill the battery."""
    return CHARGE, truck, site
