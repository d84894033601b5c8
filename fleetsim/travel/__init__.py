"""Distance, time and energy of a leg."""
