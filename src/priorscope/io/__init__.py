"""Reading users' files. Start at `reader.py`, which takes every source through five steps."""
