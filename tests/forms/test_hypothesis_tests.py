import numpy as np
import pandas as pd
import pytest
from verdict_cases import features_from, smooth_ring

import priorscope as ps

NAMES = ["<b>", "$x$", "=1+1", "New York", "e", "f", "g", "h", "i", "j"]
QUICK = ("--form", "partition", "--no-holdout", "--effort", "quick", "--jobs", 1, "--json")


def weigh(data, hypotheses):
    options = {"forms": "partition", "effort": "quick", "holdout": False, "jobs": 1}
    return ps.discover(data, hypotheses=hypotheses, **options)


@pytest.fixture(scope="module")
def ring():
    values = features_from(smooth_ring(10) + np.eye(10), 200, np.random.default_rng(0))
    return pd.DataFrame(values, NAMES).add_prefix("unit")


def test_the_true_cycle_is_significant_and_shuffled_ones_are_as_chance_has_it(ring):
    rng = np.random.default_rng(0)
    own = {f"shuffle {i}": {"cycle": rng.permutation(NAMES)} for i in range(40)}
    result = weigh(ring, {"true": {"cycle": NAMES}, "line": {"order": NAMES}} | own)
    true, line, *shuffled = (test.p_value for test in result.tests.values())
    assert max(true, line) < 0.01
    assert np.sum(np.array(shuffled) <= 0.05) <= 5 and 0.35 < np.mean(shuffled) < 0.65
    assert [result.hypotheses[name].form for name in ("true", "line")] == ["ring", "chain"]


def test_true_categories_beat_none_however_much_all_objects_share():
    labels = np.arange(12) // 3
    covariance = 5 + 0.3 * (labels == labels[:, None]) + np.eye(12)
    values = features_from(covariance, 500, np.random.default_rng(0))
    result = weigh(values, {"true": labels, "false": np.arange(12) % 3, "none": 0 * labels})
    true, false, none = result.tests.values()
    assert result.hypotheses["true"].log_score < result.hypotheses["none"].log_score
    assert true.gain > 20 and true.p_value < 0.01 and true.explained > 0.7
    assert false.gain < 0 and false.p_value > 0.05
    assert (none.gain, none.p_value) == (0, 1)
    assert "“true” fits better" in result.summary() and "lower" not in result.summary()


@pytest.mark.parametrize(
    ("names", "words"),
    [(NAMES[1:], "lacks '<b>'"), (["e", *NAMES], "'e' more than once"), (3, "list of names")],
)
def test_a_bad_order_is_named(ring, names, words):
    with pytest.raises(ps.InputError, match=f"'mine'.*{words}"):
        weigh(ring, {"mine": {"order": names}})


@pytest.mark.parametrize("command", ["forms", "layers"])
def test_orders_and_cycles_are_typed_or_read_from_a_file(cli, ring, tmp_path, command):
    ring.to_csv(tmp_path / "ring.csv")
    (tmp_path / "names.txt").write_text("\n".join(["name", *NAMES]))
    own = ("--cycle", ", ".join([*NAMES, NAMES[0]]), "--order", tmp_path / "names.txt")
    more = ("--prior", "wishart") * (command == "layers")
    found = cli(command, tmp_path / "ring.csv", *own, *more, "--scale", *QUICK).json
    order, cycle = (found["layers"]["ring"] if more else found)["hypotheses"].values()
    assert (order["form"], cycle["form"]) == ("chain", "ring")
    assert max(order["p_value"], cycle["p_value"]) < 0.01
    assert cli(command, tmp_path / "ring.csv", "--order", "absent.txt").code == 2
