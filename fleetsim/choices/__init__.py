"""A decision as one choice among legal options: what learners and Gymnasium see."""
