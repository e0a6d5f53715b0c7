import numpy as np
import pandas as pd
import pytest
from planted_structures import planted

import priorscope as ps
from priorscope.induction import score_arguments

TREE = planted("tree", 6, 4, names=["cow", "horse", "seal", "cat, wild", "C++", "not me"])


def table(*rows):
    return pd.DataFrame(rows, columns=["Premises", "Conclusion", "Mean rating"][: len(rows[0])])


def test_strengths_match_simulation():
    has = np.random.default_rng(0).multivariate_normal(np.zeros(6), TREE.covariance, 600_000) > 0
    arguments = table(("cow+horse", "seal"), ("cow; not seal", "pets"), ("pets", "ALL"))
    categories = {"pets": ["horse", "cat, wild"]}
    found = score_arguments(TREE, arguments, categories=categories, general="every")
    pets = has[:, 1] & has[:, 3]
    expected = [
        has[has[:, 0] & has[:, 1], 2].mean(),
        pets[has[:, 0] & ~has[:, 2]].mean(),
        has[pets].all(axis=1).mean(),
    ]
    assert found.predictions == pytest.approx(expected, abs=0.005)
    assert found.correlation is None


def test_the_expected_share_matches_simulation():
    has = np.random.default_rng(0).multivariate_normal(np.zeros(6), TREE.covariance, 300_000) > 0
    arguments = table(("cow", "all"), ("cow", "seal"), ("cow + not horse", "pets"))
    pets = {"pets": ["horse", "cat, wild"]}
    found = score_arguments(TREE, arguments, categories=pets)
    given_cow = has[has[:, 0]]
    expected = [given_cow, given_cow[:, 2], given_cow[~given_cow[:, 1]][:, [1, 3]]]
    assert found.predictions == pytest.approx([draws.mean() for draws in expected], abs=0.005)
    assert found.group_of == ("general", "specific", "general")


@pytest.mark.parametrize(
    ("headings", "chosen"),
    [
        (["n_ratings", "llm_rating", "average_rating"], "average_rating"),
        (["Human SD", "Human mean", "Mean LLM rating"], "Human mean"),
        (["llm_rating_mean", "subject_rating"], None),
        (["mean_rating", "mean_strength"], None),
    ],
)
def test_peoples_mean_is_told_from_other_ratings_or_else_asked_for(headings, chosen):
    arguments = table(("cow", "seal")).assign(**dict.fromkeys(headings, 1))
    if chosen:
        assert score_arguments(TREE, arguments).settings["rating"] == chosen
    else:
        with pytest.raises(ps.InputError, match="`rating`"):
            score_arguments(TREE, arguments)


def test_wording_does_not_change_a_prediction():
    cells = ["cow+cat, wild", "Cat, wild; COW", "cattle | cat, wild", ["cow", "cat, wild"]]
    arguments = table(*((cell, "seal") for cell in cells))
    found = score_arguments(TREE, arguments, aliases={"Cattle": "cow"})
    columns = {"premise 1": ["cow"], "premise 2": ["cat, wild"], "premise 3": [None]}
    spread_out = score_arguments(TREE, columns | {"conclusion": ["seal"]})
    assert found.predictions == pytest.approx(spread_out.predictions[0], abs=1e-12)


def test_aliases_of_objects_and_categories_can_be_written_either_way_round():
    arguments, pets = table(("cows", "all beasts"), ("cows", "tame ones")), {"pets": "cow+horse"}
    forward = {"cows": "cow", "all beasts": "all", "tame ones": "pets"}
    one, other = (
        score_arguments(TREE, arguments, aliases=aliases, categories=pets).predictions.tolist()
        for aliases in (forward, {name: alias for alias, name in forward.items()})
    )
    assert one == other


def test_an_objects_own_name_is_never_taken_apart():
    found = score_arguments(TREE, table(("C++", "not me"), ("not me", "C++")))
    expected = ps.induce(TREE, has=["C++"]).probabilities["not me"]
    assert found.predictions == pytest.approx([expected] * 2, abs=0.001)


def test_text_labels_are_categories():
    arguments = table(("robin", "bird"), ("robin", "sparrow + eagle"))
    found = score_arguments(ps.example_objects(), arguments, model="raw", general="every")
    assert found.predictions[0] == pytest.approx(found.predictions[1], abs=0.002)


