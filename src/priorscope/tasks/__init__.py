"""Running independent tasks, with seeds keyed by each task's identity."""
