"""Learners: controllers that are trained first."""
