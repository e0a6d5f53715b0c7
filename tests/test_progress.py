from priorscope.cli.progress import ProgressLines
from priorscope.cli.terminal import begin
from priorscope.tasks.batches import Batch, run_batch
from priorscope.tasks.progress import COMPILED


def shown(capsys, steps, total):
    begin(None, None)
    now = 0.0
    lines = ProgressLines(lambda: now)
    for now, done in steps:  # noqa: B007
        lines("Fitting", done, total)
    return capsys.readouterr().err.splitlines()


def test_a_long_stage_says_early_how_long_it_has_left_and_then_seldom(capsys):
    lines = shown(capsys, [(15 * done, done) for done in range(801)], 800)
    assert lines[:2] == ["Fitting...", "Fitting: 8 of 800 done, about 3 hours left."]
    assert len(lines) < 12


def test_stored_work_does_not_count_as_speed(capsys):
    lines = shown(capsys, [(0, 700), (30, 710)], 800)
    assert lines[1] == "Fitting: 710 of 800 done, about 4 minutes left."


def test_a_short_stage_is_only_named(capsys):
    assert shown(capsys, [(done, done) for done in range(21)], 20) == ["Fitting..."]


def test_compiling_does_not_count_as_work(capsys, monkeypatch):
    def steps():
        yield 0, 0
        monkeypatch.setattr(COMPILED, "count", COMPILED.count + 1)
        yield from ((300 + 5 * done, done) for done in range(1, 21))

    assert shown(capsys, steps(), 20)[1] == "Fitting: 9 of 20 done, about 60 seconds left."


def test_a_slow_first_step_is_no_forecast(capsys):
    assert shown(capsys, [(0, 0), *((60 + done, done) for done in range(1, 5))], 14) == [
        "Fitting..."
    ]


def compile_something():
    COMPILED.count += 1


def test_workers_report_what_they_compile():
    assert run_batch(Batch(compile_something, [(), ()])).compiled == 2
