"""Whether there is structure, which forms the evidence supports, and how much they explain."""
