"""Rules: controllers that decide from the present state alone."""
