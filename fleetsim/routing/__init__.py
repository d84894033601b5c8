"""The rules of collection routing."""
