"""Random streams that depend on what a task is, never on when or where it runs."""

import hashlib

import numpy as np

from priorscope.errors import require_count


def task_rng(seed: int, *identity: str | int) -> np.random.Generator:
    """The generator for one task, such as `task_rng(0, "fit", "tree", 17)`."""
    digest = hashlib.sha256("\0".join(map(str, identity)).encode()).digest()
    return np.random.default_rng([require_count("seed", seed, 0), int.from_bytes(digest[:16])])
