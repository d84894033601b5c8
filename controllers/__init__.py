"""The built-in controllers. They use only what a user's own controller can use."""
