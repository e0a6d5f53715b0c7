import pickle

import pytest

from priorscope.cli.flags import as_flag
from priorscope.errors import InputError, Option, naming, require_count


@pytest.mark.parametrize(
    ("option", "in_python", "in_a_shell"),
    [
        (Option("drop"), "`drop`", "--drop"),
        (Option("kind", "distance"), "kind='distance'", "--kind distance"),
        (Option("missing", -1), "missing=-1", "--missing=-1"),
        (Option("drop", ["a b", "c"]), "drop=['a b', 'c']", "--drop 'a b' --drop c"),
        (Option("count_repeats", True), "count_repeats=True", "--count-repeats"),
        (Option("prune", False), "prune=False", "--no-prune"),
        (Option("header", 0), "header=0", "--header 0"),
        (Option("n_sweeps", 40), "n_sweeps=40", "--sweeps 40"),
    ],
)
def test_each_interface_words_an_option(option, in_python, in_a_shell):
    error = InputError("Use ", option, ".")
    assert str(error) == f"Use {in_python}."
    assert error.worded(as_flag) == f"Use {in_a_shell}."


def test_options_survive_naming_and_the_way_back_from_a_worker():
    with pytest.raises(InputError) as raised, naming("a.csv"):
        require_count(Option("header"), -2, least=0)
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.options == ("header",)
    assert error.worded(as_flag).startswith("a.csv: --header must be a whole number")
