import math
from fractions import Fraction

import bound_trials as simulation
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import rel_entr

import priorscope as ps
from priorscope.bounds import from_numbers, mcallester, pac_mdl, seeger_maurer


def test_worked_values():
    assert mcallester(rows=1000, nats=50) == pytest.approx(0.0678, abs=5e-5)
    assert mcallester(rows=10, nats=50) == 1
    assert pac_mdl(rows=100, test_rows=100, errors=0, bits=10) == 13
    assert pac_mdl(rows=1000, test_rows=1000, errors=20, bits=50) == 108


@given(st.integers(50, 10**6), st.floats(0, 0.6), st.floats(0, 30))
def test_seeger_maurer_spends_its_whole_budget(rows, error, kl):
    bound = seeger_maurer(rows=rows, sample_error=error, kl=kl, delta=0.1)
    assert bound > error
    spent = rel_entr(error, bound) + rel_entr(1 - error, 1 - bound)
    assert spent == pytest.approx((kl + math.log(20 * math.sqrt(rows))) / rows)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 40), st.integers(0, 20))
def test_pac_mdl_matches_exact_arithmetic(m, n, errors, bits):
    a = min(errors, m)

    def tail(b):
        ways = sum(math.comb(n, t) * math.comb(m, a + b - t) for t in range(b, a + b + 1))
        return Fraction(ways, math.comb(m + n, a + b))

    expected = max(b for b in range(n + 1) if tail(b) >= Fraction(1, 20 * 2**bits))
    assert pac_mdl(rows=m, test_rows=n, errors=a, bits=bits) == expected


def failures(name, trials, delta):
    rng = np.random.default_rng(0)
    bound, truth = np.transpose([simulation.TRIALS[name](rng, delta) for _ in range(trials)])
    return np.mean(truth > bound)


@pytest.mark.parametrize(
    ("name", "trials"),
    [
        ("mcallester-finite", 200),
        ("mcallester-gaussian", 5),
        ("certificate-copies", 5),
        ("certificate-units", 5),
        ("seeger-maurer", 500),
        ("pac-mdl", 1000),
        ("certificate", 10),
    ],
)
def test_each_bound_fails_no_more_often_than_delta(name, trials):
    assert failures(name, trials, 0.2) <= 0.2


def test_the_simulations_catch_a_bound_that_ignores_complexity(monkeypatch):
    monkeypatch.setattr(simulation, "pac_mdl", lambda **given: pac_mdl(**given | {"bits": 0}))
    monkeypatch.setattr(
        simulation, "seeger_maurer", lambda **given: seeger_maurer(**given | {"kl": 0})
    )
    assert failures("pac-mdl", 100, 0.2) > 0.2
    assert failures("seeger-maurer", 100, 0.2) > 0.2


def test_only_the_bounds_that_apply_are_given(tmp_path):
    every = from_numbers(rows=100, bits=10, kl=3, errors=0, test_rows=100)
    assert list(every.error_rates) == ["mcallester", "seeger_maurer", "pac_mdl"]
    assert from_numbers(rows=100, bits=10, errors=2, test_rows=100).mcallester is None
    assert ps.load(every.save(tmp_path)).to_dict() == every.to_dict()


def test_the_summary_never_rounds_a_bound_down():
    assert "at most 0.0679 (McAllester)" in from_numbers(rows=1000, nats=50).summary()


def test_the_command_from_numbers(cli):
    flags = ("--rows", 1000, "--test-rows", 1000, "--errors", 20, "--bits", 50, "--json")
    assert cli("bounds", *flags).json["pac_mdl"] == 108


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "Give one of"),
        ("--nats 5", "Give one of"),
        ("--target y", "Give one of"),
        ("--rows 10 --nats 5 --has cow", "Give one of"),
        ("--rows 10 --nats 5 --model tree", "--labels"),
        ("--rows 10", "no bound"),
        ("--rows 10 --nats 5 --errors 1", "no bound"),
        ("--rows 10 --nats 5 --bits 5", "not both"),
        ("--rows 10 --nats nan", "nats must be"),
        ("--rows 10 --kl 1", "--errors"),
        ("--rows 10 --kl 1 --errors 11", "errors must be"),
        ("--rows 10 --bits 1 --test-rows 5 --sample-error 0.15", "whole number"),
        ("--rows 10 --nats 1 --delta 1", "--delta"),
    ],
)
def test_the_command_refuses_what_gives_no_bound(cli, flags, message):
    run = cli("bounds", *flags.split())
    assert run.code == 2
    assert message in run.err
