"""Neural networks that choose their complexity by the evidence."""
