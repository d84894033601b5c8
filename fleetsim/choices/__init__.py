"""Both problems as a learner sees them: one choice among legal options, then a cost and the time elapsed."""
