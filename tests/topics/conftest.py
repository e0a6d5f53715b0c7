import numpy as np
import pytest

from priorscope.topics import TopicHierarchy

COMMON = "study result method report"
BRANCHES = {
    "animal wild habitat species": ("bird wing nest feather", "fish river gill scale"),
    "music sound concert melody": ("piano key pedal chord", "drum beat rhythm stick"),
}


def write_texts(per_leaf, seed):
    """Texts from a tree of two branches with two leaves each, and their (branch, leaf) labels."""
    rng, texts, labels = np.random.default_rng(seed), [], []
    for branch, (general, leaves) in enumerate(BRANCHES.items()):
        for leaf, specific in enumerate(leaves):
            words = f"{COMMON} {general} {specific}".split()
            texts += [f"The {' '.join(rng.choice(words, 60))}, and so on." for _ in range(per_leaf)]
            labels += [(branch, 2 * branch + leaf)] * per_leaf
    return texts, np.array(labels)


@pytest.fixture(scope="session")
def library():
    return write_texts(6, seed=0)


@pytest.fixture(scope="session")
def unseen():
    return write_texts(2, seed=1)


@pytest.fixture(scope="session")
def fitted(library):
    return TopicHierarchy(n_chains=3, n_sweeps=10).fit(library[0])
