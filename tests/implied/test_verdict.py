import json
from dataclasses import replace

import numpy as np
import pytest
from planted_answers import ALIKE, BLOCKS, GROUP, NAMES, TREE, process
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import ExtraTreeRegressor

import priorscope as ps
from priorscope.implied.asking import ask
from priorscope.implied.predictors import Predictor
from priorscope.tasks.runner import Runner

ANGLES = np.linspace(0, 2 * np.pi, 9)[:-1] + np.random.default_rng(0).uniform(0, 0.3, 8)
LINE, CIRCLE = ANGLES[:, None], np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def measured(learner, objects=NAMES, questions=120, **options):
    return ps.implied_prior(learner, objects, questions=questions, jobs=1, **options)


@pytest.fixture(scope="module")
def both():
    return measured({"tree": process(TREE, 0.2), "blocks": process(BLOCKS, 0.4)})


def test_a_noisy_process_gets_its_form_and_its_covariance(both):
    tree, blocks = both.learners.values()
    assert (both.structured, both.answer, both.supported) == (True, "tree", ("tree",))
    assert both.objects == tuple(NAMES) and np.trace(both.covariance) == pytest.approx(8)
    assert np.abs(both.covariance - TREE).max() < 0.1
    assert blocks.answer == "partition" == blocks.comparison.rows[0].name
    clusters = np.array([*blocks.findings.structure.clusters.values()])
    assert ((clusters[:, None] == clusters) == (GROUP[:, None] == GROUP)).all()
    assert tree.explained == pytest.approx(tree.ceiling, abs=0.06)
    assert tree.explained > tree.explained_without_structure + 0.3
    assert "going together. Its implied prior, a tree" in both.summary()


def test_learners_side_by_side_are_compared_pair_by_pair(both):
    assert both.to_frame()["answer"].to_dict() == {"tree": "tree", "blocks": "partition"}
    assert both.agreement().loc["tree", "blocks"] < 0
    assert both.agreement().loc["tree", "tree"] == pytest.approx(1)


def test_the_result_is_saved_drawn_and_used_by_induce(both, tmp_path, cli):
    both.save(tmp_path)
    assert ps.load(tmp_path).summary() == both.summary()
    files = {path.name for path in tmp_path.iterdir()}
    assert {"prior.svg", "tree-1.nwk", "covariance-2.csv", "agreement.csv"} <= files
    saved = json.loads((tmp_path / "result.json").read_text())
    assert saved["answer"] == saved["comparison"][0]["name"] == "tree"
    first = ps.induce(both, has=["ant"], lacks=["hen"]).probabilities
    assert first["bee"] > first["cow"] > 0.5 > first["eel"] > first["gnu"]
    second = cli("induce", tmp_path, "--has", "ant", "--model", "blocks", "--json").json
    assert second["probabilities"]["cow"] > second["probabilities"]["bee"] + 0.2


@pytest.mark.parametrize(
    ("learner", "objects", "form"),
    [(KNeighborsRegressor(1), LINE, "chain"), (KNeighborsClassifier(1), CIRCLE, "ring")],
)
def test_an_estimator_gets_the_form_of_its_inputs(learner, objects, form):
    assert measured(learner, objects).supported == (form,)


def test_yes_or_no_ratings_get_their_form():
    ratings = process(TREE, 0.1, lambda means: np.round(4 + 3 * np.tanh(3 * (means - 0.4))))
    assert measured(ratings, yes_or_no=True).answer == "tree"


@pytest.mark.parametrize(
    ("learner", "objects", "explained"),
    [
        (Ridge(), np.eye(8), (0.99, 1)),
        (lambda shown, others: [max(shown.values())] * len(others), NAMES, (0.3, 0.8)),
        (lambda shown, rng: rng.normal(size=8), NAMES, (0, 0.02)),
    ],
    ids=["ridge", "maximum", "random"],
)
def test_a_learner_that_links_no_objects_has_no_structure(learner, objects, explained):
    result = measured(learner, objects, questions=200)
    assert (result.structured, result.answer, result.supported) == (False, "nothing", ())
    assert explained[0] <= result.explained <= explained[1]
    assert "shows no sign" in result.summary() and not result.prior().more_needed


@pytest.mark.parametrize(("covariance", "answer"), [(TREE, "tree"), (ALIKE, "nothing")])
def test_large_differences_in_level_neither_hide_structure_nor_make_it(covariance, answer):
    sheet = ask(Predictor.of(process(covariance, 0.1)), NAMES, 150, False, 0, Runner(jobs=1))
    levels = np.random.default_rng(0).normal(0, 4, len(NAMES))
    lifted = replace(sheet, given=sheet.given + levels[sheet.about])
    assert ps.implied_prior(lifted, jobs=1).answer == answer


@pytest.mark.parametrize("covariance", [TREE, ALIKE])
def test_with_too_few_answers_it_says_how_many_more_are_needed(covariance):
    result = measured(process(covariance, 0.4), questions=6)
    assert result.prior().more_needed > 100 and result.to_dict()["inconclusive"]
    assert "too few to tell" in result.summary() and "more are needed" in result.summary()


def test_the_seed_fixes_a_random_estimator_whatever_the_workers():
    runs = [
        ps.implied_prior(ExtraTreeRegressor(), LINE[:5], questions=30, jobs=jobs) for jobs in (1, 2)
    ]
    assert runs[0].comparison == runs[1].comparison


def test_constant_answers_are_refused():
    with pytest.raises(ps.InputError, match=r"Every answer .* is the same"):
        measured(lambda shown: np.full(8, 0.1))