def test_the_correlation_its_interval_and_saving(tmp_path):
    rows = zip(TREE.objects, ["horse"] * 6, [3, 9, 4, 1, 5, None], strict=True)
    found = score_arguments(TREE, table(*rows))
    correlation = np.corrcoef(found.predictions[:5], [3, 9, 4, 1, 5])[0, 1]
    reach = np.array([-1.96, 1.96]) / np.sqrt(5 - 3)
    assert found.correlation == pytest.approx(correlation)
    assert found.interval == pytest.approx(np.tanh(np.arctanh(correlation) + reach), abs=1e-3)
    assert "1 argument with no rating" in found.notes[-1]
    assert ps.load(found.save(tmp_path)).summary() == found.summary()


def test_sampling_noise_is_not_correlated():
    rows = [(f"{i}+{i + 1}", str(i + 2), i) for i in range(5)]
    assert score_arguments(np.eye(7) + 1, table(*rows)).correlation is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (table(("cows", "seal"), ("cow", "yeti")), "'cows' .did you mean 'cow'.*'yeti'.*`aliases`"),
        (table(("cow", None)), "Argument 1 has no conclusion"),
        (table(("cow + not cow", "seal")), "both has and lacks"),
        (table(("cow", "not seal")), "negative conclusion"),
        (table(("cow", "seal", "high")), "'high'"),
        ({"given": ["cow"], "conclusion": ["seal"]}, "`premises`"),
        ({"premise": ["cow"], "conclusion": ["seal"], "rating1": [1], "rating2": [2]}, "`rating`"),
        (pd.DataFrame(), "from 1 to"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(ps.InputError, match=message):
        score_arguments(TREE, arguments)


@pytest.mark.parametrize(
    "aliases", ["alias,name\npony,horse\n", "Horse;pony\nCow;ox\n", "pony,horse"]
)
def test_the_command_with_its_own_columns_aliases_and_categories(cli, tmp_path, aliases):
    (tmp_path / "aliases.csv").write_text(aliases)
    rows = "given;so;score\ncow;pony;9,5\noak;pony;1\ncow+dog;pets;6\nrose;pets;2\n"
    (tmp_path / "arguments.csv").write_text(rows)
    found = cli(
        *("induce", "--model", "raw", "--arguments", tmp_path / "arguments.csv", "--json"),
        *("--premises", "given", "--conclusion", "so", "--rating", "score"),
        *("--aliases", tmp_path / "aliases.csv", "--category", "pets=dog+cat"),
        *("--general", "every"),
    ).json
    direct = ps.induce(ps.example_objects(), has=["cow"], model="raw").probabilities["Horse"]
    assert found["predictions"][0] == pytest.approx(direct, abs=0.002)
    assert found["ratings"] == [9.5, 1, 6, 2]
    assert found["correlation"] is None
    assert np.corrcoef(found["predictions"], found["ratings"])[0, 1] > 0.8


@pytest.mark.parametrize("name", ["horses", "mammals"])
def test_the_tree_predicts_oshersons_ratings(cli, reference_data, name):
    folder = reference_data / "induction"
    flags = ("--arguments", folder / f"osherson_{name}.csv", "--model", "tree", "--jobs", 1)
    flags += ("--general", "every")
    assert cli("induce", folder / "mammals10.csv", *flags, "--json").json["correlation"] >= 0.88


def test_correlation_predicts_the_leuven_mammals_specific_arguments(cli, reference_data):
    folder = reference_data / "leuven"
    found = cli(
        *("induce", folder / "mammals.csv", "--arguments", folder / "mammal_arguments.csv"),
        *("--aliases", folder / "mammal_aliases.csv", "--model", "correlation"),
        *("--general", "share", "--group-by", "is_single_premise", "--json"),
    ).json
    specific = [group for group in found["groups"] if group["kind"] == "specific"]
    assert [group["size"] for group in specific] == [159, 100]
    assert np.mean([group["spearman"] for group in specific]) >= 0.70


@pytest.mark.parametrize("cell", ["('Dog', 'Cow')", '["Dog", "Cow"]', "{'Cow', 'Dog'}"])
def test_premises_as_python_writes_them(cell):
    table = pd.DataFrame({"premises": [cell, "Dog + Cow", "('Dog',)", "Dog"], "conclusion": "Cat"})
    strengths = score_arguments(ps.example_objects(), table, model="raw").to_frame().iloc[:, 2]
    assert strengths.iloc[0] == strengths.iloc[1] != strengths.iloc[2] == strengths.iloc[3]
