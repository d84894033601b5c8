"""What all learners share: practice episodes, exploration, saved models and playing them."""
