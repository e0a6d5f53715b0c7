import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import saved_models
from matplotlib.figure import Figure

import priorscope as ps
from priorscope.report.folder import drawing_module
from priorscope.storage.saved import FORMAT_VERSION, to_json
from priorscope.storage.schema import KINDS

SAMPLES = sorted((Path(__file__).parent / "saved").glob("v*/*"))
CURRENT = [sample for sample in SAMPLES if sample.parent.name == f"v{FORMAT_VERSION}"]
MODELS = [sample for sample in SAMPLES if (sample / "new.csv").exists()]


def named(sample):
    return f"{sample.parent.name}-{sample.name}"


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent / "saved/v1/forms", tmp_path / "saved"))


def assert_keeps(now, then):
    """Later releases may add keys, but must keep every old one and its value."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_keeps(now[key], value)
    elif isinstance(then, list):
        for item, old in zip(now, then, strict=True):
            assert_keeps(item, old)
    else:
        assert now == (pytest.approx(then, abs=1e-9) if isinstance(then, float) else then)


@pytest.mark.parametrize("sample", SAMPLES, ids=named)
def test_a_saved_sample_opens_whole_and_is_drawn_again(sample):
    result = ps.load(sample)
    saved = json.loads((sample / "result.json").read_text())
    for wording in ("version", "format_version", "summary"):
        del saved[wording]
    assert_keeps(json.loads(to_json(result)), saved)
    assert len(result.to_frame()) and "<table" in result._repr_html_()
    # Today's results are drawn by the tests of their commands.
    if sample not in CURRENT:
        assert drawing_module(result).page(result).sections


def test_every_kind_has_a_sample_in_the_current_format():
    assert {sample.name.partition("-")[0] for sample in CURRENT} == set(KINDS)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_plotted_and_copied_with_its_report(kind, tmp_path, cli):
    sample = next(sample for sample in SAMPLES if sample.name == kind)
    result = ps.load(sample)
    figure = Figure(figsize=(14, 4))
    left, right = figure.subplots(1, 2)
    assert result.plot(right) is right and right.has_data() and not left.has_data()
    assert all(axes.get_position().x0 > 0.5 for axes in figure.axes if axes is not left)
    assert tuple(figure.get_size_inches()) == (14, 4)
    assert cli("report", sample, "--out", tmp_path).code == 0
    assert 'class="finding"' in (tmp_path / "report.html").read_text()
    assert to_json(ps.load(tmp_path)) == to_json(result)


@pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")
@pytest.mark.parametrize("sample", MODELS, ids=named)
def test_a_saved_model_predicts_as_it_did(sample):
    then = json.loads((sample / "predictions.json").read_text())
    assert_keeps(saved_models.predictions(sample), then)


def test_report_redraws_in_place_and_leaves_the_result_alone(folder, cli):
    before = (folder / "result.npz").read_bytes()
    assert cli("report", folder).code == 0
    assert (folder / "report.html").exists()
    assert (folder / "result.npz").read_bytes() == before


def test_a_report_replaces_its_own_files_and_never_the_users(folder, cli):
    (folder / "tree.nwk").write_text("mine")
    for _ in range(2):
        assert cli("report", folder).code == 0
    assert (folder / "tree.nwk").read_text() == "mine"
    assert [path.name for path in folder.glob("priorscope-*")] == ["priorscope-tree.nwk"]


@pytest.mark.parametrize("name", ["result.json", "result.npz"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_damaged_file_is_named(folder, cli, name, share):
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(content[: int(share * len(content))])
    ran = cli("report", folder)
    assert ran.code == 2 and f"{name} is damaged" in ran.err


def test_a_newer_format_is_refused(folder):
    document = json.loads((folder / "result.json").read_text())
    (folder / "result.json").write_text(json.dumps(document | {"format_version": 99}))
    with pytest.raises(ps.InputError, match="newer"):
        ps.load(folder)


def test_a_pickle_is_never_loaded(folder):
    np.savez(folder / "result.npz", tree=np.array([{"kind": "forms"}], dtype=object))
    with pytest.raises(ps.InputError, match="damaged"):
        ps.load(folder)


def test_results_are_frozen(folder):
    result = ps.load(folder)
    with pytest.raises(AttributeError):
        result.seed = 1
    with pytest.raises(ValueError, match="read-only"):
        result.best.covariance[0, 0] = 0
