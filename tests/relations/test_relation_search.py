import numpy as np
import pytest
from enumeration import canonical, set_partitions
from hypothesis import given
from hypothesis import strategies as st
from planted_relations import every_wiring, planted

from priorscope.relations import FORM_NAMES, moves
from priorscope.relations.annealing import anneal
from priorscope.relations.likelihood import MEANS, STRENGTHS, Relation
from priorscope.relations.running import new_grid
from priorscope.relations.search import search
from priorscope.relations.starts import describe_objects, first_wiring
from priorscope.relations.table import FORMS
from priorscope.relations.wiring import depth_first, line_of, numbered, wiring


@given(st.sampled_from(FORM_NAMES), st.booleans(), st.integers(0, 999))
def test_the_running_score_is_the_plain_one_after_any_moves(name, counts, seed):
    rng, form = np.random.default_rng(seed), FORMS[name]
    values = planted("ring", 9, 4, rng, high=4 if counts else 0.8, low=0.3, counts=counts)[0]
    values[rng.random(values.shape) < 0.2] = np.nan
    relation, prior = Relation(values, counts), form.log_prior(9)
    objects, grid = describe_objects(relation, rng), new_grid(relation, MEANS, STRENGTHS)
    start = moves.new_state(np.arange(9) % 4, line_of(4))
    temperatures = np.tile([np.inf, 1, 1, 1], 60)
    score, state = anneal(objects, grid, form.rule, prior, start, temperatures, rng)

    labels, parent = numbered(form.rule, state)
    plain = relation.log_likelihood(labels, wiring(form.rule, parent)) + prior[len(parent)]
    assert score == pytest.approx(plain, abs=1e-8)
    # Whichever the form uses, the line and the tree both still hold just the clusters in use.
    line = state[moves.ORDER, : len(parent)].tolist()
    tree = depth_first({cluster: int(state[moves.PARENT, cluster]) for cluster in line})
    assert sorted(line) == sorted(tree) == sorted(set(state[moves.LABEL]))


@pytest.fixture(scope="module")
def wirings():
    return {name: [every_wiring(name, count) for count in range(1, 6)] for name in FORM_NAMES}


@pytest.mark.parametrize("form, counts", [("directed-ring-noself", False), ("hierarchy", True)])
def test_five_objects_reach_the_optimum_of_enumeration(form, counts, wirings):
    rng = np.random.default_rng(0)
    values = planted(form, 5, 5, rng, high=40 if counts else 0.9, low=0.2, counts=counts)[0]
    relation = Relation(values, counts)
    for name, found in search(relation, FORM_NAMES, 1, rng).items():
        prior = FORMS[name].log_prior(5)
        best = max(
            relation.log_likelihood(labels, wirings[name][labels.max()]).max()
            + prior[labels.max() + 1]
            for labels in map(np.array, set_partitions(5))
        )
        assert found.log_score == pytest.approx(best), name


def test_an_order_of_hundreds_of_objects_is_recovered():
    values, labels = planted("order", 200, 6, np.random.default_rng(0), high=0.5, low=0.1)
    found = search(Relation(values, False), ["order"], 0.1, np.random.default_rng(0))["order"]
    assert canonical(found.labels) == canonical(labels)
    assert found.labels.tolist() == labels.tolist()


@pytest.fixture
def ring_of_empty_blocks():
    """Its wired blocks are no denser than the rest, so joining the strongest links misses it."""
    labels, form = np.arange(24) // 4, FORMS["ring-noself"]
    values = 1.0 - wiring(form.rule, line_of(6))[labels][:, labels]
    values *= np.random.default_rng(0).random(values.shape) < 0.5
    np.fill_diagonal(values, np.nan)
    return Relation(values, False), form, labels


def goes_round(labels):
    return np.isin(np.diff(labels[::4]) % 6, (1, 5)).all()


def test_the_weakest_links_give_a_first_wiring_too(ring_of_empty_blocks):
    relation, form, labels = ring_of_empty_blocks
    assert goes_round(first_wiring(relation, form.rule, labels, weakest=True)[0])
    assert not goes_round(first_wiring(relation, form.rule, labels)[0])


def test_rewiring_alone_keeps_the_clusters_and_finds_their_best_wiring(ring_of_empty_blocks):
    (relation, form, labels), rng = ring_of_empty_blocks, np.random.default_rng(0)
    start = moves.new_state(np.array([0, 3, 1, 4, 2, 5])[labels], line_of(6))
    given = describe_objects(relation, rng), new_grid(relation, MEANS, STRENGTHS), form.rule
    score, state = anneal(*given, np.zeros(25), start, np.full(3000, 50.0), rng, wiring_only=True)
    found = numbered(form.rule, state)[0]
    assert canonical(found) == canonical(labels)
    assert score == pytest.approx(relation.log_likelihood(labels, every_wiring(form.name, 6)).max())
