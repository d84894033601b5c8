"""Events, the two schedulers, what a controller sees, and playing one."""
