"""Planners: controllers that search over routes or sampled futures."""
