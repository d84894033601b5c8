"""What both problems share: state, requests, legs, plugs and random streams."""
