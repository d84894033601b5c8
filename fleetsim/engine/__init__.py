"""What both problems share: state, legs, charging, the two schedulers and the view."""
