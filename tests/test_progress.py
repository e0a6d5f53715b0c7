from priorscope.cli.progress import ProgressLines
from priorscope.cli.terminal import begin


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
