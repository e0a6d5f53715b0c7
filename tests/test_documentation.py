import doctest
import inspect
import json
import re
import runpy
import string
from pathlib import Path

import nbformat
import numpy as np
import pytest
import small_inputs
from nbclient import NotebookClient

import priorscope as ps

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The row 3 example is slow, and the tests of users' priors run it and check its numbers.
# The others take a model, or are slow at full size, and have their own tests below.
APART = ("paper_row_3.py", "hugging_face_layers.py", "language_model.py", "sklearn_models.py")
SCRIPTS = sorted(path for path in ROOT.glob("examples/*.py") if path.name not in APART)
REFERENCE = runpy.run_path(str(ROOT / "docs" / "write_reference.py"))
PUBLIC = {name: item for _, name, item in REFERENCE["public_names"]()}


def python_in(page):
    return "\n".join(
        re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    )


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Starting workers takes longer than these small runs do.
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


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


def test_scikit_learns_models_are_set_side_by_side():
    example = runpy.run_path(str(ROOT / "examples" / "sklearn_models.py"))
    example["main"]({name: example["MODELS"][name] for name in ("ridge", "lasso")}, questions=60)
    assert [own.structured for own in ps.load("results").learners.values()] == [True, False]


def test_a_language_model_is_set_beside_rated_arguments(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    letters = ["Ġ", ",", *string.ascii_letters]
    sizes = {"n_embd": 8, "n_head": 1, "n_layer": 1, "bos_token_id": 0, "eos_token_id": 0}
    torch.manual_seed(0)
    config = transformers.GPT2Config(vocab_size=len(letters) + 1, **sizes)
    transformers.GPT2LMHeadModel(config).save_pretrained("tiny")
    Path("tiny/vocab.json").write_text(json.dumps({own: i for i, own in enumerate(letters)}))
    Path("tiny/merges.txt").write_text("#version: 0.2\n")
    small_inputs.arguments(np.random.default_rng(0)).to_csv("arguments.csv", index=False)

    script = str(ROOT / "examples" / "language_model.py")
    monkeypatch.setattr("sys.argv", [script, "tiny", "arguments.csv", "--rating", "rating"])
    runpy.run_path(script, run_name="__main__")
    people, model = ps.load("results").learners.values()
    assert model.objects == people.objects and model.num_answers == 6 * 5 + 15 * 4
    assert not model.structured


@pytest.mark.parametrize("page", [page for page in PAGES if python_in(page)], ids=lambda p: p.name)
def test_a_pages_python_runs(page):
    namespace = {"__name__": "page"}
    exec(python_in(page), namespace)
    homes = (
        getattr(item, "__module__", getattr(item, "__name__", "")) for item in namespace.values()
    )
    assert any(str(home).startswith("priorscope") for home in homes)


def test_the_reference_is_written_from_the_docstrings():
    written = REFERENCE["PAGE"].read_text(encoding="utf-8")
    assert written == REFERENCE["page"](), "Run python docs/write_reference.py"


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_documents_its_arguments_and_its_example_runs(name):
    item = PUBLIC[name]
    text = inspect.getdoc(item)
    if inspect.isfunction(item) or hasattr(item, "get_params"):
        listed = re.findall(r"\w+", text.partition("Parameters\n---")[2])
        assert [own for own in inspect.signature(item).parameters if own not in listed] == []
    if inspect.isfunction(item):
        assert "Returns\n---" in text
    example = doctest.DocTestParser().get_doctest(text, {}, name, None, None)
    assert not doctest.DocTestRunner().run(example).failed


def test_the_notebook_runs_and_draws():
    notebook = nbformat.read(ROOT / "examples" / "lecture.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 6


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_worked_case_says_what_its_command_does(cli):
    text = (ROOT / "docs" / "worked-case.md").read_text(encoding="utf-8")
    command = re.findall(r"```sh\npriorscope (.*?) --bootstrap", text)[0].split()
    found = cli(command[0], ROOT / command[1], *command[2:], "--effort", "quick", "--json").json
    assert [own["answer"] for own in found["groups"].values()] == ["ring", "chain"]
    assert found["summary"] in " ".join(text.replace("\n>", " ").split())
