import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted_relations import plain_log_likelihood, plain_log_prior, planted, wiring

import priorscope as ps
from priorscope.relations import FORM_NAMES, score_structure
from priorscope.relations.likelihood import Relation
from priorscope.relations.table import FORMS


def with_gaps(counts, rng, size=7):
    values = planted("order", size, 3, rng, high=3 if counts else 0.7, low=0.3, counts=counts)[0]
    values[rng.random(values.shape) < 0.25] = np.nan
    return values


@pytest.mark.parametrize("form", FORM_NAMES)
def test_the_prior_counts_every_structure_once(form):
    expected = [plain_log_prior(form, 4, count) for count in (1, 3)]
    assert FORMS[form].log_prior(4)[[1, 3]] == pytest.approx(expected)


@given(st.sampled_from(FORM_NAMES), st.booleans(), st.integers(1, 7), st.integers(0, 99))
def test_the_score_is_its_definition_with_missing_cells_left_out(form, counts, clusters, seed):
    rng = np.random.default_rng(seed)
    values, labels = with_gaps(counts, rng), rng.permutation(7) % clusters
    wired = wiring(form, range(clusters))
    links = np.argwhere(wired) if FORMS[form].rule.has_choices else None
    found = score_structure(values, form, labels, links, kind="counts" if counts else "links")
    likelihood = found - FORMS[form].log_prior(7)[clusters]
    assert likelihood == pytest.approx(plain_log_likelihood(values, counts, labels, wired))


def test_the_chance_of_a_missing_link_is_a_ratio_of_likelihoods():
    values, labels = with_gaps(False, np.random.default_rng(1)), np.array([0, 0, 0, 1, 1, 2, 3])
    values[5, 6] = np.nan  # A block with no cells.
    wired = wiring("order", range(4))
    chance = Relation(values, False).predictions(labels, wired)[0]
    before = plain_log_likelihood(values, False, labels, wired)
    for i, j in np.argwhere(np.isnan(values) & ~np.eye(7, dtype=bool)):
        filled = values.copy()
        filled[i, j] = 1
        ratio = np.exp(plain_log_likelihood(filled, False, labels, wired) - before)
        assert chance[labels[i], labels[j]] == pytest.approx(ratio)


def test_predicted_counts_are_those_of_the_process():
    rng = np.random.default_rng(0)
    values, labels = planted("order", 60, 3, rng, high=2, low=0.2, counts=True)
    wired = wiring("order", range(3))
    chance, mean = Relation(values, True).predictions(labels, wired)
    rates = np.where(wired, 2, 0.2)
    assert mean == pytest.approx(rates, rel=0.25)
    assert chance == pytest.approx(1 - np.exp(-rates), abs=0.05)


def test_links_that_are_not_the_form_are_refused():
    values = with_gaps(False, np.random.default_rng(0), size=4)
    for form, links in [
        ("chain", [(0, 1), (0, 2), (0, 3)]),
        ("directed-ring", [(0, 1), (1, 2), (2, 3)]),
        ("directed-hierarchy", [(0, 1), (2, 1), (2, 3)]),
        ("order", [(0, 1), (1, 2), (2, 3), (3, 0)]),
        ("partition", [(0, 1)]),
    ]:
        with pytest.raises(ps.InputError, match="don't make"):
            score_structure(values, form, range(4), links)


def test_the_references_score_as_in_kemps_program(reference_data):
    folder = reference_data / "relations"
    lines = list(map(json.loads, (folder / "reference_structures.jsonl").read_text().splitlines()))
    tables = {name: ps.read_relations(folder / name) for name in {own["data"] for own in lines}}
    for own in lines:
        found = score_structure(tables[own["data"]], own["form"], own["labels"], own["links"])
        assert found == pytest.approx(own["log_score"], abs=1e-5)
