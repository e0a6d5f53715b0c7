"""Measuring what a learner, or a trained model, assumes."""
