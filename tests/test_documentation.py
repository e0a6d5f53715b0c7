import re
import runpy
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import priorscope as ps

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The row 3 example is slow, and the tests of users' priors run it and check its numbers.
# The Hugging Face example takes a model, and has its own test below.
APART = ("paper_row_3.py", "hugging_face_layers.py")
SCRIPTS = sorted(path for path in ROOT.glob("examples/*.py") if path.name not in APART)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.name)
def test_an_example_runs(script, capsys, monkeypatch):
    if "import torch" in script.read_text(encoding="utf-8"):
        pytest.importorskip("torch")
    monkeypatch.setattr("sys.argv", [str(script)])
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out


def test_a_hugging_face_model_and_a_word_list_give_a_report(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    stems, endings = ["red", "green", "blue"], ["ish", "ness", "er"]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *stems, *(f"##{e}" for e in endings)]
    sizes = {"hidden_size": 96, "intermediate_size": 8, "num_hidden_layers": 1}
    torch.manual_seed(1)
    model = transformers.BertModel(transformers.BertConfig(vocab_size=len(tokens), **sizes))
    model.save_pretrained("tiny")
    Path("tiny/vocab.txt").write_text("\n".join(tokens))
    words = [stem + ending for stem in stems for ending in endings]
    Path("words.txt").write_text("\n".join(words) + "\n\n")

    script = str(ROOT / "examples" / "hugging_face_layers.py")
    flags = ["--effort", "quick", "--jobs", "1", "--out", "out"]
    monkeypatch.setattr("sys.argv", [script, "tiny", "words.txt", *flags])
    runpy.run_path(script, run_name="__main__")
    result = ps.load("out")
    assert (result.objects, list(result.layers)) == (tuple(words), ["layer 0", "layer 1"])
    # Neither network has learned anything, and shared tokens alone make them alike.
    pair = result["layer 1"].counterpart
    assert pair.p_value < 0.01 and 0.7 < pair.cka < 0.999
    assert "the untrained network" in Path("out/report.html").read_text(encoding="utf-8")


def test_the_readmes_python_runs(capsys):
    blocks = re.findall(r"```python\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.DOTALL)
    exec("\n".join(blocks), {"__name__": "readme"})
    assert capsys.readouterr().out


def test_the_notebook_runs_and_draws():
    notebook = nbformat.read(ROOT / "examples" / "lecture.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 6


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
