"""The prior that a learner's predictions imply."""
