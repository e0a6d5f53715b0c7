import numpy as np
import pandas as pd
import pytest
from planted_answers import BLOCKS, NAMES, TREE, answered, process

import priorscope as ps
from priorscope.implied.questions import Question


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    questions = ps.write_questions(tmp_path_factory.mktemp("ask") / "q.csv", NAMES, questions=60)
    return answered(questions, process(TREE, 0.1))


def pooled(source, **options):
    return ps.read_answers(source, **options).pooled()[0]


def test_questions_go_out_and_come_back_through_the_command(cli, tmp_path):
    names, path = tmp_path / "names.txt", tmp_path / "questions.csv"
    names.write_text("\n".join(["objects", *NAMES]))
    assert cli("bias", names, "--ask", path, "--questions", 20).code == 0
    assert cli("bias", "--objects", *NAMES, "--ask", path, "--yes-or-no").code == 0
    questions = pd.read_csv(path)
    assert list(questions) == ["shown", "object", "answer"] and questions["answer"].isna().all()
    assert "no answers" in cli("bias", "--answers", path).err

    table = answered(questions[:600], process(BLOCKS, 0.3, lambda means: 50 + 30 * means))
    pd.concat([table, questions[600:]]).to_csv(path, index=False)
    before = path.read_bytes()
    assert cli("bias", names, "--ask", path).code == 2 and path.read_bytes() == before
    found = cli("bias", "--answers", path, "--jobs", 1, "--json").json
    assert (found["answer"], found["objects"], found["answers"]) == ("partition", NAMES, 600)


def test_awkward_names_survive_the_file(tmp_path):
    names = ["=SUM(A1)", "-1", "a; b", "NA", "x=y", "Möwe, klein", "007", "yes"]
    ps.write_questions(tmp_path / "q.csv", names, questions=40)
    table = pd.read_csv(tmp_path / "q.csv", dtype=str, keep_default_na=False)
    assert not table.map(lambda cell: cell.startswith(("=", "-"))).any(axis=None)
    table.assign(answer=np.arange(len(table)) % 7).to_csv(tmp_path / "q.csv", index=False)
    assert sorted(ps.read_answers(tmp_path / "q.csv").objects) == sorted(names)


@pytest.mark.parametrize(
    "save",
    [
        lambda table, path: table.to_csv(path, sep=";", decimal=",", index=False),
        lambda table, path: table.to_csv(path, encoding="utf-16", sep="\t"),
        lambda table, path: table[::-1].assign(comment="none").to_csv(path, index=False),
        lambda table, path: table.rename(columns=str.title).to_csv(path, index=False),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(table, tmp_path, save):
    save(table, tmp_path / "a.csv")
    assert pooled(tmp_path / "a.csv").means == pytest.approx(pooled(table).means)


@pytest.mark.parametrize("layout", ["long", "wide", "folder"])
def test_respondents_count_alike_whatever_their_scales(table, tmp_path, layout):
    scales = {"ann": table["answer"], "bob": 50 + 20 * table["answer"], "cy": 4 - table["answer"]}
    source = tmp_path
    if layout == "long":
        source = pd.concat(table.assign(answer=own, participant=who) for who, own in scales.items())
    elif layout == "wide":
        source = table.assign(answer=np.nan, **scales)
    else:
        for who, own in scales.items():
            table.assign(answer=own).to_csv(tmp_path / f"{who}.csv", index=False)
    alone, together = pooled(table), pooled(source)
    assert together.total == 3 * alone.total
    assert together.means == pytest.approx((alone.means - alone.mean) / np.sqrt(alone.variance))


@pytest.mark.parametrize(
    ("column", "cell", "words"),
    [
        ("answer", "about 3", "'about 3' in line 7, column 'answer'"),
        ("answer", "999", "999"),
        ("shown", "ant is big", "Can't read 'ant is big' in line 7"),
        ("shown", "ant=big; bee=2", "Can't read .* in line 7"),
        ("shown", "ant=1; Ant=2", "two values"),
        ("object", "", "no object in line 7"),
    ],
)
def test_a_bad_cell_is_named(table, tmp_path, column, cell, words):
    edited = table.astype(object)
    edited.loc[5, column] = cell
    edited.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(ps.InputError, match=words):
        ps.read_answers(tmp_path / "a.csv")


def test_answers_in_words_are_refused_unless_they_are_yes_and_no(table):
    words = table.assign(answer=np.where(table["answer"] > 0, "Yes", "no"))
    assert (ps.read_answers(words).given == (table["answer"] > 0)).all()
    with pytest.raises(ps.InputError, match=r"in row 0, column 'answer' .* is not a number"):
        ps.read_answers(words.replace({"Yes": "big", "no": "small"}))


def test_rated_arguments_are_answers():
    rows = [
        ("cow + horse", "seal", 3, 30),
        ("('Horse', 'Cow')", "Dogs", 5, 60),
        ("dog + not seal", "cow", 4, 45),
        ("cow", "all mammals", 2, 10),
    ]
    table = pd.DataFrame(rows, columns=["premises", "conclusion", "human rating", "gpt4_rating"])
    sheet = ps.read_answers(table, aliases={"dogs": "dog"})
    assert [name.lower() for name in sheet.objects] == ["cow", "dog", "horse", "seal"]
    both = Question((0, 2), (1, 1))
    assert [sheet.questions[own] for own in sheet.which] == [both, both, ((1, 3), (1, 0))]
    assert (sheet.about.tolist(), sheet.given.tolist()) == ([3, 1, 0], [3, 5, 4])
    assert ps.read_answers(table, rating="gpt4_rating").given.tolist() == [30, 60, 45]


def test_a_stray_full_stop_makes_no_object():
    rows = {"shown": ["oak=1", "elm=0", "oak=0"], "object": ["elm", "oak.", "cod"]}
    assert ps.read_answers(pd.DataFrame(rows).assign(answer=[1, 2, 3])).objects == (
        "cod",
        "elm",
        "oak",
    )
